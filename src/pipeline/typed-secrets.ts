// What was typed into password fields, to keep from onlookers and out of notices even where the page repeats it.
import { stateOf } from '../base/state.ts';
import { maskSecrets, rememberSecret } from '../guard/secrets.ts';
import type { Notice } from '../page/page.ts';
import type { Session } from '../session/session.ts';
import { type Command, parametersOf } from './command.ts';
import type { Runtime } from './runtime.ts';

const MOST_KEPT = 50;
/** Anything longer is a document rather than a password, and would be slow to look for. */
const LONGEST = 500;

/** Its pattern is built only once someone looks on. */
export class Typed {
  readonly #texts: string[];
  #isLearnt = false;

  constructor(command: Command, input: Record<string, unknown>) {
    this.#texts = Object.entries(parametersOf(command)).flatMap(([key, { traits }]) => {
      const texts = traits.kind === 'secret' ? [input[key] ?? []].flat().map(String) : [];
      // In NAME=VALUE the name may hold an equals sign too.
      const values = traits.isMany
        ? texts.flatMap((text) => [text.replace(/^.*?=/s, ''), text.replace(/^.*?]=/s, '')])
        : texts;
      return values.filter(({ length }) => length <= LONGEST);
    });
  }

  mask(text: string): string {
    if (!this.#isLearnt) for (const each of this.#texts) rememberSecret(this, each);
    this.#isLearnt = true;
    return maskSecrets(this, text);
  }
}

const keptOf = stateOf((_: Session): Typed[] => []);

/** The text of commands under way, which may yet turn out to be a password. */
const typingOf = stateOf((_: Runtime) => new Map<unknown, Typed>());

export function followTyping(runtime: Runtime): void {
  const typing = typingOf(runtime);
  runtime.events.on('commandStarted', ({ id, command, input }) => typing.set(id, new Typed(command, input)));
  runtime.events.on('commandEnded', ({ id, session: name, reply }) => {
    const typed = typing.get(id);
    const session = runtime.sessions.peek(name);
    typing.delete(id);
    const { secret, fields } = (reply.data ?? {}) as { secret?: unknown; fields?: { secret?: boolean }[] };
    const wasSecret = secret === true || (Array.isArray(fields) && fields.some((field) => field?.secret));
    if (!typed || !session || !wasSecret) return;
    if (keptOf(session).push(typed) > MOST_KEPT) keptOf(session).shift();
  });
}

export function maskForOnlookers(runtime: Runtime, session: Session | undefined, text: string): string {
  const all = [...typingOf(runtime).values(), ...(session ? keptOf(session) : [])];
  return all.reduce((masked, typed) => typed.mask(masked), session ? maskSecrets(session, text) : text);
}

/** A page may send a typed password back in an address or an error. Masking it in all else would shred ordinary words. */
export function maskEchoes(session: Session, notice: Notice): Notice {
  if (notice.kind !== 'request' && notice.kind !== 'navigation') return notice;
  const mask = (text: string) => keptOf(session).reduce((masked, typed) => typed.mask(masked), text);
  return { ...notice, text: notice.text.replace(/[?→].*/s, mask) };
}

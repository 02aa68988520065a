// The last step of the pipeline: a reply loses the session's secrets, and learns how its page text is to be printed.
import { hasCode, ReinsError } from '../base/errors.ts';
import { printable } from '../base/text.ts';
import { notAllowed } from '../guard/allowlist.ts';
import { describeBlocked, takeBlocked } from '../guard/blocked.ts';
import { limitsOfSession } from '../guard/limits.ts';
import { enclose, type Framing, newBoundary, truncate } from '../guard/page-text.ts';
import { maskSecrets } from '../guard/secrets.ts';
import type { Session } from '../session/session.ts';
import { type Circumstances, limitsOf } from './checks/policy.ts';
import type { Command } from './command.ts';
import { PartialFailure, type Reply } from './reply.ts';

const isEncoded = (value: object | undefined) => value && 'encoding' in value && value.encoding === 'base64';

/** Copies only what changes, since the data may be the session's own. */
function mapTexts<T>(value: T, change: (text: string) => string): T {
  if (typeof value === 'string') return change(value) as T;
  if (typeof value !== 'object' || !value || isEncoded(value)) return value;
  const entries = Object.entries(value);
  const changed = entries.map(([key, each]) => [key, mapTexts(each, change)] as const);
  if (changed.every(([, each], index) => each === entries[index]?.[1])) return value;
  return (Array.isArray(value) ? changed.map(([, each]) => each) : Object.fromEntries(changed)) as T;
}

export const withoutSecrets = <T>(session: Session, value: T): T =>
  mapTexts(value, (text) => maskSecrets(session, text));

function maskError(error: ReinsError, mask: (text: string) => string): ReinsError {
  const text = error instanceof PartialFailure ? error.text : undefined;
  const told = { message: error.message, hint: error.hint, data: error.data, text };
  const masked = mapTexts(told, mask);
  if (masked === told) return error;
  if (masked.text === undefined) return new ReinsError(error.code, masked.message, masked);
  return new PartialFailure(error.code, masked.message, masked.data ?? {}, masked.text);
}

/** Made before a command runs, since a session that it closes still has its secrets and limits. */
export class Screen {
  readonly #command: Command;
  readonly #context: Circumstances;
  readonly #sessions = new Set<Session>();

  constructor(command: Command, context: Circumstances) {
    this.#command = command;
    this.#context = context;
    this.#noteSessions();
  }

  get #session(): Session | undefined {
    return this.#context.runtime.sessions.peek(this.#context.settings.session);
  }

  #noteSessions(): void {
    const { runtime, settings } = this.#context;
    const names = this.#command.scope === 'daemon' ? runtime.sessions.names : [settings.session];
    for (const session of names.flatMap((name) => runtime.sessions.peek(name) ?? [])) this.#sessions.add(session);
  }

  readonly mask = (text: string) => [...this.#sessions].reduce((each, session) => maskSecrets(session, each), text);

  #framing(data?: object): Framing | undefined {
    const { contentBoundaries, maxOutput } = limitsOf(this.#context);
    if (this.#command.output === 'own' || (!contentBoundaries && !Number.isFinite(maxOutput))) return undefined;
    const session = this.#session;
    const { tab } = this.#context.settings;
    const fetched = data && 'finalUrl' in data ? String(data.finalUrl) : undefined;
    const url = fetched ?? (tab === undefined ? session?.active : session?.lookUpTab(tab))?.page.url;
    return {
      boundary: contentBoundaries ? newBoundary(url && this.mask(url)) : undefined,
      maxOutput,
      isSessionsMost: session !== undefined && limitsOfSession(session).maxOutput === maxOutput,
    };
  }

  /** Screens the lines that are shown while the command runs. */
  screening(show: (text: string) => void): (text: string) => void {
    return (text) => {
      this.#noteSessions();
      const line = printable(this.mask(text));
      const framing = this.#command.scope === 'daemon' ? undefined : this.#framing();
      show(framing ? enclose(truncate(line, framing), framing.boundary) : line);
    };
  }

  apply(reply: Reply): Reply {
    this.#noteSessions();
    const { error, data, text, ...rest } = reply;
    const isRaw = this.#command.output === 'unmasked';
    const isOwnText = isEncoded(data) || error?.exitCode === 2;
    return {
      ...mapTexts(rest, this.mask),
      ...(isRaw || isEncoded(data) ? { data, text } : mapTexts({ data, text }, this.mask)),
      error: error && (isRaw && error instanceof PartialFailure ? error : maskError(error, this.mask)),
      framing: this.#framing(data),
      isOwnText,
    };
  }
}

/** Adds what the allowlist has turned away to the change report, or to the news where there is none. */
export function tellBlocked(session: Session, reply: Reply): string[] {
  const hosts = takeBlocked(session);
  if (!hosts.length) return hosts;
  (reply.report?.notices ?? reply.news).push({ kind: 'request', text: describeBlocked(hosts) });
  if (reply.report) reply.report.changed = true;
  return hosts;
}

/** The browser only knows that its proxy hung up. */
export function explainBlocked(error: unknown, session: Session, hosts: string[]): unknown {
  if (!hasCode(error, 'navigation_failed') || !hosts.length) return error;
  const shown = [...session.tabs.values()].map(({ page }) => URL.parse(page.url)?.hostname);
  const host = hosts.find((each) => shown.includes(each));
  return host ? notAllowed(session.settings.allowedDomains ?? [], host) : error;
}

// What becomes of a call that needs a confirmation: the person is asked, or it waits under an id.

import { stat } from 'node:fs/promises';
import { ignore, ReinsError } from '../../base/errors.ts';
import { Operation } from '../../base/operation.ts';
import { count, oneLine, quote, shorten } from '../../base/text.ts';
import { briefUrl } from '../../base/urls.ts';
import { parseRef } from '../../page/targets.ts';
import { CONFIRMATION_MS, type Fate } from '../../security/confirmations.ts';
import { shapeOf } from '../../security/shapes.ts';
import type { Settings } from '../../settings/table.ts';
import type { CallContext } from '../command.ts';
import { type Caller, keysOfKind, pathsIn, readsStdin } from '../command.ts';
import type { Call } from '../execute.ts';
import { formatCall } from '../format-call.ts';
import { limitsOf, persistLimits } from '../limits.ts';
import { Redactor } from '../redact.ts';
import type { Draft, Reply } from '../reply.ts';
import type { NeedsConfirmation } from './policy.ts';

const LONGEST_VALUE = 2000;

export interface Pending {
  session: string;
  /** The category, or whichever entry of the policy asked for it. */
  action: string;
  description: string;
  /** Runs it, on the line of whoever confirms. */
  run(confirmer: Caller): Promise<Reply>;
  /** For what is being held meanwhile, and must be let go of after a no, or with no answer. */
  lapse?(fate: Fate): void;
}

/** Its `input` has been validated. */
interface Asked extends CallContext {
  call: Call;
}

function tabOf({ runtime, settings, call }: Asked) {
  const session = call.command.scope === 'tab' ? runtime.sessions.peek(settings.session) : undefined;
  return settings.tab === undefined ? session?.active : session?.lookUpTab(settings.tab);
}

/** The command as a person can judge it: with what a ref stands for, and without secrets. */
function describe(asked: Asked, stdin: string | undefined): string {
  const { command, input } = asked.call;
  const session = asked.runtime.sessions.peek(asked.settings.session);
  const { mask } = Redactor.of(session);
  const asWord = (text: string) => {
    const whole = mask(text);
    const rest = whole.length > LONGEST_VALUE ? ` (and ${count(whole.length - LONGEST_VALUE, 'more character')})` : '';
    return (/^[\w@#.:/-]{1,200}$/.test(whole) ? whole : quote(shorten(whole, LONGEST_VALUE))) + rest;
  };
  const line = formatCall(command, input, (text, key) => {
    if (keysOfKind(command, input, 'secret').includes(key)) return shapeOf(text);
    const element = keysOfKind(command, input, 'selector').includes(key) && session?.refs.lookUp(parseRef(text) || '');
    if (!element) return asWord(text);
    const row = element.row ? ` in row ${quote(shorten(element.row, 80))}` : '';
    return `${asWord(text)} (${oneLine(element.role)} ${quote(element.name ?? '')}${row})`;
  });
  const url = tabOf(asked)?.page.url;
  const place = url && url !== 'about:blank' ? ` on ${briefUrl(mask(url), '')}` : '';
  return mask(`${line}${input.stdin ? ` ${asWord(stdin ?? '')}` : ''}${place}`);
}

type Fact = [subject: string, state: unknown];

/** Gives a check that fails once the same words would no longer be the same action. */
async function pin(asked: Asked): Promise<() => Promise<void>> {
  const { command, input } = asked.call;
  const paths = pathsIn(command, input, asked.caller);
  const factOfFile = async (path: string): Promise<Fact> => {
    const stats = await stat(path, { bigint: true }).catch(ignore);
    return [`The file ${oneLine(path)}`, stats?.isFile() ? `${stats.ino} ${stats.size} ${stats.ctimeNs}` : ''];
  };
  // The files come first, so that no wait lies between a look at the page and what follows from it.
  const facts = async (): Promise<Fact[]> => [
    ...(await Promise.all(paths.map(factOfFile))),
    ['The session', asked.runtime.sessions.peek(asked.settings.session)],
    ['The active tab', tabOf(asked)],
    ["The page's address", tabOf(asked)?.page.url],
    ['The chosen frame', tabOf(asked)?.page.scope.frame.id],
  ];
  const before = await facts();
  return async () => {
    const changed = (await facts()).find(([, fact], index) => fact !== before[index]?.[1]);
    if (changed)
      throw new ReinsError('denied', `${changed[0]} has changed since the question was put. Nothing was done.`, {
        hint: 'Run the command again.',
      });
  };
}

/** Throws unless the person says yes in time. */
export async function askPerson(
  { ask, signal }: Caller,
  { action, description }: Pick<Pending, 'action' | 'description'>,
): Promise<void> {
  using op = new Operation(2 * CONFIRMATION_MS, signal);
  const answer = ask && (await op.within(CONFIRMATION_MS, ask(`Confirm '${action}': ${description}`)));
  if (answer === 'yes') return;
  const reason =
    answer === 'no'
      ? 'the person said no'
      : ask && !answer
        ? `no answer came in ${CONFIRMATION_MS / 1000} s`
        : 'it needs a confirmation, and there is no terminal to ask on';
  throw new ReinsError('denied', `Action '${action}' denied: ${reason}. Nothing was done.`);
}

/** Whether the person is asked at once, so that no id is given out. */
export const asksAtOnce = (context: CallContext) =>
  limitsOf(context).confirmInteractive || (context.caller.way === 'mcp' && context.caller.ask !== undefined);

export const commandsFor = (id: string, { namespace }: Settings) =>
  ['confirm', 'deny'].map((word) => `reins ${namespace === 'default' ? '' : `--namespace ${namespace} `}${word} ${id}`);

/** The reply that tells a caller of a question. `state` says how far the action has got. */
export function questionFor(
  id: string,
  { action, description }: Pending,
  { caller, settings }: CallContext,
  state: string,
): Pick<Draft, 'data' | 'text' | 'error' | 'isPending'> {
  const data = { confirmation_required: true, confirmation_id: id, action, description };
  const within = `${CONFIRMATION_MS / 1000} s`;
  // A program would take a result for the action's own.
  if (caller.way === 'library') {
    const hint = `Call confirm({ id: '${id}' }) or deny({ id: '${id}' }) within ${within}.`;
    return { error: new ReinsError('denied', `Confirmation required: ${description}`, { hint, data }) };
  }
  const text = [
    'Confirmation required:',
    `  ${action}: ${description.replaceAll('\n', '\n    ')}`,
    `${state} Within ${within}, run one of:`,
    ...commandsFor(id, settings).map((line) => `  ${line}`),
  ].join('\n');
  return { data, text, isPending: true };
}

/** Gives the action's reply if a person confirms it at once. Otherwise it waits, and `draft` gets its id. */
export async function seekConfirmation(
  { entries, keys }: NeedsConfirmation,
  asked: Asked,
  draft: Draft,
  runAgain: (caller: Caller) => Promise<Reply>,
): Promise<Reply | undefined> {
  const { runtime, caller, settings, call } = asked;
  const session = runtime.sessions.peek(settings.session);
  if (session) persistLimits(session, asked);
  // What is confirmed must not depend on what is sent later.
  using reading = new Operation(settings.timeout, caller.signal);
  const stdin = readsStdin(call.input) ? await reading.race(caller.readStdin()) : undefined;
  const checkUnchanged = await reading.race(pin(asked));
  const pending: Pending = {
    session: settings.session,
    action: entries.join(', '),
    description: describe(asked, stdin),
    async run({ signal, progress, ask }) {
      await checkUnchanged();
      const approved = [...(caller.approved ?? []), ...keys];
      return runAgain({ ...caller, signal, progress, ask, approved, readStdin: async () => stdin ?? '' });
    },
  };
  if (asksAtOnce(asked)) {
    await askPerson(caller, pending);
    return pending.run(caller);
  }
  if (call.command.scope === 'local') {
    const message = `Action '${pending.action}' needs a confirmation, which \`${call.command.words}\` cannot wait for. Nothing was done.`;
    throw new ReinsError('denied', message, { hint: 'Run it on a terminal, with --confirm-interactive.' });
  }
  const id = runtime.confirmations.add(pending, () => runtime.hold());
  draft.onQuestion?.(id);
  Object.assign(draft, questionFor(id, pending, asked, 'Nothing has been done yet.'));
  return undefined;
}

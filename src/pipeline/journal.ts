// What a session has done, kept in memory so that `flow save` can write it down.
import { stateOf } from '../base/state.ts';
import { splitAssignment } from '../commands/shared/element-actions.ts';
import type { Referent } from '../page/refs.ts';
import type { Report } from '../page/report/report.ts';
import { parseRef } from '../page/targets.ts';
import type { Session } from '../session/session.ts';
import { type Command, keysOfKind, parametersOf } from './command.ts';

export const MOST_STEPS = 1000;

export interface JournalEntry {
  command: Command;
  /** Without defaults, and without the text of a secret. */
  input: Record<string, unknown>;
  /** What each ref in the input stood for, by the input's key. */
  referents: Record<string, Referent>;
  /** The key of the text that went into a secret field. */
  secretKey: string | undefined;
  effect: Pick<Report, 'changes' | 'page'> | undefined;
}

export const journalOf = stateOf((_: Session) => ({ entries: [] as JournalEntry[], isFull: false }));

/** What the commands that enter text say about the field. */
interface Entered {
  secret?: boolean;
  fields?: { secret?: boolean }[];
}

export function recordStep(
  session: Session,
  command: Command,
  input: Record<string, unknown>,
  data: Entered,
  report: Report | undefined,
): void {
  if (!command.isReplayable) return;
  const journal = journalOf(session);
  const parameters = parametersOf(command);

  const add = (given: Record<string, unknown>, isSecret: boolean | undefined, isLast: boolean) => {
    journal.isFull ||= journal.entries.length >= MOST_STEPS;
    if (journal.isFull) return;
    const entry: JournalEntry = { command, input: {}, referents: {}, secretKey: undefined, effect: undefined };
    const selectors = keysOfKind(command, given, 'selector');
    for (const [key, value] of Object.entries(given)) {
      const { kind, fallback } = parameters[key]?.traits ?? {};
      const ref = selectors.includes(key) && typeof value === 'string' && parseRef(value);
      const referent = ref && session.refs.lookUp(ref);
      if (referent) entry.referents[key] = referent;
      if (kind === 'secret' && isSecret && value !== undefined) entry.secretKey = key;
      else if (value !== undefined && value !== fallback) entry.input[key] = value;
    }
    if (isLast && report) entry.effect = { changes: report.changes.slice(0, 20), page: report.page };
    journal.entries.push(entry);
  };

  if (command.words !== 'fill') {
    add(input, data.secret, true);
    return;
  }
  const single = input.selector === undefined ? [] : [[input.selector, input.text ?? '']];
  const fields = [...single, ...((input.set ?? []) as string[]).map(splitAssignment)];
  for (const [index, [selector, text]] of fields.entries()) {
    add({ selector, text }, data.fields?.[index]?.secret || input.stdin === true, index === fields.length - 1);
  }
}

// Writes what a command did into its session's journal, which `flow save` turns into a flow.
import { parseRef } from '../page/targets.ts';
import type { JournalEntry } from '../session/journal.ts';
import type { Session } from '../session/session.ts';
import { type Command, keysOfKind, parametersOf } from './command.ts';
import { Redactor } from './redact.ts';
import type { Draft } from './reply.ts';

const MOST_CHANGES = 20;

/** A command that does several things, or takes its text from elsewhere, says what a flow should repeat. */
export interface JournalStep {
  input: Record<string, unknown>;
  /** Its text is secret, whatever field it went into. */
  isSecret?: boolean;
}

export function entryFor(session: Session, command: Command, { input, isSecret }: JournalStep): JournalEntry {
  const entry: JournalEntry = { words: command.words, input: {}, referents: {} };
  const parameters = parametersOf(command);
  const selectors = keysOfKind(command, input, 'selector');
  for (const [key, value] of Object.entries(input)) {
    if (value === undefined) continue;
    const { kind, fallback } = parameters[key]?.traits ?? {};
    const ref = selectors.includes(key) && typeof value === 'string' && parseRef(value);
    const referent = ref && session.refs.lookUp(ref);
    if (referent) entry.referents[key] = referent;
    if (kind === 'secret' && (isSecret || session.secrets.typed.has(String(value)))) entry.secretKey = key;
    else if (value !== fallback) entry.input[key] = value;
  }
  return entry;
}

export function recordSteps(session: Session, command: Command, input: Record<string, unknown>, draft: Draft): void {
  if (command.role !== 'step') return;
  const { report, journalSteps = [{ input }] } = draft;
  const entries = journalSteps.map((step) => entryFor(session, command, step));
  const last = entries.at(-1);
  if (last && report)
    last.effect = Redactor.of(session).mask({ changes: report.changes.slice(0, MOST_CHANGES), page: report.page });
  for (const entry of entries) session.journal.add(entry);
}

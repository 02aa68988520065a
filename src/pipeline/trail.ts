// Writes what a command did into its tab's trail, which `recheck` repeats.
import { isLoopback } from '../base/urls.ts';
import type { JournalEntry } from '../session/journal.ts';
import type { Session } from '../session/session.ts';
import { Trail } from '../session/trail.ts';
import { type Command, powersOf, valuesOfKind } from './command.ts';
import { entryFor, type JournalStep } from './journal.ts';
import type { Draft } from './reply.ts';

function withSecret(session: Session, command: Command, step: JournalStep): JournalEntry {
  const { secretKey, ...entry } = entryFor(session, command, step);
  return secretKey ? { ...entry, input: { ...entry.input, [secretKey]: step.input[secretKey] } } : entry;
}

export function extendTrail(session: Session, command: Command, input: Record<string, unknown>, draft: Draft): void {
  const { visit, journalSteps = [{ input }] } = draft;
  if (!visit || command.role === 'runner') return;
  const { tab, setup, seen } = visit;
  const powers = powersOf(command, input);
  const [opened] = seen && powers.includes('navigate') ? valuesOfKind(command, input, 'url') : [];
  if (opened) session.trails.set(tab.id, new Trail(setup));
  const trail = tab.lineage.map((id) => session.trails.get(id)).find(Boolean);
  if (!trail) return;
  // A step that chooses a tab is not needed, since each step names its own.
  const isStep = command.role === 'step' && command.scope === 'tab';
  const ofOpening = opened ? [{ words: 'open', input: { url: opened }, referents: {} }] : [];
  const entries = isStep ? journalSteps.map((step) => withSecret(session, command, step)) : ofOpening;
  const mayAct = command.effect === 'write' && powers.some((power) => /^(eval|click|fill|upload)$/.test(power));
  if (!entries.length && mayAct) trail.unrepeatable.add(command.words);
  const { url } = tab.page;
  const isLocal = isLoopback(URL.parse(url)?.hostname ?? '') || url.startsWith('file:');
  for (const entry of entries)
    trail.add({ entry, tabId: tab.id, url, outcome: entry === entries.at(-1) ? seen : undefined }, isLocal);
}

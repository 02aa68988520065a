import type { Referent } from '../page/refs.ts';
import type { Report } from '../page/report/report.ts';

export const MOST_STEPS = 1000;

export interface JournalEntry {
  /** The command's name. */
  words: string;
  /** Without defaults, and without the text of a secret. */
  input: Record<string, unknown>;
  /** What each ref in the input stood for, by the input's key. */
  referents: Record<string, Referent>;
  /** The key of the text that went into a secret field. */
  secretKey?: string;
  effect?: Pick<Report, 'changes' | 'page'>;
}

/** What a session has done, kept in memory so that `flow save` can write it down. */
export class Journal {
  entries: JournalEntry[] = [];
  /** Steps have been dropped for want of room. */
  isFull = false;

  add(entry: JournalEntry): void {
    this.isFull ||= this.entries.length >= MOST_STEPS;
    if (!this.isFull) this.entries.push(entry);
  }
}

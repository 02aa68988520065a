// What has been done in a tab since it was last sent to an address, and what came of each step. `recheck` repeats it.
import type { Outcome } from '../page/report/observe.ts';
import type { JournalEntry } from './journal.ts';
import type { PageSetup } from './network/page-setup.ts';

export const MOST_TRAIL_STEPS = 200;
/** How many lines of the pages before the last are kept, where the page is on this machine. */
const EARLIER_LINES = 20_000;

export interface TrailStep {
  /** With the text of a secret, since a trail is never written down. */
  entry: JournalEntry;
  tabId: string;
  /** Where the tab was afterwards. */
  url: string;
  outcome: Outcome | undefined;
}

export class Trail {
  readonly steps: TrailStep[] = [];
  /** The tab's set-up before the first step. */
  readonly setup: PageSetup;
  /** The names of the commands that may have changed the page, and are no steps. */
  readonly unrepeatable = new Set<string>();
  isFull = false;

  constructor(setup: PageSetup) {
    this.setup = setup;
  }

  add(step: TrailStep, keepsEarlierPages: boolean): void {
    this.isFull ||= this.steps.length >= MOST_TRAIL_STEPS;
    if (this.isFull) return;
    let room = keepsEarlierPages ? EARLIER_LINES : 0;
    for (const { outcome } of step.outcome?.capture ? this.steps.toReversed() : []) {
      room -= outcome?.capture?.entries.length ?? 0;
      if (outcome && room < 0) outcome.capture = undefined;
    }
    this.steps.push(step);
  }
}

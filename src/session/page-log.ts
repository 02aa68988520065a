import { shorten } from '../base/text.ts';
import type { ConsoleMessage } from '../engines/capabilities.ts';
import type { FrameInfo, PageError } from '../engines/driver.ts';
import type { Page } from '../page/page.ts';

const MOST_ENTRIES = 1000;
const MOST_BYTES = 2 << 20;
const LONGEST_TEXT = 10_000;
const LONGEST_URL = 2000;

/** Keeps the newest entries, within a count and a size. */
export class BoundedLog<Entry> {
  /** How many have made way since the log was last cleared. */
  dropped = 0;
  readonly #mostEntries: number;
  readonly #mostBytes: number;
  #kept: string[] = [];
  #bytes = 0;

  constructor(mostEntries = MOST_ENTRIES, mostBytes = MOST_BYTES) {
    this.#mostEntries = mostEntries;
    this.#mostBytes = mostBytes;
  }

  get bytes(): number {
    return this.#bytes;
  }

  add(entry: Entry): void {
    // Kept as text of its own: a slice of a huge string would hold all of that in memory.
    const json = JSON.stringify(entry);
    this.#kept.push(json);
    this.#bytes += Buffer.byteLength(json);
    while (this.#kept.length > this.#mostEntries || this.#bytes > this.#mostBytes) {
      this.#bytes -= Buffer.byteLength(this.#kept.shift() ?? '');
      this.dropped++;
    }
  }

  entries(): Entry[] {
    return this.#kept.map((json) => JSON.parse(json) as Entry);
  }

  clear(): void {
    this.#kept = [];
    this.#bytes = this.dropped = 0;
  }
}

export type Stamped<Entry> = Entry & { timestamp: number; documentId: string };

const stamped = <Entry extends Pick<ConsoleMessage, 'text' | 'url' | 'calls'>>(
  entry: Entry,
  { documentId }: FrameInfo,
): Stamped<Entry> => ({
  ...entry,
  text: shorten(entry.text, LONGEST_TEXT),
  url: entry.url && shorten(entry.url, LONGEST_URL),
  calls: entry.calls?.filter(({ url }) => url.length <= LONGEST_URL),
  timestamp: Date.now(),
  documentId,
});

export class PageLogs {
  readonly messages = new BoundedLog<Stamped<ConsoleMessage>>();
  readonly errors = new BoundedLog<Stamped<PageError>>();

  constructor({ driver }: Page) {
    driver.events.on('error', (error) => this.errors.add(stamped(error, driver.mainFrame)));
    driver.capabilities.console?.on('message', (message) => {
      const isSmall = message.text.length <= LONGEST_TEXT && JSON.stringify(message.args).length <= 2 * LONGEST_TEXT;
      this.messages.add(stamped({ ...message, args: isSmall ? message.args : [] }, driver.mainFrame));
    });
  }
}

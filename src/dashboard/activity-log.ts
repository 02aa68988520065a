// The latest commands of each session.
import { commandFeedOf, type Started } from '../live/command-feed.ts';
import type { Runtime } from '../pipeline/runtime.ts';
import type { ActivityView } from './protocol.ts';

const MOST_ENTRIES = 1000;
const MOST_SHOWN = 100;

export class ActivityLog implements Disposable {
  readonly #entries = new Map<string, ActivityView>();
  readonly #subscriptions: Disposable[];

  constructor(runtime: Runtime) {
    const activity = commandFeedOf(runtime);
    this.#subscriptions = [
      activity.on('started', (started) => this.#add(started)),
      activity.on('ended', ({ id, success, ms, output }) => {
        const entry = this.#entries.get(id);
        if (entry) entry.result = { success, ms, output };
      }),
    ];
  }

  #add({ id, session, tab, line }: Started): void {
    this.#entries.set(id, { id, session, tab: tab ?? null, line, at: Date.now() });
    const [oldest = ''] = this.#entries.keys();
    if (this.#entries.size > MOST_ENTRIES) this.#entries.delete(oldest);
  }

  of(session: string): ActivityView[] {
    return [...this.#entries.values()].filter((entry) => entry.session === session).slice(-MOST_SHOWN);
  }

  [Symbol.dispose](): void {
    for (const subscription of this.#subscriptions) subscription[Symbol.dispose]();
  }
}

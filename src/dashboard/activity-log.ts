// The latest commands of each session.
import { COMMAND } from '../commands/registry.ts';
import { commandFeedOf, type Ended, type Started } from '../live/command-feed.ts';
import type { Runtime } from '../pipeline/runtime.ts';
import type { Session } from '../session/session.ts';
import type { ActivityView } from './protocol.ts';

const MOST_ENTRIES = 1000;
const MOST_SHOWN = 100;
/** An answer shows on the command that asked for it. */
const ANSWERS = [COMMAND.confirm.words, COMMAND.deny.words];

interface Entry {
  view: ActivityView;
  name: string;
  /** Undefined for a command that has yet to start its session. It is weak, so that a closed session can be freed. */
  session: WeakRef<Session> | undefined;
  confirmationId?: string;
}

export class ActivityLog implements Disposable {
  readonly #runtime: Runtime;
  readonly #entries = new Map<string, Entry>();
  readonly #subscriptions: Disposable[];

  constructor(runtime: Runtime) {
    const activity = commandFeedOf(runtime);
    this.#runtime = runtime;
    this.#subscriptions = [
      activity.on('started', (started) => ANSWERS.includes(started.action) || this.#add(started)),
      activity.on('ended', (ended) => this.#end(ended)),
      runtime.events.on('commandAsked', ({ id, confirmationId }) =>
        Object.assign(this.#entries.get(String(id)) ?? {}, { confirmationId }),
      ),
      runtime.events.on('pageAsked', ({ confirmationId, ...asked }) =>
        this.#add({ ...asked, id: confirmationId, who: 'page' }, confirmationId),
      ),
    ];
  }

  #sessionNamed(name: string): Entry['session'] {
    const session = this.#runtime.sessions.peek(name);
    return session && new WeakRef(session);
  }

  #add({ id, session: name, tab, who, line }: Omit<Started, 'action' | 'params'>, confirmationId?: string): void {
    const view = { id, tab: tab ?? null, who: who ?? null, line, at: Date.now() };
    this.#entries.set(id, { view, name, session: this.#sessionNamed(name), confirmationId });
    const [oldest = ''] = this.#entries.keys();
    if (this.#entries.size > MOST_ENTRIES) this.#entries.delete(oldest);
  }

  #end({ id, success, ms, output }: Ended): void {
    const entry = this.#entries.get(id);
    if (!entry) return;
    entry.view.result = { success, ms, output };
    entry.session ??= this.#sessionNamed(entry.name);
    if (!entry.session) this.#entries.delete(id);
  }

  of(name: string): ActivityView[] {
    const { sessions, confirmations } = this.#runtime;
    return [...this.#entries.values()]
      .filter((entry) => entry.name === name && (!entry.session || entry.session.deref() === sessions.peek(name)))
      .slice(-MOST_SHOWN)
      .map(({ view, confirmationId: id }) => ({
        ...view,
        question: id ? (confirmations.fateOf(id) ?? 'waiting') : undefined,
      }));
  }

  [Symbol.dispose](): void {
    for (const subscription of this.#subscriptions) subscription[Symbol.dispose]();
  }
}

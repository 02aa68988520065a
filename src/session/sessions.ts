import { Emitter } from '../base/emitter.ts';
import { ignore } from '../base/errors.ts';
import { Operation } from '../base/operation.ts';
import type { LaunchRequest } from '../hosts/launch.ts';
import { BrowserPool, type Lease } from './browser-pool.ts';
import { Session } from './session.ts';

const CLOSE_LIMIT_MS = 3000;

interface Running {
  session: Session;
  lease: Lease;
}

/** The sessions of one daemon. */
export class Sessions {
  readonly events = new Emitter<{ started: Session; ended: undefined }>();
  readonly #pool = new BrowserPool();
  readonly #running = new Map<string, Promise<Running>>();
  #closing = 0;

  get names(): string[] {
    return [...this.#running.keys()];
  }

  get isEmpty(): boolean {
    return !this.#running.size && !this.#closing;
  }

  /** Waits for a session that is still starting. */
  async find(op: Operation, name: string): Promise<Session | undefined> {
    return (await op.race(Promise.resolve(this.#running.get(name)).catch(ignore)))?.session;
  }

  async ensure(op: Operation, request: LaunchRequest): Promise<Session> {
    const name = request.settings.session;
    let running = this.#running.get(name);
    if (!running) {
      const starting = this.#start(op, request);
      starting.catch(() => this.#forget(name, starting));
      this.#running.set(name, starting);
      running = starting;
    }
    op.waitingFor = 'the browser to start';
    const { session } = await op.race(running);
    op.waitingFor = '';
    return session;
  }

  /** False if there was no such session. */
  async close(name: string): Promise<boolean> {
    const running = this.#running.get(name);
    if (!running) return false;
    this.#closing++;
    this.#running.delete(name);
    try {
      const { session, lease } = (await running.catch(ignore)) ?? {};
      using op = new Operation(CLOSE_LIMIT_MS);
      await op.race(Promise.resolve(session?.close())).catch(ignore);
      await lease?.release();
    } finally {
      this.#closing--;
      this.events.emit('ended', undefined);
    }
    return true;
  }

  async closeAll(): Promise<string[]> {
    const { names } = this;
    await Promise.all(names.map((name) => this.close(name)));
    return names;
  }

  /** Has a deadline of its own, since other commands may be waiting for it when the first is cancelled. */
  async #start(first: Operation, request: LaunchRequest): Promise<Running> {
    using op = new Operation(Math.max(1, Math.round(first.remainingMs) - 200));
    const lease = await this.#pool.lease(op, request);
    first.step('the browser is running');
    try {
      const session = await Session.start(op, lease.browser, request);
      const lost = lease.browser.events.on('disconnected', () => void this.close(session.name));
      session.onClose(() => lost[Symbol.dispose]());
      this.events.emit('started', session);
      return { session, lease };
    } catch (error) {
      await lease.release();
      throw error;
    }
  }

  #forget(name: string, running: Promise<Running>): void {
    if (this.#running.get(name) === running) this.#running.delete(name);
    this.events.emit('ended', undefined);
  }
}

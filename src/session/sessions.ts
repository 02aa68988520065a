import { disposable, Emitter } from '../base/emitter.ts';
import { except, hasCode, ignore, ReinsError } from '../base/errors.ts';
import { logFailure } from '../base/log.ts';
import { Operation } from '../base/operation.ts';
import { count } from '../base/text.ts';
import { type LaunchRequest, wantsExtension } from '../hosts/host.ts';
import { BrowserPool } from './browser-pool.ts';
import { type Handover, requestOf } from './handover.ts';
import { mendIfHelperCrashed } from './logins/put-back.ts';
import { BrowserConnection } from './recovery/browser-connection.ts';
import { pulseOf } from './recovery/pulse.ts';
import type { Session } from './session.ts';

export const DEFAULT_IDLE_MS = 3_600_000;
const PACK_LIMIT_MS = 8000;
const UNPACK_LIMIT_MS = 120_000;

interface Entry {
  connection: BrowserConnection;
  started: Promise<void>;
  isStarting: boolean;
  commands: Set<Operation>;
  /** Undefined until a command gives one. */
  idleTimeout: number | undefined;
  idleTimer?: Disposable;
  startedAt: number;
  usedAt: number;
}

export interface SessionSummary extends Pick<Entry, 'startedAt' | 'usedAt'> {
  session: Session;
  /** A `lost` browser is replaced by the next command. */
  state: 'starting' | 'running' | 'lost';
  commands: number;
  /** 0 for never. */
  idleTimeoutMs: number;
}

const idleTimeoutOf = ({ idleTimeout, connection, isStarting }: Entry) =>
  idleTimeout ?? (!isStarting && connection.session.host.isAttended ? 0 : DEFAULT_IDLE_MS);

/** The sessions of one daemon. */
export class Sessions {
  readonly events = new Emitter<{ started: Session; ended: undefined }>();
  readonly #pool = new BrowserPool();
  readonly #entries = new Map<string, Entry>();
  readonly #closing = new Map<string, Promise<void>>();

  get names(): string[] {
    return [...this.#entries.keys()];
  }

  get isEmpty(): boolean {
    return !this.#entries.size && !this.#closing.size;
  }

  /** Waits for nothing, and asks no browser. */
  summarize(): SessionSummary[] {
    return [...this.#entries.values()].map((entry) => ({
      session: entry.connection.session,
      state: entry.isStarting ? 'starting' : entry.connection.isUp ? 'running' : 'lost',
      commands: entry.commands.size,
      idleTimeoutMs: idleTimeoutOf(entry),
      startedAt: entry.startedAt,
      usedAt: entry.usedAt,
    }));
  }

  /** It may still be starting, and then has only its name and settings. */
  peek(name: string): Session | undefined {
    return this.#entries.get(name)?.connection.session;
  }

  /** Waits for a session that is still starting, and replaces its browser if that has died. */
  async find(op: Operation, name: string): Promise<Session | undefined> {
    const entry = this.#entries.get(name);
    const hasStarted = entry && (await op.race(entry.started.then(() => true, ignore)));
    return hasStarted ? this.#recovered(op, entry) : undefined;
  }

  async ensure(op: Operation, request: LaunchRequest): Promise<Session> {
    const name = request.settings.session;
    // Its logins may still be on their way to disk.
    while (this.#closing.has(name)) await op.race(Promise.resolve(this.#closing.get(name)));
    const entry = this.#entries.get(name) ?? this.#start(op, request);
    op.waitingFor = 'the browser to start';
    await op.race(entry.started);
    op.waitingFor = '';
    return this.#recovered(op, entry);
  }

  /** Until disposed of, the session is not idle, and closing it cancels `op`. */
  markInUse(op: Operation, name: string, idleTimeout: number | undefined): Disposable {
    const entry = this.#entries.get(name);
    if (!entry) return disposable(ignore);
    entry.idleTimeout = idleTimeout ?? entry.idleTimeout;
    entry.idleTimer?.[Symbol.dispose]();
    entry.commands.add(op);
    return disposable(() => {
      entry.commands.delete(op);
      this.#startIdleTimer(entry);
    });
  }

  /** False if there was no such session. */
  async close(name: string): Promise<boolean> {
    const entry = this.#entries.get(name);
    if (!entry) return this.#closing.get(name)?.then(() => false) ?? false;
    this.#entries.delete(name);
    entry.idleTimer?.[Symbol.dispose]();
    for (const op of entry.commands) op.abort(new ReinsError('cancelled', 'The session was closed.'));
    const closed = entry.started
      .then(() => entry.connection.close(), ignore)
      .catch(logFailure(`closing the session ${name}`))
      .finally(() => {
        this.#closing.delete(name);
        this.events.emit('ended', undefined);
      });
    this.#closing.set(name, closed);
    await closed;
    return true;
  }

  async closeAll(): Promise<string[]> {
    const { names } = this;
    await Promise.all([...names.map((name) => this.close(name)), ...this.#closing.values()]);
    return names;
  }

  /** Closes them all, and gives what another daemon needs to go on with them. */
  async handOver(): Promise<Handover[]> {
    using op = new Operation(PACK_LIMIT_MS);
    const packed = await Promise.all([...this.#entries.values()].map(({ connection }) => connection.pack(op)));
    await this.closeAll();
    return packed;
  }

  /** Commands for the session wait until it is back. */
  takeOver(handover: Handover): void {
    using op = new Operation(UNPACK_LIMIT_MS);
    const request = requestOf(handover);
    this.#start(op, request, handover).started.catch(logFailure(`taking over the session ${request.settings.session}`));
  }

  #start(first: Operation, request: LaunchRequest, handover?: Handover): Entry {
    const { session: name, maxSessions, idleTimeout } = request.settings;
    if (!handover && maxSessions && this.#entries.size >= maxSessions) {
      throw new ReinsError('limit_reached', `The limit of ${count(maxSessions, 'session')} has been reached.`, {
        hint: 'Close one of those in `reins session list`, or raise --max-sessions.',
      });
    }
    const connection = new BrowserConnection(this.#pool, request);
    // A deadline of its own, since other commands may be waiting for it when the first is cancelled.
    const op = new Operation(Math.max(1, Math.round(first.remainingMs) - 200));
    const entry: Entry = {
      connection,
      idleTimeout,
      isStarting: true,
      commands: new Set([op]),
      startedAt: Date.now(),
      usedAt: Date.now(),
      started: connection.start(op, handover).finally(() => op[Symbol.dispose]()),
    };
    this.#entries.set(name, entry);
    entry.started.then(
      () => {
        entry.isStarting = false;
        entry.commands.delete(op);
        first.step('the session has started');
        this.#startIdleTimer(entry);
        this.events.emit('started', connection.session);
      },
      () => {
        if (this.#entries.get(name) === entry) this.#entries.delete(name);
        this.events.emit('ended', undefined);
      },
    );
    return entry;
  }

  async #recovered(op: Operation, { connection }: Entry): Promise<Session> {
    const { session } = connection;
    if (this.peek(session.name) !== session) throw new ReinsError('cancelled', 'The session was closed.');
    await pulseOf(session.browser).settle(op);
    if (connection.isUp) await mendIfHelperCrashed(op, session).catch(except('crashed'));
    if (connection.isUp) return session;
    op.waitingFor = 'the browser to be restored';
    await op.race(connection.recover()).catch(async (error: unknown) => {
      // A browser that is someone else's cannot be brought back.
      if (!hasCode(error, 'no_browser')) throw error;
      await this.close(session.name);
      const message = `The attached browser has gone, so the session has ended. ${error.message}`;
      const connect = wantsExtension(session.settings) ? 'reins connect extension' : 'reins connect';
      throw new ReinsError('no_browser', message, { hint: `Start it again, then run \`${connect}\`.` });
    });
    op.waitingFor = '';
    return session;
  }

  #startIdleTimer(entry: Entry): void {
    const { session } = entry.connection;
    const ms = idleTimeoutOf(entry);
    entry.usedAt = Date.now();
    entry.idleTimer?.[Symbol.dispose]();
    if (entry.commands.size || !ms || this.peek(session.name) !== session) return;
    const timer = new Operation(ms);
    timer.signal.addEventListener('abort', () => void this.close(session.name));
    entry.idleTimer = timer;
  }
}

// A WebDriver session. It takes one command at a time, in whichever window and frame were last switched to.
import { Emitter } from '../../base/emitter.ts';
import { hasCode, ignore, ReinsError } from '../../base/errors.ts';
import { logFailure } from '../../base/log.ts';
import type { BrowserVersion } from '../versions.ts';
import { type ElementReference, idOfElement, isKind, type Method, send } from './client.ts';

const END_LIMIT_MS = 3000;
/** Nothing can interrupt a script that never ends, and all tabs wait behind it, so the browser is given up. */
const HUNG_MS = 45_000;

export class WebDriverSession {
  version: BrowserVersion | undefined;
  readonly events = new Emitter<{ disconnected: undefined }>();
  connected = true;
  /** The window that commands go to. */
  window: string | undefined;
  readonly #url: string;
  readonly #ending = new AbortController();
  /** The ids of the frame elements that lead to the current frame. Undefined if that is not known. */
  #frame: string | undefined;
  #queue: Promise<unknown> = Promise.resolve();

  /** `url` ends in `/session/ID`. */
  constructor(url: string) {
    this.#url = url;
  }

  /** Runs `work` once all earlier work has ended. Every command must be sent from inside such work. */
  exclusively<T>(work: () => Promise<T>): Promise<T> {
    const result = this.#queue.then(work);
    this.#queue = result.catch(ignore);
    return result;
  }

  async send<T = unknown>(method: Method, path: string, body?: object): Promise<T> {
    const watchdog = setTimeout(() => this.disconnect(), HUNG_MS);
    try {
      return await send<T>(method, this.#url + path, body, this.#ending.signal);
    } catch (cause) {
      if (this.#frame) this.#frame = undefined;
      if (!hasCode(cause, 'crashed') && !isKind(cause, 'invalid session id')) throw cause;
      this.disconnect();
      throw new ReinsError('crashed', 'The browser has closed, or stopped answering.', { cause });
    } finally {
      clearTimeout(watchdog);
    }
  }

  execute<T>(script: string, ...args: unknown[]): Promise<T> {
    return this.send('POST', '/execute/sync', { script, args });
  }

  async switchTo(window: string, path: ElementReference[] = []): Promise<void> {
    if (this.window !== window) {
      await this.send('POST', '/window', { handle: window });
      this.window = window;
      this.#frame = '';
    }
    const frame = path.map(idOfElement).join();
    if (this.#frame === frame) return;
    const steps = this.#frame === '' ? path : [null, ...path];
    this.#frame = undefined;
    for (const id of steps) await this.send('POST', '/frame', { id });
    this.#frame = frame;
  }

  disconnect(): void {
    if (!this.connected) return;
    this.connected = false;
    this.#ending.abort();
    this.events.emit('disconnected', undefined);
  }

  /** Skips the queue, since a busy page may block that for ever. */
  async end(limitMs = END_LIMIT_MS): Promise<void> {
    this.disconnect();
    await send('DELETE', this.#url, undefined, AbortSignal.timeout(limitMs)).catch(
      logFailure('ending the WebDriver session'),
    );
  }
}

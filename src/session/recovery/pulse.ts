// A browser that has frozen keeps its connection, so only its silence tells. One that Reins launched is then ended, and
// its sessions recover as from a crash.
import { hasCode, ignore, ReinsError } from '../../base/errors.ts';
import { log, logFailure } from '../../base/log.ts';
import type { Operation } from '../../base/operation.ts';
import { stateOf } from '../../base/state.ts';
import type { BrowserDriver } from '../../engines/driver.ts';
import type { Session } from '../session.ts';

const BEAT_MS = 1000;
/** Beats are counted, not seconds, so that a computer's sleep or a stall of this process is not held against a browser. */
const FROZEN_BEATS = 15;

class Pulse {
  /** It was ended for its silence. */
  wasFrozen = false;
  readonly #browser: BrowserDriver;
  #timer: NodeJS.Timeout | undefined;
  #isAwaited = false;
  #missed = 0;

  constructor(browser: BrowserDriver) {
    this.#browser = browser;
  }

  get isSilent(): boolean {
    return this.#missed > 0 && this.#browser.connected;
  }

  start(): void {
    if (this.#browser.ping) this.#timer ??= setInterval(() => this.#beat(), BEAT_MS).unref();
  }

  #beat(): void {
    const browser = this.#browser;
    if (!browser.connected) clearInterval(this.#timer);
    else if (!this.#isAwaited) {
      this.#isAwaited = true;
      void browser
        .ping?.()
        .catch(ignore)
        .then(() => {
          this.#isAwaited = false;
          this.#missed = 0;
        });
    } else if (++this.#missed === FROZEN_BEATS) {
      log('ending a browser that has frozen');
      this.wasFrozen = true;
      browser.close().catch(logFailure('ending a frozen browser'));
    }
  }

  /** Waits until a silent browser answers or has been ended, so that a command is not sent to one that is about to go. */
  async settle(op: Operation): Promise<void> {
    if (!this.isSilent) return;
    await op
      .poll(async () => !this.isSilent || undefined)
      .catch((error: unknown) => {
        throw hasCode(error, 'timeout') ? silence(error) : error;
      });
  }
}

export const pulseOf = stateOf((browser: BrowserDriver) => new Pulse(browser));

const silence = ({ message }: ReinsError) =>
  new ReinsError('timeout', `${message} The browser is not answering, and may have frozen.`, {
    hint: `Try again. After ${(FROZEN_BEATS * BEAT_MS) / 1000} s of silence it is restarted, with its tabs and logins.`,
  });

/** Blames a timeout on the browser where that is at fault. */
export function explainSilence(error: unknown, { browser }: Session): unknown {
  return hasCode(error, 'timeout') && pulseOf(browser).isSilent ? silence(error) : error;
}

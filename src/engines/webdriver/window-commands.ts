// Runs one window's commands on the shared session.
// Any command may find that a dialog has opened, or that the window has gone.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Emitter } from '../../base/emitter.ts';
import { hasCode, ignore, ReinsError } from '../../base/errors.ts';
import type { Dialog, PageEvents } from '../driver.ts';
import { documentGone, pageEnded } from '../errors.ts';
import { isKind } from './client.ts';
import type { WebDriverContext } from './context.ts';
import { type Documents, isDocumentLoss } from './documents.ts';

export const POLL_MS = 15;

/** Reads the mark that the bridge adds to a dialog's text. An unmarked dialog counts as a confirm, never an alert. */
function readDialog(text: string): Dialog {
  const [, message, mark = ''] = /^(.*)\u2063([\ufe00-\ufe0f]+)$/su.exec(text) ?? [];
  const hex = [...mark].map((selector) => (selector.charCodeAt(0) & 15).toString(16)).join('');
  const [, type, defaultPrompt = ''] = /^(alert|confirm|prompt) (.*)$/s.exec(Buffer.from(hex, 'hex').toString()) ?? [];
  return { type: (type as Dialog['type'] | undefined) ?? 'confirm', message: message ?? text, defaultPrompt };
}

export class WindowCommands {
  dialog: Dialog | undefined;
  ended: ReinsError | undefined;
  readonly #context: WebDriverContext;
  readonly #documents: Documents;
  readonly #events: Emitter<PageEvents>;

  constructor(context: WebDriverContext, documents: Documents, events: Emitter<PageEvents>) {
    this.#context = context;
    this.#documents = documents;
    this.#events = events;
  }

  end(how: 'closed' | 'crashed'): void {
    if (this.ended) return;
    this.ended = pageEnded(how);
    this.#events.emit(how, undefined);
  }

  /** Runs `work` once, with the session to itself. Fails with `dialog_open` if the page is behind a dialog. */
  tryOnce<T>(work: () => Promise<T>): Promise<T> {
    return this.#context.session.exclusively(async () => {
      try {
        if (this.ended) throw this.ended;
        return await work();
      } catch (error) {
        if (isKind(error, 'no such window')) await this.#context.checkWindows();
        if (this.ended) throw this.ended;
        if (isDocumentLoss(error) || isKind(error, 'no such window')) throw documentGone(error);
        if (!isKind(error, 'unexpected alert open')) throw error;
        await this.checkDialog();
        throw new ReinsError('dialog_open', 'The page is blocked by a dialog.');
      }
    });
  }

  /** Like a page's own scripts, `work` waits for a dialog to close. */
  async run<T>(work: () => Promise<T>): Promise<T> {
    this.#context.noteUse();
    for (;;) {
      while (this.dialog && !this.ended) await sleep(POLL_MS);
      try {
        return await this.tryOnce(work);
      } catch (error) {
        if (!hasCode(error, 'dialog_open')) throw error;
      }
    }
  }

  /** Sends commands to the top document. */
  atTop<T>(work: () => Promise<T>): Promise<T> {
    return this.run(() => this.#enterTop().then(work));
  }

  atFocus<T>(work: () => Promise<T>): Promise<T> {
    return this.run(() => this.#documents.enterFocused().then(work));
  }

  /** Reads whether a dialog is open, and emits a change. Call it only inside `session.exclusively`. */
  async checkDialog(): Promise<void> {
    await this.#enterTop().catch(ignore);
    const text = await this.#context.session.send<string | null>('GET', '/alert/text').catch((error: unknown) => {
      if (!isKind(error, 'no such alert')) throw error;
    });
    if (text === undefined) this.#closeDialog();
    else if (!this.dialog) {
      this.dialog = readDialog(text ?? '');
      this.#events.emit('dialog', this.dialog);
    }
  }

  answerDialog(accept: boolean, text?: string): Promise<void> {
    const { session } = this.#context;
    return this.tryOnce(async () => {
      await this.#enterTop().catch(ignore);
      // An unmarked dialog may be a prompt too, so the text is tried, and a refusal is expected.
      if (accept && text !== undefined && (text || this.dialog?.type === 'prompt'))
        await session.send('POST', '/alert/text', { text }).catch(ignore);
      await session.send('POST', accept ? '/alert/accept' : '/alert/dismiss');
      this.#closeDialog();
    });
  }

  #enterTop(): Promise<void> {
    return this.#documents.enter(this.#documents.main.id);
  }

  #closeDialog(): void {
    if (!this.dialog) return;
    this.dialog = undefined;
    this.#events.emit('dialogClosed', undefined);
  }
}

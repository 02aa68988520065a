import { copyFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Protocol } from 'devtools-protocol';
import { Emitter } from '../../base/emitter.ts';
import { ReinsError } from '../../base/errors.ts';
import type { ContextCapabilities } from '../capabilities.ts';
import type { ContextDriver, ContextOptions, Download } from '../driver.ts';
import type { CdpBrowser } from './browser.ts';
import { capabilitiesOfContext } from './capabilities.ts';
import { type CdpSession, logUnlessGone, ProtocolError } from './connection.ts';
import { CdpPage } from './page.ts';
import { logInToProxy } from './proxy-login.ts';

export class CdpContext implements ContextDriver {
  readonly events = new Emitter<{ download: Download }>();
  readonly capabilities: Partial<ContextCapabilities>;
  readonly browser: CdpBrowser;
  /** Undefined for the profile's own context. */
  readonly id: string | undefined;
  readonly pages = new Map<string, CdpPage>();
  /** True if the context holds a person's own tabs. Reins then changes none of its settings. */
  readonly isShared: boolean;
  readonly #root: CdpSession;
  readonly #options: ContextOptions;
  /** The last few closed pages. A download's event names only its frame, whose popup may have closed already. */
  readonly #lastClosed: CdpPage[] = [];
  readonly #subscription: Disposable;

  constructor(browser: CdpBrowser, id: string | undefined, options: ContextOptions) {
    const { root } = browser;
    this.browser = browser;
    this.id = id;
    this.isShared = browser.isAttached && !id;
    this.#root = root;
    this.#options = options;
    this.capabilities = capabilitiesOfContext(this);
    this.#subscription = root.on('Browser.downloadWillBegin', (event) => this.#followDownload(event));
  }

  async start(): Promise<void> {
    if (this.isShared) {
      await this.#root
        .send('Browser.setDownloadBehavior', { behavior: 'default', eventsEnabled: true })
        .catch(logUnlessGone('listening for downloads'));
      return;
    }
    this.#options.proxy?.onLoginNeeded?.((login) => logInToProxy(this.#root, this.id, login));
    await this.#root.send('Browser.setDownloadBehavior', {
      behavior: 'allowAndName',
      browserContextId: this.id,
      downloadPath: this.#options.downloadFolder,
      eventsEnabled: true,
    });
  }

  adopt(session: CdpSession, { targetId, openerId = '' }: { targetId: string; openerId?: string }): CdpPage {
    const page = new CdpPage(session, targetId, this.pages.get(openerId), this.#options, this.isShared);
    this.pages.set(targetId, page);
    session.on('ended', () => {
      this.pages.delete(targetId);
      this.#lastClosed.splice(0, this.#lastClosed.length - 3);
      this.#lastClosed.push(page);
    });
    return page;
  }

  async newPage(place = 'tab'): Promise<CdpPage> {
    const targetId = await this.#createTarget(place === 'window');
    if (this.browser.isAttached) await this.browser.join(targetId, this);
    const page = this.pages.get(targetId);
    if (!page) throw new ReinsError('tab_gone', 'The new tab closed at once.');
    await page.ready;
    return page;
  }

  async #createTarget(newWindow: boolean): Promise<string> {
    const refusal = (cause?: unknown) =>
      new ReinsError('unsupported', 'This browser cannot open another tab.', {
        hint: 'Work in one that it has: `reins attach` lists them.',
        cause,
      });
    if (this.browser.solePageId) throw refusal();
    try {
      const { targetId } = await this.#root.send('Target.createTarget', {
        url: 'about:blank',
        browserContextId: this.id,
        newWindow: newWindow || undefined,
        // The person keeps the tab that they are looking at.
        background: this.isShared || undefined,
      });
      return targetId;
    } catch (error) {
      throw this.isShared && error instanceof ProtocolError ? refusal(error) : error;
    }
  }

  async close(): Promise<void> {
    this.#subscription[Symbol.dispose]();
    this.browser.forget(this);
    if (this.id)
      await this.#root
        .send('Target.disposeBrowserContext', { browserContextId: this.id })
        .catch(logUnlessGone('closing a browser context'));
    else await Promise.all([...this.pages.values()].map((page) => this.capabilities.openPages?.leave(page)));
  }

  #followDownload({ frameId, guid, url, suggestedFilename }: Protocol.Browser.DownloadWillBeginEvent): void {
    const page = [...this.pages.values(), ...this.#lastClosed].find((candidate) =>
      candidate.frames().some(({ id }) => id === frameId),
    );
    if (!page) return;
    const finished = new Promise<string>((resolve, reject) => {
      const subscription = this.#root.on('Browser.downloadProgress', (event) => {
        if (event.guid !== guid || event.state === 'inProgress') return;
        subscription[Symbol.dispose]();
        const path = join(this.#options.downloadFolder, guid);
        if (event.state !== 'completed') reject(new ReinsError('failed', 'The download was interrupted.'));
        else if (!this.isShared) resolve(path);
        // The person's browser saves the file in its usual folder, so Reins takes a copy.
        else if (event.filePath) copyFile(event.filePath, path).then(() => resolve(path), reject);
        else reject(new ReinsError('unsupported', 'The browser saved it, but does not say where.'));
      });
    });
    const isEmptyPopup = page.opener && page.mainFrame.url === 'about:blank';
    this.events.emit('download', {
      url,
      suggestedName: suggestedFilename,
      page: isEmptyPopup ? page.opener : page,
      finished,
      cancel: () => this.#root.send('Browser.cancelDownload', { guid, browserContextId: this.id }),
    });
  }
}

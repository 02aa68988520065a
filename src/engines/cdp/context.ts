import { join } from 'node:path';
import type { Protocol } from 'devtools-protocol';
import { Emitter } from '../../base/emitter.ts';
import { ignore, ReinsError } from '../../base/errors.ts';
import type { ContextCapabilities } from '../capabilities.ts';
import type { ContextDriver, ContextOptions, Download } from '../driver.ts';
import { capabilitiesOfContext } from './capabilities/index.ts';
import type { CdpSession } from './connection.ts';
import { CdpPage } from './page.ts';

export class CdpContext implements ContextDriver {
  readonly events = new Emitter<{ download: Download }>();
  readonly capabilities: Partial<ContextCapabilities>;
  readonly #root: CdpSession;
  readonly #id: string;
  readonly #options: ContextOptions;
  readonly #onClose: () => void;
  readonly #pages = new Map<string, CdpPage>();
  /** The browser tells of a download without naming its context, and sometimes after its popup has closed. */
  readonly #lastClosed: CdpPage[] = [];
  readonly #subscription: Disposable;

  constructor(root: CdpSession, id: string, options: ContextOptions, onClose: () => void) {
    this.#root = root;
    this.#id = id;
    this.#options = options;
    this.#onClose = onClose;
    this.capabilities = {
      ...capabilitiesOfContext({ root, browserContextId: id }),
      clipboard: (origin) => this.#grantClipboard(origin),
    };
    this.#subscription = root.on('Browser.downloadWillBegin', (event) => this.#followDownload(event));
  }

  async start(): Promise<void> {
    await this.#root.send('Browser.setDownloadBehavior', {
      behavior: 'allowAndName',
      browserContextId: this.#id,
      downloadPath: this.#options.downloadFolder,
      eventsEnabled: true,
    });
  }

  adopt(session: CdpSession, { targetId, openerId = '' }: Protocol.Target.TargetInfo): void {
    const page = new CdpPage(session, targetId, this.#pages.get(openerId), this.#options);
    this.#pages.set(targetId, page);
    session.on('ended', () => {
      this.#pages.delete(targetId);
      this.#lastClosed.splice(0, this.#lastClosed.length - 3);
      this.#lastClosed.push(page);
    });
  }

  async newPage(): Promise<CdpPage> {
    const { targetId } = await this.#root.send('Target.createTarget', {
      url: 'about:blank',
      browserContextId: this.#id,
    });
    const page = this.#pages.get(targetId);
    if (!page) throw new ReinsError('tab_gone', 'The new tab closed at once.');
    await page.ready;
    return page;
  }

  async close(): Promise<void> {
    this.#subscription[Symbol.dispose]();
    this.#onClose();
    await this.#root.send('Target.disposeBrowserContext', { browserContextId: this.#id }).catch(ignore);
  }

  #followDownload({ frameId, guid, url, suggestedFilename }: Protocol.Browser.DownloadWillBeginEvent): void {
    const page = [...this.#pages.values(), ...this.#lastClosed].find((candidate) =>
      candidate.frames().some(({ id }) => id === frameId),
    );
    if (!page) return;
    const finished = new Promise<string>((resolve, reject) => {
      const subscription = this.#root.on('Browser.downloadProgress', (event) => {
        if (event.guid !== guid || event.state === 'inProgress') return;
        subscription[Symbol.dispose]();
        if (event.state === 'completed') resolve(join(this.#options.downloadFolder, guid));
        else reject(new ReinsError('failed', 'The download was interrupted.'));
      });
    });
    const isEmptyPopup = page.opener && page.mainFrame.url === 'about:blank';
    this.events.emit('download', {
      url,
      suggestedName: suggestedFilename,
      page: isEmptyPopup ? page.opener : page,
      finished,
    });
  }

  async #grantClipboard(origin: string): Promise<AsyncDisposable> {
    const set = (setting: Protocol.Browser.PermissionSetting) =>
      Promise.all(
        ['clipboard-read', 'clipboard-write'].map((name) =>
          this.#root.send('Browser.setPermission', {
            permission: { name },
            setting,
            origin,
            browserContextId: this.#id,
          }),
        ),
      );
    await set('granted');
    return { [Symbol.asyncDispose]: () => set('prompt').then(ignore, ignore) };
  }
}

// Ties a session to a browser, and to another when that one dies. A recovery goes like this:
//
// 1. While the browser lives, checkpoint.ts keeps a recent copy of the cookies and storage in memory.
// 2. The first command that finds the browser gone starts the recovery. Any others wait for the same one.
// 3. What set-up.ts added is undone, and the dead browser is let go of.
// 4. A new browser is started, or the old one reached again, and is set up as the first was.
// 5. The checkpoint is put back, before any page can load without its login.
// 6. Each tab gets a new page at its old address, under its old id (restore-tabs.ts).
//
// A recovery that fails keeps the checkpoint, and the next command tries again. Until one succeeds, nothing is captured.

import { ignore, messageOf, ReinsError } from '../../base/errors.ts';
import { log, logFailure } from '../../base/log.ts';
import { readNamedFile } from '../../base/named-file.ts';
import { Operation } from '../../base/operation.ts';
import type { ProxyRoute } from '../../engines/driver.ts';
import { isProfileFolder } from '../../hosts/chromium/profiles.ts';
import type { LaunchRequest } from '../../hosts/host.ts';
import { chooseHost, wantsToAttach } from '../../hosts/host.ts';
import { makeScratch, type Scratch } from '../../hosts/scratch.ts';
import { PAGE_SCRIPTS } from '../../page/scripts.ts';
import { rejoinTabs } from '../attached-tabs.ts';
import type { BrowserPool, Lease } from '../browser-pool.ts';
import { type Handover, packSession, unpackFields, unpackSession } from '../handover.ts';
import { putBack } from '../logins/put-back.ts';
import { INIT_SCRIPT_LIMIT_MB } from '../network/page-setup.ts';
import { openSessionProxy, unsharedIfLimited } from '../network/proxy.ts';
import { Session } from '../session.ts';
import { setUpSession } from '../set-up.ts';
import { keepCheckpoint } from './checkpoint.ts';
import { pulseOf } from './pulse.ts';
import { restoreTabs } from './restore-tabs.ts';

const CLOSE_LIMIT_MS = 5000;
const RECOVERY_LIMIT_MS = 30_000;

async function readInitScript(path: string): Promise<string> {
  try {
    return new TextDecoder().decode(await readNamedFile(path, INIT_SCRIPT_LIMIT_MB, { takesPipe: true }));
  } catch (error) {
    throw new ReinsError('usage', `Cannot read the script ${path} for --init-script: ${messageOf(error)}.`);
  }
}

export class BrowserConnection {
  readonly session: Session;
  readonly #pool: BrowserPool;
  /** As the caller gave it, before plugins and proxies. */
  readonly #firstRequest: LaunchRequest;
  #request: LaunchRequest;
  #initScripts: string[] = [];
  #proxy: (ProxyRoute & Disposable) | undefined;
  #downloads: Scratch | undefined;
  #lease: Lease | undefined;
  #undoSetUp: (() => Promise<void>) | undefined;
  #recovery: Promise<void> | undefined;
  /** False from the start of a recovery until its end, so that one that fails is tried again. */
  #isWhole = false;

  constructor(pool: BrowserPool, request: LaunchRequest) {
    this.#pool = pool;
    this.#firstRequest = request;
    this.#request = request;
    this.session = new Session(request);
    keepCheckpoint(this.session, () => this.isUp);
  }

  get isUp(): boolean {
    return this.#isWhole && this.session.browser.connected;
  }

  async start(op: Operation, handover?: Handover): Promise<void> {
    const { session } = this;
    if (handover) {
      unpackFields(session, handover);
      this.#forgetStateFile();
    }
    const { settings, env } = this.#request;
    try {
      this.#initScripts = await Promise.all((settings.initScripts ?? []).map(readInitScript));
      if (settings.plugins?.length && !wantsToAttach(settings)) await this.#applyPlugins(op);
      const routed = await openSessionProxy(session, this.#request);
      this.#proxy = routed.proxy;
      this.#request = routed.request;
      this.#initScripts.unshift(...routed.initScripts);
      await this.#connect(op);
      if (handover) await unpackSession(op, session, handover);
      else await (session.isShared ? rejoinTabs(op, session, env) : session.newTab(op));
      this.#isWhole = true;
    } catch (error) {
      await this.close();
      throw error;
    }
  }

  pack(op: Operation): Promise<Handover> {
    return packSession(op, this.session, this.#firstRequest);
  }

  /** A --state file would bring back what the session has since logged out of. */
  #forgetStateFile(): void {
    this.#request = { ...this.#request, settings: { ...this.#request.settings, state: undefined } };
  }

  async #applyPlugins(op: Operation): Promise<void> {
    const { withLaunchPlugins } = await import('../../hosts/plugins/launch.ts');
    const { settings, initScripts } = await withLaunchPlugins(op, this.#request);
    this.#request = { ...this.#request, settings };
    this.#initScripts.push(...initScripts);
  }

  async #connect(op: Operation): Promise<void> {
    const request = this.#request;
    const { session } = this;
    const warn = (message: string) => {
      session.notify({ type: 'warning', message });
      log(message);
    };
    const host = unsharedIfLimited(await chooseHost(op, request, this.#proxy, warn), session);
    if (host.pinned) this.#request = { ...request, settings: { ...request.settings, ...host.pinned } };
    this.#lease = await this.#pool.lease(op, host);
    op.step('the browser is running');
    const { browser } = this.#lease;
    if (host.kind === 'launched') pulseOf(browser).start();
    this.#downloads ??= await makeScratch('downloads', request.env);
    const context = await op.race(
      browser.newContext({
        ...host.context,
        scripts: PAGE_SCRIPTS,
        initScripts: this.#initScripts,
        colorScheme: request.settings.colorScheme,
        downloadFolder: this.#downloads.path,
        preparePage: (page) => session.adopt(page),
      }),
    );
    Object.assign(session, { host, browser, context });
    context.events.on('download', (download) => session.receive(download));
    await session.undoably(
      () => setUpSession(op, session, request),
      (undo) => {
        this.#undoSetUp = undo;
      },
    );
  }

  async #disconnect(): Promise<void> {
    const lease = this.#lease;
    this.#lease = undefined;
    await lease?.release();
  }

  /** Does nothing while the browser lives. It has a deadline of its own, since several commands may be waiting for it. */
  async recover(): Promise<void> {
    if (this.isUp) return;
    this.#recovery ??= this.#recover().finally(() => {
      this.#recovery = undefined;
    });
    await this.#recovery;
  }

  async #recover(): Promise<void> {
    const { session } = this;
    using op = new Operation(RECOVERY_LIMIT_MS);
    this.#isWhole = false;
    session.recoveries++;
    const { logins, isShared } = session;
    logins.awaitsPutBack = true;
    const { wasFrozen } = pulseOf(session.browser);
    this.#forgetStateFile();
    await op.race(Promise.resolve(this.#undoSetUp?.()));
    await op.race(session.context.close());
    await this.#disconnect();
    await this.#connect(op);
    const hasLogins = !isShared && (await putBack(op, session));
    const tabs = await restoreTabs(op, session);
    if (!session.browser.connected) throw new ReinsError('crashed', 'The browser died again as it was restored.');
    this.#isWhole = true;
    logins.awaitsPutBack = false;
    const wasAttached = session.host.kind === 'attached';
    session.notify({ type: 'browserRecovered', wasAttached, wasFrozen, tabs, hasLogins });
  }

  async close(): Promise<void> {
    const { session } = this;
    await this.#recovery?.catch(ignore);
    // Only the checkpoint has the latest logins, and only a browser can write them to its profile.
    if (!this.isUp && isProfileFolder(session.settings.profile ?? '') && session.logins.checkpoint) {
      session.tabs.clear();
      await this.recover().catch(logFailure('writing the last logins to the profile'));
    }
    this.#isWhole = false;
    using op = new Operation(CLOSE_LIMIT_MS);
    await op.race(session.close()).catch(logFailure('closing the session'));
    await this.#disconnect();
    this.#proxy?.[Symbol.dispose]();
    await this.#downloads?.remove();
  }
}

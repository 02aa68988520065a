// Ties a session to a browser, and to another when that one dies.

import { readFile } from 'node:fs/promises';
import { ignore, messageOf, ReinsError } from '../../base/errors.ts';
import { Operation } from '../../base/operation.ts';
import { count } from '../../base/text.ts';
import type { ProxyRoute } from '../../engines/driver.ts';
import { isProfileFolder } from '../../hosts/chromium/profiles.ts';
import type { LaunchRequest } from '../../hosts/host.ts';
import { chooseHost, wantsToAttach } from '../../hosts/host.ts';
import { makeScratch, type Scratch } from '../../hosts/scratch.ts';
import { PAGE_SCRIPTS } from '../../page/scripts.ts';
import type { LoginState } from '../../store/login-state.ts';
import { rejoinTabs } from '../attached-tabs.ts';
import type { BrowserPool, Lease } from '../browser-pool.ts';
import { EXTENSIONS } from '../extensions/index.ts';
import { applyState, lastCaptured } from '../logins/state.ts';
import { keptApart, openWayOut } from '../network/proxy.ts';
import { Session } from '../session.ts';
import { keepCheckpoint } from './checkpoint.ts';
import { restoreTabs } from './restore-tabs.ts';

const CLOSE_LIMIT_MS = 5000;
const RECOVERY_LIMIT_MS = 30_000;
const STORAGE_TRIES = 3;

async function readInitScript(path: string): Promise<string> {
  try {
    return new TextDecoder().decode(await readFile(path));
  } catch (error) {
    throw new ReinsError('usage', `Cannot read the script for --init-script: ${messageOf(error)}`);
  }
}

/** The page that writes storage may itself crash or stall. Gives the origins that failed every time. */
async function putBack(op: Operation, session: Session, checkpoint: LoginState): Promise<string[]> {
  for (let state = checkpoint, tries = 1; ; tries++) {
    const { skippedOrigins } = await applyState(op, session, state, { sessionStorage: false });
    if (!skippedOrigins.length || tries === STORAGE_TRIES) return skippedOrigins;
    state = { cookies: [], origins: state.origins.filter(({ origin }) => skippedOrigins.includes(origin)) };
  }
}

export class Link {
  readonly session: Session;
  readonly #pool: BrowserPool;
  readonly #log: (line: string) => void;
  #request: LaunchRequest;
  /** What a recovery has yet to put back. It outlasts one that fails. */
  #checkpoint: LoginState | undefined;
  #initScripts: string[] = [];
  #proxy: (ProxyRoute & Disposable) | undefined;
  #downloads: Scratch | undefined;
  #lease: Lease | undefined;
  #undoExtensions: (() => Promise<void>) | undefined;
  #recovery: Promise<void> | undefined;
  /** False from the start of a recovery until its end, so that one that fails is tried again. */
  #isWhole = false;

  constructor(pool: BrowserPool, request: LaunchRequest, log: (line: string) => void) {
    this.#pool = pool;
    this.#log = log;
    this.#request = request;
    this.session = new Session(request);
    keepCheckpoint(this.session, () => this.isUp);
  }

  get isUp(): boolean {
    return this.#isWhole && this.session.browser.connected;
  }

  async start(op: Operation): Promise<void> {
    const { session } = this;
    const { settings, env } = this.#request;
    try {
      this.#initScripts = await Promise.all((settings.initScripts ?? []).map(readInitScript));
      if (settings.plugins?.length && !wantsToAttach(settings)) await this.#applyPlugins(op);
      const wayOut = await openWayOut(session, this.#request);
      this.#proxy = wayOut.proxy;
      this.#request = wayOut.request;
      this.#initScripts.unshift(...wayOut.initScripts);
      await this.#connect(op);
      await (session.isShared ? rejoinTabs(op, session, env) : session.newTab(op));
      this.#isWhole = true;
    } catch (error) {
      await this.close();
      throw error;
    }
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
    const warn = (text: string) => {
      session.tell('session', text);
      this.#log(text);
    };
    const host = keptApart(await chooseHost(op, request, this.#proxy, warn), session);
    this.#lease = await this.#pool.lease(op, host);
    op.step('the browser is running');
    const { browser } = this.#lease;
    this.#downloads ??= makeScratch('downloads');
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
    const extend = async () => {
      for (const extension of EXTENSIONS) await extension(op, session, request);
    };
    await session.undoably(extend, (undo) => {
      this.#undoExtensions = undo;
    });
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
    this.#checkpoint ??= session.isShared ? undefined : lastCaptured(session);
    // A --state file would bring back what the session has since logged out of.
    this.#request = { ...this.#request, settings: { ...this.#request.settings, state: undefined } };
    await op.race(Promise.resolve(this.#undoExtensions?.()));
    await op.race(session.context.close());
    await this.#disconnect();
    await this.#connect(op);
    const checkpoint = this.#checkpoint;
    const lostOrigins = checkpoint ? await putBack(op, session, checkpoint) : [];
    const tabs = count(await restoreTabs(op, session), 'tab');
    if (!session.browser.connected) throw new ReinsError('crashed', 'The browser died again as it was restored.');
    this.#isWhole = true;
    this.#checkpoint = undefined;
    const what =
      session.host.kind === 'attached'
        ? 'The connection to the browser was lost, and has been restored'
        : 'The browser died, and has been restarted';
    const logins = checkpoint ? ' and the cookies and storage' : '';
    session.tell('session', `${what} with ${tabs}${logins}. Earlier refs no longer work.`);
    if (lostOrigins.length) session.tell('session', `The storage of ${lostOrigins.join(', ')} could not be put back.`);
  }

  async close(): Promise<void> {
    const { session } = this;
    await this.#recovery?.catch(ignore);
    // Only the checkpoint has the latest logins, and only a browser can write them to its profile.
    if (!this.isUp && isProfileFolder(session.settings.profile ?? '') && lastCaptured(session)) {
      session.tabs.clear();
      await this.recover().catch(ignore);
    }
    this.#isWhole = false;
    using op = new Operation(CLOSE_LIMIT_MS);
    await op.race(session.close()).catch(ignore);
    await this.#disconnect();
    this.#proxy?.[Symbol.dispose]();
    await this.#downloads?.remove();
  }
}

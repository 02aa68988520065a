// What `set`, `network route`, `--headers` and init scripts have asked of a session's tabs.
import { isDeepStrictEqual } from 'node:util';
import { ignore } from '../../base/errors.ts';
import { logFailure } from '../../base/log.ts';
import type { Operation } from '../../base/operation.ts';
import { originOf } from '../../base/urls.ts';
import type {
  Emulation,
  HttpCredentials,
  Interceptor,
  PermissionSetting,
  Viewport,
} from '../../engines/capabilities.ts';
import { need } from '../../engines/capabilities.ts';
import type { HeaderMap } from '../../engines/request.ts';
import type { ClockSetting } from '../../inpage/tools/protocol.ts';
import type { Session } from '../session.ts';
import type { Tab } from '../tab.ts';
import { decide, type Route } from './routes.ts';
import type { SendGate } from './send-gate.ts';

/** A script is sent again to each frame of each tab. */
export const INIT_SCRIPT_LIMIT_MB = 64;

/** A tab behind a dialog or a busy script takes a change later, and holds up no command on another tab. */
const OTHER_TABS_MS = 1000;

/** Nothing tells when a process has let go of a page. */
const RENEWAL_DELAYS_MS = [0, 200, 2000];

export interface Credentials extends HttpCredentials {
  /** The only origin that is told. Unless given, that of the first page to ask. */
  origin: string | undefined;
}

export interface InitScript {
  id: string;
  source: string;
}

/** Never changed in place, so that tabs can share one and a change can be seen by identity. */
export interface PageSetup {
  emulation: Emulation;
  routes: Route[];
  headersByOrigin: Record<string, HeaderMap>;
  credentials: Credentials | undefined;
  initScripts: InitScript[];
  clock?: ClockSetting & { script: InitScript };
  /** Every request goes to the server. */
  skipsCache?: boolean;
}

export type SetupChange = (setup: PageSetup) => Partial<PageSetup>;

const NOTHING: PageSetup = { emulation: {}, routes: [], headersByOrigin: {}, credentials: undefined, initScripts: [] };

const intercepts = ({ routes, headersByOrigin, credentials, skipsCache }: PageSetup) =>
  Boolean(routes.length || Object.keys(headersByOrigin).length || credentials || skipsCache);

/** What a new tab has before anything is set. Null is the size of its window. */
export function startingViewport({ host: { context } }: Session): Viewport | null {
  return context.viewport ? { ...context.viewport, deviceScaleFactor: 1, mobile: false } : null;
}

/** Keeps one tab's page in step with its set-up. */
export class TabSetup implements Interceptor {
  current = NOTHING;
  readonly #tab: Tab;
  #gate: SendGate | undefined;
  #isIntercepting = false;
  readonly #scripts = new Map<InitScript, Promise<AsyncDisposable>>();

  constructor(tab: Tab) {
    this.#tab = tab;
  }

  decide: Interceptor['decide'] = async (request) => {
    const decision = decide(request, this.current.routes, this.current.headersByOrigin);
    const isStopped = decision.action === 'continue' && this.#gate && !(await this.#gate.admits(this.#tab, request));
    return isStopped ? { action: 'cancel' } : decision;
  };

  /** Has the tab's requests pass the gate from now on. */
  async guard(gate: SendGate | undefined): Promise<void> {
    this.#gate = gate;
    await this.#intercept();
  }

  #intercept(): Promise<void> | undefined {
    const isWanted = intercepts(this.current) || this.#gate !== undefined;
    if (isWanted === this.#isIntercepting) return undefined;
    const interception = need(this.#tab.page.driver, 'interception');
    this.#isIntercepting = isWanted;
    return interception(isWanted ? this : undefined);
  }

  loginFor(origin: string): HttpCredentials | undefined {
    const { credentials } = this.current;
    if (!credentials) return undefined;
    const { page } = this.#tab;
    const isPagesOwn = [...page.inFlight].some(
      ({ url, resourceType, frameId }) =>
        resourceType === 'document' && frameId === page.driver.mainFrame.id && originOf(url) === origin,
    );
    if (isPagesOwn || originOf(page.url) === origin) credentials.origin ??= origin;
    const { username, password } = credentials;
    return credentials.origin === origin ? { username, password } : undefined;
  }

  renewRegion(): void {
    const { timezone, locale } = this.current.emulation;
    const region = { ...(timezone && { timezone }), ...(locale && { locale }) };
    if (timezone || locale) this.#tab.page.driver.capabilities.emulation?.(region).catch(ignore);
  }

  /** Sends everything before it awaits anything, since a new tab runs as soon as this returns. */
  async apply(next: PageSetup): Promise<void> {
    const before = this.current;
    const { driver } = this.#tab.page;
    this.current = next;
    const changed = Object.entries(next.emulation).filter(
      ([key, value]) => value !== before.emulation[key as keyof Emulation],
    );
    const work: Promise<unknown>[] = [];
    if (changed.length) work.push(need(driver, 'emulation')(Object.fromEntries(changed)));
    work.push(Promise.resolve(this.#intercept()));
    const scripts = next.clock ? [next.clock.script, ...next.initScripts] : next.initScripts;
    for (const script of scripts.filter((wanted) => !this.#scripts.has(wanted))) {
      const added = need(driver, 'initScripts')(script.source);
      this.#scripts.set(script, added);
      work.push(added);
    }
    for (const [script, added] of this.#scripts) {
      if (scripts.includes(script)) continue;
      this.#scripts.delete(script);
      work.push(added.then((registration) => registration[Symbol.asyncDispose]()));
    }
    await Promise.all(work);
  }
}

export class SessionSetup {
  readonly #session: Session;
  /** By id, which a tab keeps when it is restored after a crash. */
  readonly #ofTabs = new Map<string, TabSetup>();
  #ofNewTabs = NOTHING;
  /** They belong to the browser's context, not to a tab. */
  #permissions: PermissionSetting[] = [];

  constructor(session: Session) {
    this.#session = session;
  }

  of(tab: Tab): PageSetup {
    return tab.setup.current;
  }

  get isUntouched(): boolean {
    if (this.#permissions.length) return false;
    const setups = [this.#ofNewTabs, ...[...this.#session.tabs.values()].map((tab) => this.of(tab))];
    return setups.every(({ skipsCache, ...rest }) => !skipsCache && isDeepStrictEqual(rest, NOTHING));
  }

  get emulatesPosition(): boolean {
    return [this.#ofNewTabs, ...[...this.#ofTabs.values()].map(({ current }) => current)].some(
      ({ emulation }) => emulation.position,
    );
  }

  /** For a browser that replaces a dead one. */
  async restorePermissions(): Promise<void> {
    for (const setting of this.#permissions) await need(this.#session.context, 'permissions')(setting);
  }

  /** A setting for every site also changes those for single ones, which would otherwise overrule it. */
  async setPermissions(settings: PermissionSetting[]): Promise<void> {
    for (const setting of settings) {
      const { name, origin } = setting;
      const isReplaced = (each: PermissionSetting) => each.name === name && (origin ?? each.origin) === each.origin;
      const narrower = this.#permissions.filter((each) => isReplaced(each) && each.origin !== origin);
      for (const each of [...narrower, setting])
        await need(this.#session.context, 'permissions')({ ...setting, origin: each.origin });
      const kept = this.#permissions.filter((each) => !isReplaced(each));
      this.#permissions = [...kept, setting, ...narrower.map((each) => ({ ...setting, origin: each.origin }))];
    }
  }

  /** A popup takes after its opener, and a person's own tab is left as it is. */
  adopt(tab: Tab): Promise<void> {
    const inherited = tab.belongsToPerson ? NOTHING : tab.opener ? this.of(tab.opener) : this.#ofNewTabs;
    const setup = this.#ofTabs.get(tab.id)?.current ?? inherited;
    this.#ofTabs.set(tab.id, tab.setup);
    tab.page.driver.events.on('closed', () => tab.hasCrashed || this.#forget(tab));
    tab.page.driver.events.on('closed', () => this.#renewRegions(tab));
    tab.page.driver.events.on('navigated', ({ sameDocument }) => sameDocument || this.#renewRegions(tab));
    return tab.setup.apply(setup);
  }

  /** Tabs in one process share a time zone and a locale, which go when the tab that set them leaves the process. */
  #renewRegions(left: Tab): void {
    const { timezone, locale } = this.of(left).emulation;
    if (!timezone && !locale) return;
    const renew = () => {
      for (const tab of this.#session.tabs.values()) if (tab !== left) tab.setup.renewRegion();
    };
    for (const delay of RENEWAL_DELAYS_MS) setTimeout(renew, delay).unref();
  }

  #forget(tab: Tab): void {
    if (this.#ofTabs.get(tab.id) === tab.setup) this.#ofTabs.delete(tab.id);
  }

  /** Changes `tab` and its popups, and unless `isOnly` the other tabs that Reins opened and those still to come. */
  async change(op: Operation, tab: Tab, isOnly: boolean, change: SetupChange): Promise<void> {
    const changed = (setup: PageSetup) => ({ ...setup, ...change(setup) });
    const apply = (target: Tab) => target.setup.apply(changed(this.of(target)));
    await tab.page.ask(op, () => apply(tab));
    if (!isOnly) this.#ofNewTabs = changed(this.#ofNewTabs);
    const others = [...this.#session.tabs.values()].filter(
      (other) => other !== tab && !other.belongsToPerson && (!isOnly || other.lineage.includes(tab.id)),
    );
    await op.within(
      OTHER_TABS_MS,
      Promise.all(others.map((other) => apply(other).catch(logFailure(`setting up tab ${other.id}`)))),
    );
  }
}

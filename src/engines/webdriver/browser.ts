import type { BrowserDriver, ContextDriver, ContextOptions } from '../driver.ts';
import type { BrowserVersion } from '../versions.ts';
import { send } from './client.ts';
import { type Platform, WebDriverContext } from './context.ts';
import { WebDriverSession } from './session.ts';

/** Commands must return at once and leave dialogs alone, since the page layer does the waiting and answering. */
const REQUIRED = { pageLoadStrategy: 'none', unhandledPromptBehavior: 'ignore' };

const KINDS = new Map<string | undefined, BrowserVersion['kind']>([
  ['minibrowser', 'WebKitGTK'],
  ['safari', 'Safari'],
]);

interface Created {
  sessionId: string;
  capabilities?: { browserName?: string; browserVersion?: string };
}

/** Starts a browser through the WebDriver server at `server`. */
export async function startSession(
  server: string,
  capabilities: object,
  signal?: AbortSignal,
): Promise<WebDriverSession> {
  const body = { capabilities: { alwaysMatch: { ...REQUIRED, ...capabilities }, firstMatch: [{}] } };
  const { sessionId, capabilities: given } = await send<Created>('POST', `${server}/session`, body, signal);
  const session = new WebDriverSession(`${server}/session/${encodeURIComponent(sessionId)}`);
  const kind = KINDS.get(given?.browserName?.toLowerCase());
  session.version = kind && { kind, number: given?.browserVersion ?? '' };
  return session;
}

/** A browser over classic WebDriver. It has one set of cookies, and so serves one session. */
export class WebDriverBrowser implements BrowserDriver {
  readonly events: WebDriverSession['events'];
  readonly #session: WebDriverSession;
  readonly #platform: Platform;
  readonly #release: () => Promise<void>;

  /** `release` ends the session and whatever was started for it. */
  constructor(session: WebDriverSession, platform: Platform, release: () => Promise<void>) {
    this.events = session.events;
    this.#session = session;
    this.#platform = platform;
    this.#release = release;
  }

  get version(): BrowserVersion | undefined {
    return this.#session.version;
  }

  get connected(): boolean {
    return this.#session.connected;
  }

  newContext(options: ContextOptions): Promise<ContextDriver> {
    const session = this.#session;
    return session.exclusively(async () => {
      const first = await session.send<string>('GET', '/window');
      const others = (await session.send<string[]>('GET', '/window/handles')).filter((handle) => handle !== first);
      return new WebDriverContext(session, this.#platform, options, first, others);
    });
  }

  close(): Promise<void> {
    return this.#release();
  }
}

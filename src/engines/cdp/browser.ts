import type { Protocol } from 'devtools-protocol';
import { Emitter } from '../../base/emitter.ts';
import { ignore } from '../../base/errors.ts';
import type { BrowserDriver, ContextOptions } from '../driver.ts';
import { Connection } from './connection.ts';
import { CdpContext } from './context.ts';
import type { Transport } from './transport.ts';

export class CdpBrowser implements BrowserDriver {
  readonly events = new Emitter<{ disconnected: undefined }>();
  readonly #connection: Connection;
  readonly #contexts = new Map<string, CdpContext>();
  readonly #release: () => Promise<void>;

  /** `release` ends whatever provides the browser, and is called once the connection has closed. */
  constructor(transport: Transport, release: () => Promise<void>) {
    this.#connection = new Connection(transport);
    this.#release = release;
    const { root } = this.#connection;
    root.on('ended', () => this.events.emit('disconnected', undefined));
    root.on('Target.attachedToTarget', (event) => this.#adopt(event));
  }

  get connected(): boolean {
    return this.#connection.root.isLive;
  }

  /** Resolves once the browser answers. */
  async start(): Promise<void> {
    await this.#connection.root.send('Target.setAutoAttach', {
      autoAttach: true,
      waitForDebuggerOnStart: true,
      flatten: true,
      filter: [{ type: 'page' }],
    });
  }

  async newContext(options: ContextOptions): Promise<CdpContext> {
    const { root } = this.#connection;
    const { browserContextId } = await root.send('Target.createBrowserContext', { disposeOnDetach: true });
    const context = new CdpContext(root, browserContextId, options, () => this.#contexts.delete(browserContextId));
    this.#contexts.set(browserContextId, context);
    await context.start();
    return context;
  }

  async close(): Promise<void> {
    this.#connection.close();
    await this.#release();
  }

  #adopt({ sessionId, targetInfo }: Protocol.Target.AttachedToTargetEvent): void {
    // Whoever attached to it by hand, such as the hidden page that reaches storage, looks after it.
    if (targetInfo.type === 'other') return;
    const { root } = this.#connection;
    const session = this.#connection.adopt(sessionId, root);
    const context = this.#contexts.get(targetInfo.browserContextId ?? '');
    if (context) {
      context.adopt(session, targetInfo);
      return;
    }
    session
      .send('Runtime.runIfWaitingForDebugger')
      .then(() => root.send('Target.detachFromTarget', { sessionId }))
      .catch(ignore);
  }
}

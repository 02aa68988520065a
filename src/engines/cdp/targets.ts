// A page is several CDP targets: its own, one for each cross-site frame, and one for each worker.
//
// 1. Features register what every target needs with `setUpEach`.
// 2. `#setUp` runs those set-ups on a target, and turns on auto-attach there, so that its children start paused.
// 3. `#onAttached` sets up each new frame or worker in the same way, and then resumes it. No script runs unobserved.
// 4. A service worker is only announced, since other pages share it. Any other target is resumed and detached from.
import type { Protocol } from 'devtools-protocol';
import { Emitter } from '../../base/emitter.ts';
import { ignore } from '../../base/errors.ts';
import type { FrameInfo } from '../driver.ts';
import { type CdpSession, logUnlessGone } from './connection.ts';
import { FrameTree } from './frame-tree.ts';

export type TargetKind = 'page' | 'iframe' | 'worker';

/** Runs for each target before anything in it does. It must send its commands without awaiting one in between. */
export type TargetSetup = (session: CdpSession, kind: TargetKind) => unknown;

const infoOf = ({ id, parentId, url, urlFragment = '', unreachableUrl, loaderId }: Protocol.Page.Frame): FrameInfo => ({
  id,
  parentId,
  // The initial empty document reports an empty URL or a lone colon, depending on the build.
  url: unreachableUrl ?? (url.length > 1 ? url + urlFragment : 'about:blank'),
  documentId: loaderId,
});

/** Keeps a page's sessions and its frame tree current. */
export class PageTargets {
  readonly main: CdpSession;
  readonly tree: FrameTree<CdpSession>;
  /** Announces each service worker before it runs. */
  readonly events = new Emitter<{ serviceWorker: { session: CdpSession; targetId: string } }>();
  readonly #sessions = new Map<CdpSession, TargetKind>();
  readonly #setups = new Set<TargetSetup>();
  readonly #onChange: () => void;

  constructor(main: CdpSession, targetId: string, onChange: () => void) {
    this.main = main;
    this.tree = new FrameTree(main, targetId);
    this.#onChange = onChange;
  }

  /** Runs `setup` for every target of the page, now and until the result is disposed of. */
  async setUpEach(setup: TargetSetup): Promise<Disposable> {
    this.#setups.add(setup);
    await Promise.all(
      [...this.#sessions].map(async ([session, kind]) => {
        const done = Promise.resolve(setup(session, kind));
        await (session === this.main ? done : done.catch(logUnlessGone('setting up a frame or worker')));
      }),
    );
    return { [Symbol.dispose]: () => void this.#setups.delete(setup) };
  }

  /** Sends the page's own set-up. The caller resumes the target. */
  start(): Promise<unknown> {
    return this.#setUp(this.main, 'page');
  }

  #setUp(session: CdpSession, kind: TargetKind): Promise<unknown> {
    this.#sessions.set(session, kind);
    session.on('ended', () => this.#sessions.delete(session));
    session.on('Target.attachedToTarget', (event) => this.#onAttached(session, event));
    return Promise.all([
      kind !== 'worker' && this.#followFrames(session),
      ...[...this.#setups].map((setup) => setup(session, kind)),
      session.send('Runtime.enable'),
      session.send('Target.setAutoAttach', { autoAttach: true, waitForDebuggerOnStart: true, flatten: true }),
    ]);
  }

  #onAttached(parent: CdpSession, { sessionId, targetInfo }: Protocol.Target.AttachedToTargetEvent): void {
    const session = parent.connection.adopt(sessionId, parent);
    const { type, targetId, parentFrameId } = targetInfo;
    if (type === 'iframe') {
      this.tree.claim(session, targetId, this.tree.get(targetId)?.parentId ?? parentFrameId ?? this.tree.main.id);
      session.on('ended', () => {
        this.tree.sessionEnded(session, targetId);
        this.#onChange();
      });
    }
    const isFrameOrWorker = type === 'iframe' || type === 'worker';
    if (isFrameOrWorker) this.#setUp(session, type).catch(logUnlessGone('setting up a frame or worker'));
    if (type === 'service_worker') this.events.emit('serviceWorker', { session, targetId });
    const resumed = session.send('Runtime.runIfWaitingForDebugger').catch(logUnlessGone('resuming a frame or worker'));
    // A target that is detached from before it resumes stays frozen.
    if (!isFrameOrWorker && type !== 'service_worker')
      resumed.then(() => parent.send('Target.detachFromTarget', { sessionId })).catch(ignore);
  }

  async #followFrames(session: CdpSession): Promise<void> {
    const { tree } = this;
    const notifying =
      <Event>(update: (event: Event) => unknown) =>
      (event: Event) => {
        update(event);
        this.#onChange();
      };
    session.on(
      'Page.frameAttached',
      notifying(({ frameId, parentFrameId }) => tree.attached(session, frameId, parentFrameId)),
    );
    session.on(
      'Page.frameDetached',
      notifying(({ frameId, reason }) => tree.detached(session, frameId, reason)),
    );
    session.on(
      'Page.navigatedWithinDocument',
      notifying(({ frameId, url }) => tree.movedWithinDocument(session, frameId, url)),
    );
    session.on(
      'Page.frameNavigated',
      notifying(({ frame, type }) => {
        tree.committed(session, infoOf(frame));
        // A page from the back-forward cache does not announce its frames again.
        if (type === 'BackForwardCacheRestore')
          this.#readTree(session).catch(logUnlessGone("reading a restored page's frames"));
      }),
    );
    // The initial empty document of a frame is never committed, yet scripts can fill it.
    session.on('Page.lifecycleEvent', ({ frameId, loaderId }) => {
      const frame = tree.get(frameId);
      if (frame && !frame.documentId) tree.committed(session, { ...frame, documentId: loaderId });
    });
    await Promise.all([
      session.send('Page.enable'),
      this.#readTree(session),
      session.send('Page.setLifecycleEventsEnabled', { enabled: true }),
    ]);
  }

  async #readTree(session: CdpSession): Promise<void> {
    const add = ({ frame, childFrames = [] }: Protocol.Page.FrameTree, isRoot: boolean) => {
      if (!isRoot && frame.parentId) this.tree.attached(session, frame.id, frame.parentId);
      this.tree.committed(session, infoOf(frame));
      for (const child of childFrames) add(child, false);
    };
    add((await session.send('Page.getFrameTree')).frameTree, true);
    this.#onChange();
  }
}

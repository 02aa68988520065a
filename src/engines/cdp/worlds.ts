// Reins's in-page agent runs in an isolated world, which shares the page's DOM but none of its globals.
//
// 1. The first call for a document creates its world, and evaluates the agent there.
// 2. The world is cached by frame and document id. Each call is a function with the agent as `this`.
// 3. A call for a document that has been replaced fails with `document_gone`, and never reaches the new document.
// 4. A user's script runs in the main world instead, whose context ids are collected from events.
import { randomUUID } from 'node:crypto';
import type { Protocol } from 'devtools-protocol';
import { hasCode, ignore, ReinsError } from '../../base/errors.ts';
import type { ElementId } from '../../inpage/protocol.ts';
import type { FrameInfo } from '../driver.ts';
import { documentGone } from '../errors.ts';
import { type CdpSession, ProtocolError } from './connection.ts';
import type { PageTargets } from './targets.ts';

/** The name is random, so that another client of the same browser never shares the world. */
const WORLD_NAME = `reins-${randomUUID()}`;

// Results travel as one string, which the protocol's encoder handles faster than a tree, and at any depth.
const CALL =
  'async function (method, args) { return JSON.stringify([await this[method](...JSON.parse(args).map((value) => value ?? undefined))]) }';

/** The isolated world of one document. */
export interface World {
  session: CdpSession;
  contextId: number;
  agentId: string;
}

/** CDP has no codes for a context that has gone, only these words. */
const CONTEXT_GONE =
  /context|navigated or closed|Could not find object|No frame|Promise was collected|Not attached to an active page/i;

export function translateContextLoss(error: unknown): never {
  throw error instanceof ProtocolError && CONTEXT_GONE.test(error.message) ? documentGone(error) : error;
}

function resultOf({ result, exceptionDetails }: Protocol.Runtime.EvaluateResponse): Protocol.Runtime.RemoteObject {
  if (!exceptionDetails) return result;
  const [reason = ''] = (exceptionDetails.exception?.description ?? exceptionDetails.text).split('\n');
  if (reason.startsWith('ElementGone')) throw new ReinsError('stale_ref', 'The element has left the page.');
  throw new ReinsError('failed', reason);
}

export class Worlds {
  readonly #targets: PageTargets;
  readonly #agentSource: string;
  readonly #isolated = new Map<string, { documentId: string; world: Promise<World> }>();
  readonly #mainContexts = new WeakMap<CdpSession, Map<string, number>>();

  constructor(targets: PageTargets, agentSource: string) {
    this.#targets = targets;
    this.#agentSource = agentSource;
    void targets.setUpEach((session) => {
      const contexts = new Map<string, number>();
      this.#mainContexts.set(session, contexts);
      session.on('Runtime.executionContextCreated', ({ context }) => {
        const { isDefault, frameId } = (context.auxData ?? {}) as { isDefault?: boolean; frameId?: string };
        if (isDefault && frameId) contexts.set(frameId, context.id);
      });
      session.on('Page.frameDetached', ({ frameId }) => contexts.delete(frameId));
    });
  }

  #sessionOf(frame: FrameInfo): CdpSession {
    const { tree } = this.#targets;
    const session = tree.ownerOf(frame.id);
    if (!session || tree.get(frame.id)?.documentId !== frame.documentId) throw documentGone();
    return session;
  }

  async main(frame: FrameInfo): Promise<{ session: CdpSession; contextId: number | undefined }> {
    const session = this.#sessionOf(frame);
    if (!frame.parentId) return { session, contextId: undefined };
    await this.isolated(frame);
    const contextId = this.#mainContexts.get(session)?.get(frame.id);
    if (contextId === undefined) throw documentGone();
    return { session, contextId };
  }

  async isolated(frame: FrameInfo): Promise<World> {
    const session = this.#sessionOf(frame);
    const known = this.#isolated.get(frame.id);
    if (known?.documentId === frame.documentId) return known.world;
    for (const id of this.#isolated.keys()) if (!this.#targets.tree.get(id)) this.#isolated.delete(id);
    const world = this.#create(session, frame).catch(translateContextLoss);
    this.#isolated.set(frame.id, { documentId: frame.documentId, world });
    world.catch(() => this.#forget(frame));
    return world;
  }

  #forget(frame: FrameInfo): void {
    if (this.#isolated.get(frame.id)?.documentId === frame.documentId) this.#isolated.delete(frame.id);
  }

  async #create(session: CdpSession, frame: FrameInfo): Promise<World> {
    const { executionContextId: contextId } = await session.send('Page.createIsolatedWorld', {
      frameId: frame.id,
      // A world that frames shared would hand one frame's agent nodes with another's prototypes.
      worldName: `${WORLD_NAME}-${frame.id}`,
    });
    const expression = `globalThis[Symbol.for("agent")] ??= ${this.#agentSource}`;
    const { objectId } = resultOf(await session.send('Runtime.evaluate', { expression, contextId }));
    // The frame may have navigated in between, which would put the agent in the wrong document.
    this.#sessionOf(frame);
    return { session, contextId, agentId: objectId ?? '' };
  }

  /** Calls a function with the agent as `this`. */
  async run(
    frame: FrameInfo,
    request: Omit<Protocol.Runtime.CallFunctionOnRequest, 'objectId'>,
  ): Promise<Protocol.Runtime.RemoteObject> {
    const { session, agentId } = await this.isolated(frame);
    try {
      return resultOf(
        await session.send('Runtime.callFunctionOn', { ...request, objectId: agentId }).catch(translateContextLoss),
      );
    } catch (error) {
      if (hasCode(error, 'document_gone')) this.#forget(frame);
      throw error;
    }
  }

  async call(frame: FrameInfo, method: string, args: unknown[]): Promise<unknown> {
    const { value } = await this.run(frame, {
      functionDeclaration: CALL,
      arguments: [{ value: method }, { value: JSON.stringify(args) }],
      awaitPromise: true,
    });
    return (JSON.parse(value as string) as unknown[])[0];
  }

  /** Calls `use` with the protocol's handle on an element, and releases the handle afterwards. */
  async withElement<T>(
    frame: FrameInfo,
    element: ElementId,
    use: (session: CdpSession, objectId: string) => Promise<T>,
  ): Promise<T> {
    const { session } = await this.isolated(frame);
    const { objectId = '' } = await this.run(frame, {
      functionDeclaration: `function () { return this.node(${element}) }`,
    });
    try {
      return await use(session, objectId).catch(translateContextLoss);
    } finally {
      session.send('Runtime.releaseObject', { objectId }).catch(ignore);
    }
  }
}

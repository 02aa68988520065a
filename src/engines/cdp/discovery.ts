// Finds what no script can see: other worlds' event listeners, and closed shadow roots.
import { ignore } from '../../base/errors.ts';
import type { PageCapabilities } from '../capabilities.ts';
import type { FrameInfo } from '../driver.ts';
import { translateContextLoss, type World, type Worlds } from './worlds.ts';

const PRESS_EVENTS = new Set(['click', 'dblclick', 'mousedown', 'mouseup', 'pointerdown', 'pointerup']);
const BATCH = 1000;

interface SerializedNode {
  value?: { shadowRoot?: { value?: { backendNodeId?: number } } | null };
}

export function discovery(worlds: Worlds): PageCapabilities['discovery'] {
  const known = new WeakMap<World, { documentId: Promise<string>; revealed: Set<number> }>();

  async function reveal(frame: FrameInfo, { session, contextId }: World, nodeIds: number[]): Promise<void> {
    const objectGroup = `reveal-${Math.random()}`;
    for (let start = 0; start < nodeIds.length; start += BATCH) {
      const resolved = await Promise.all(
        nodeIds
          .slice(start, start + BATCH)
          .map((backendNodeId) =>
            session
              .send('DOM.resolveNode', { backendNodeId, executionContextId: contextId, objectGroup })
              .catch(ignore),
          ),
      );
      await worlds.run(frame, {
        functionDeclaration: 'function (...nodes) { this.reveal(...nodes) }',
        arguments: resolved.flatMap((node) => (node?.object.objectId ? [{ objectId: node.object.objectId }] : [])),
      });
    }
    if (nodeIds.length) session.send('Runtime.releaseObjectGroup', { objectGroup }).catch(ignore);
  }

  /** Asking for listeners through an isolated world's handle can crash the renderer. */
  async function mainWorldDocument(frame: FrameInfo): Promise<string> {
    const { session, contextId } = await worlds.main(frame);
    const { result } = await session
      .send('Runtime.evaluate', { expression: 'document', contextId })
      .catch(translateContextLoss);
    return result.objectId ?? '';
  }

  return {
    async revealListeners(frame) {
      const world = await worlds.isolated(frame);
      const state = known.get(world) ?? {
        documentId: mainWorldDocument(frame),
        revealed: new Set(),
      };
      known.set(world, state);
      const { listeners } = await world.session
        .send('DOMDebugger.getEventListeners', { objectId: await state.documentId, depth: -1, pierce: true })
        .catch(translateContextLoss);
      const types = new Map<number, Set<string>>();
      for (const { type, backendNodeId: node } of listeners) {
        if (node && PRESS_EVENTS.has(type) && !state.revealed.has(node))
          types.set(node, (types.get(node) ?? new Set<string>()).add(type));
      }
      // What listens for every kind of press is a framework's root, not a control.
      const fresh = [...types].flatMap(([node, { size }]) => (size < PRESS_EVENTS.size ? node : []));
      await reveal(frame, world, fresh);
      for (const nodeId of fresh) state.revealed.add(nodeId);
    },

    async revealClosedRoots(frame) {
      const world = await worlds.isolated(frame);
      const { deepSerializedValue, objectId = '' } = await worlds.run(frame, {
        functionDeclaration: 'function () { return this.suspects() }',
        serializationOptions: {
          serialization: 'deep',
          maxDepth: 2,
          additionalParameters: { maxNodeDepth: 0, includeShadowTree: 'all' },
        },
      });
      world.session.send('Runtime.releaseObject', { objectId }).catch(ignore);
      const hosts = (deepSerializedValue?.value ?? []) as SerializedNode[];
      const roots = hosts.flatMap((host) => host.value?.shadowRoot?.value?.backendNodeId ?? []);
      await reveal(frame, world, roots);
      return roots.length > 0;
    },
  };
}

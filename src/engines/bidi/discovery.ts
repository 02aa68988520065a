// Finds what the agent cannot see from its sandbox: the page's event listeners, and closed shadow roots.
import listeners from 'inpage:listeners';
import { randomUUID } from 'node:crypto';
import type { PageCapabilities } from '../capabilities.ts';
import type { Argument, Sandboxes } from './sandbox.ts';

const channel = JSON.stringify(randomUUID());

/** Records the page's event listeners. It sends a message on its channel when the page asks for a new tab. */
export const LISTENER_SCRIPT = {
  functionDeclaration: `(notify) => { ${listeners}; exports.install(${channel}, notify) }`,
  arguments: [{ type: 'channel' as const, value: { channel: 'popups' } }],
};

export function discovery(sandboxes: Sandboxes): PageCapabilities['discovery'] {
  return {
    async revealListeners(frame) {
      await sandboxes.withAgent(
        frame,
        `${listeners}; for (const found of exports.collect(${channel})) this.reveal(found)`,
      );
    },

    async revealClosedRoots(frame) {
      const serializationOptions = { maxDomDepth: 0, includeShadowTree: 'all' } as const;
      const hosts = await sandboxes.withAgent(frame, 'return this.suspects()', [], { serializationOptions });
      const roots = ((hosts.type === 'array' && hosts.value) || []).flatMap((host): Argument[] => {
        const sharedId = host.type === 'node' && host.value?.shadowRoot?.sharedId;
        return sharedId ? [{ sharedId }] : [];
      });
      if (roots.length) await sandboxes.withAgent(frame, 'this.reveal(...arguments)', roots);
      return roots.length > 0;
    },
  };
}

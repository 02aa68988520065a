// Finds faults of a document's layout.
import type { NodeAgent } from '../protocol.ts';
import { findUnusable } from './layout/controls.ts';
import type { Fault } from './layout/fault.ts';
import { findOverflow } from './layout/overflow.ts';
import { readScene, type Scene } from './layout/scene.ts';
import { findClipped, findOverlaps } from './layout/text.ts';
import type { LayoutTool } from './protocol.ts';

const MOST_OF_A_KIND = 100;

/** A picture without a size of its own has no natural width either, so only decoding tells. */
async function findBrokenImages({ elements }: Scene): Promise<Fault[]> {
  const suspects = elements.flatMap(({ element, rect }) =>
    element instanceof HTMLImageElement &&
    element.complete &&
    !element.naturalWidth &&
    (element.getAttribute('src') || element.currentSrc) &&
    // A pixel that counts visitors shows nothing either way.
    !(rect.width === 1 && rect.height === 1)
      ? [element]
      : [],
  );
  const faults = suspects.map((element) =>
    element.decode().then(
      (): Fault[] => [],
      (): Fault[] => [{ kind: 'image', element, url: element.currentSrc || element.src }],
    ),
  );
  return (await Promise.all(faults)).flat();
}

export function create(agent: NodeAgent<Node>): LayoutTool {
  return {
    async inspect() {
      const scene = readScene();
      const { faults: unusable, unchecked } = findUnusable(scene);
      const lists = [
        findOverflow(scene),
        findClipped(scene),
        findOverlaps(scene),
        unusable,
        await findBrokenImages(scene),
      ];
      const distinct = lists.map((faults) => [...new Map(faults.map((fault) => [fault.element, fault])).values()]);
      return {
        findings: distinct
          .flatMap((faults) => faults.slice(0, MOST_OF_A_KIND))
          .map(({ element, other, sizes, ...rest }) => ({
            ...rest,
            element: agent.identify(element),
            other: other && agent.identify(other),
            sizes: sizes?.map(Math.round),
          })),
        omitted: distinct.reduce((sum, faults) => sum + Math.max(0, faults.length - MOST_OF_A_KIND), 0),
        unchecked,
        frames: scene.elements
          .filter(({ element, rect }) => element instanceof HTMLIFrameElement && Math.min(rect.width, rect.height) > 50)
          .map(({ element }) => agent.identify(element).id),
      };
    },
  };
}

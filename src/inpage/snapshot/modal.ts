// Finds the lines that a modal or a full-screen overlay keeps a person from using.
import { closest, contains, elementAtPoint, isVisible, rectOf, styleOf } from '../dom.ts';
import type { Line } from '../protocol.ts';
import { peek } from '../registry.ts';

const isFixed = (element: Element) => styleOf(element).position === 'fixed';

function fillsViewport(element: Element): boolean {
  const { width, height } = rectOf(element);
  return isFixed(element) && width >= 0.95 * innerWidth && height >= 0.95 * innerHeight;
}

function findOverlay(): Element | undefined {
  const corners = [
    [0.02, 0.02],
    [0.97, 0.97],
    [0.02, 0.97],
  ] as const;
  return corners.map(([x, y]) => closest(elementAtPoint(x * innerWidth, y * innerHeight), fillsViewport)).find(Boolean);
}

/** Whether the pointer would reach the element at the middle of its part of the viewport. */
function isReachable(element: Element): boolean {
  const { left, top, right, bottom } = element.getClientRects()[0] ?? rectOf(element);
  const middle = (from: number, to: number, limit: number) => (Math.max(from, 0) + Math.min(to, limit)) / 2;
  return contains(element, elementAtPoint(middle(left, right, innerWidth), middle(top, bottom, innerHeight)));
}

/** `modals` are the elements that say they are one. */
export function markCovered(lines: Line[], modals: Element[]): void {
  const modal = modals.findLast(isVisible);
  const front = modal ?? findOverlay();
  if (!front) return;

  // Menus, toasts and a backdrop's own dialog often sit beside it in the DOM, each in a layer of its own.
  const layers = new Map<Element, Element | undefined>();
  const layerOf = (element: Element): Element | undefined => {
    const known = closest(
      element,
      (candidate) => layers.has(candidate) || /fixed|absolute/.test(styleOf(candidate).position),
    );
    const layer = known && layers.has(known) ? layers.get(known) : known;
    layers.set(element, layer);
    return layer;
  };
  const outside = lines.flatMap((line) => {
    const element = peek(line.id);
    const isOutside = element && !contains(front, element) && (line.kind === 'text' || !contains(element, front));
    return isOutside
      ? [{ line, element, reachable: Boolean(line.inView) && !contains(element, front) && isReachable(element) }]
      : [];
  });
  const inView = outside.filter(({ line }) => line.inView);
  const reachable = inView.filter((entry) => entry.reachable);
  // A fixed background covers nothing, and neither does a "modal" without a backdrop.
  if (reachable.length === inView.length && (inView.length || !modal)) return;
  if (!modal && reachable.some(({ element }) => !layerOf(element))) return;
  const frontLayers = new Set(reachable.map(({ element }) => layerOf(element)).filter(Boolean));
  for (const entry of outside) {
    const isInFront =
      entry.reachable ||
      (frontLayers.size > 0 && frontLayers.has(layerOf(entry.element))) ||
      (entry.line.urgent && layerOf(entry.element));
    if (!isInFront) entry.line.covered = true;
  }
}

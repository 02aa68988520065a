// The DOM as it is rendered: through shadow roots and slots.
import { groupBy } from '../base/group-by.ts';
import { keptQueryByRoot } from './kept-query.ts';
import type { Box } from './protocol.ts';

/** Reads a property through its prototype, since a form's fields shadow the form's own properties. */
function getter<Target extends object, Key extends keyof Target>(
  prototype: Target,
  key: Key,
): (target: Target) => Target[Key] {
  const read = Object.getOwnPropertyDescriptor(prototype, key)?.get as (this: Target) => Target[Key];
  return (target) => read.call(target);
}

export const tagOf = getter(Element.prototype, 'localName');
const openRootOf = getter(Element.prototype, 'shadowRoot');
const slotOf = getter(Element.prototype, 'assignedSlot');
const firstChildOf = getter(Node.prototype, 'firstChild');
const nextOf = getter(Node.prototype, 'nextSibling');
const parentNodeOf = getter(Node.prototype, 'parentNode');
export const childElementsOf = getter(Element.prototype, 'children');

const { getAttribute, getBoundingClientRect, matches: matchesSelector } = Element.prototype;
export const matches = (element: Element, selector: string): boolean => matchesSelector.call(element, selector);
export const attr = (element: Element, name: string): string | null => getAttribute.call(element, name);
export const rectOf = (element: Element): DOMRect => getBoundingClientRect.call(element);

/** A computed style is live, and making one costs as much as several reads from it. */
export function keptStyles(pseudo?: string): (element: Element) => CSSStyleDeclaration {
  const styles = new WeakMap<Element, CSSStyleDeclaration>();
  return (element) => {
    let style = styles.get(element);
    if (!style) {
      style = getComputedStyle(element, pseudo);
      styles.set(element, style);
    }
    return style;
  };
}

export const styleOf = keptStyles();

/** Undefined for another origin's sheet, which cannot be read. */
export function rulesOf(sheet: CSSStyleSheet): CSSRuleList | undefined {
  try {
    return sheet.cssRules;
  } catch {
    return undefined;
  }
}

export const closedRoots = new WeakMap<Element, ShadowRoot>();

export function shadowRootOf(element: Element): ShadowRoot | undefined {
  return openRootOf(element) ?? closedRoots.get(element);
}

export function childrenOf(element: Element): Node[] {
  if (element instanceof HTMLSlotElement) {
    const assigned = element.assignedNodes();
    if (assigned.length) return assigned;
  }
  const children: Node[] = [];
  for (let child = firstChildOf(shadowRootOf(element) ?? element); child; child = nextOf(child)) children.push(child);
  return children;
}

export function parentOf(node: Node): Element | undefined {
  const parent = parentNodeOf(node);
  if (parent instanceof ShadowRoot) return parent.host;
  if (!(parent instanceof Element)) return undefined;
  const closed = closedRoots.get(parent);
  if (closed) return [...closed.querySelectorAll('slot')].find((slot) => slot.assignedNodes().includes(node)) ?? parent;
  return (node instanceof Element && slotOf(node)) || parent;
}

/** The element itself or the nearest ancestor that passes `test`. */
export function closest(element: Element | undefined, test: (candidate: Element) => unknown): Element | undefined {
  let current = element;
  while (current && !test(current)) current = parentOf(current);
  return current;
}

export function contains(outer: Element, inner: Element | undefined): boolean {
  return closest(inner, (element) => element === outer) !== undefined;
}

/** Every element below `root`, in document order, with each shadow tree after its host. */
export function descendantsOf(root: Document | Element | ShadowRoot, found: Element[] = []): Element[] {
  const own = root instanceof Element && shadowRootOf(root);
  if (own) descendantsOf(own, found);
  for (const element of root.querySelectorAll('*')) {
    found.push(element);
    const shadow = shadowRootOf(element);
    if (shadow) descendantsOf(shadow, found);
  }
  return found;
}

/** The elements that an attribute such as `aria-labelledby` names. */
export function referencedBy(element: Element, attribute: string): Element[] {
  const ids = attr(element, attribute)?.trim();
  if (!ids) return [];
  const root = element.getRootNode() as Document | ShadowRoot;
  return ids.split(/\s+/).flatMap((id) => root.getElementById?.(id) ?? []);
}

/** Lasts until the page can next run. An element's own `labels` searches the whole document for each element. */
const labelIndexes = new Map<Node, Map<string | null, Element[]>>();
const pointingLabels = keptQueryByRoot('label[for]');

function labelsPointingAt(element: Element): Element[] {
  const root = element.getRootNode() as ParentNode;
  let index = labelIndexes.get(root);
  if (!index) {
    index = groupBy(pointingLabels(root), (label) => attr(label, 'for'));
    labelIndexes.set(root, index);
    queueMicrotask(() => labelIndexes.delete(root));
  }
  return index.get(attr(element, 'id')) ?? [];
}

export function labelsOf(element: Element): HTMLLabelElement[] {
  // A custom element can be tied to a form too.
  if (!/^(input|select|textarea|button|meter|progress|output)$|-/.test(tagOf(element))) return [];
  const labels = new Set(attr(element, 'id') ? labelsPointingAt(element) : []);
  for (let around = element.closest('label'); around; around = around.parentElement?.closest('label') ?? null)
    labels.add(around);
  return [...labels]
    .filter((label): label is HTMLLabelElement => (label as HTMLLabelElement).control === element)
    .sort((a, b) => (a.compareDocumentPosition(b) & Node.DOCUMENT_POSITION_FOLLOWING ? -1 : 1));
}

export function imageOf(area: HTMLAreaElement): Element | undefined {
  const map = area.closest('map');
  const images = (area.getRootNode() as ParentNode).querySelectorAll<HTMLImageElement>('img[usemap]');
  return [...images].find(
    (image) => [`#${map?.name}`, `#${map?.id}`].includes(image.useMap) && image.checkVisibility(),
  );
}

function boxesOfArea(area: HTMLAreaElement): DOMRect[] {
  const image = imageOf(area);
  if (!image) return [];
  const whole = rectOf(image);
  const numbers = area.coords
    .split(/[\s,]+/)
    .filter(Boolean)
    .map(Number);
  if (numbers.length < 3) return [whole];
  const [x = 0, y = 0, radius = 0] = numbers;
  const corners = /^circ/i.test(area.shape) ? [x - radius, y - radius, x + radius, y + radius] : numbers;
  const [xs, ys] = [corners.filter((_, at) => at % 2 === 0), corners.filter((_, at) => at % 2)];
  const [left, top] = [Math.min(...xs), Math.min(...ys)];
  return [new DOMRect(whole.x + left, whole.y + top, Math.max(...xs) - left, Math.max(...ys) - top)];
}

/** The boxes in which an element is drawn: one for each line of an inline, and its children's if it has none itself. */
export function boxesOf(element: Element): DOMRect[] {
  if (element instanceof HTMLAreaElement) return boxesOfArea(element);
  const own = [...element.getClientRects()].filter(({ width, height }) => width > 0 && height > 0);
  if (own.length) return own;
  if (element instanceof SVGGeometryElement && styleOf(element).stroke !== 'none') {
    // A level or upright line has no area but that of its stroke.
    const { x, y, width, height } = rectOf(element);
    return width || height ? [new DOMRect(x - 1, y - 1, width + 2, height + 2)] : [];
  }
  const { display, overflow } = styleOf(element);
  if (display === 'none' || overflow !== 'visible') return [];
  return childrenOf(element).flatMap((child) => {
    if (child instanceof Element) return boxesOf(child);
    const range = new Range();
    range.selectNode(child);
    return [...range.getClientRects()].filter(({ width }) => width > 0);
  });
}

export function isVisible(element: Element): boolean {
  if (element instanceof HTMLAreaElement) return imageOf(element) !== undefined;
  const { display, visibility } = styleOf(element);
  if (visibility !== 'visible' || (display !== 'contents' && !element.checkVisibility())) return false;
  return boxesOf(element).length > 0;
}

export function elementAtPoint(x: number, y: number): Element | undefined {
  let found = document.elementFromPoint(x, y) ?? undefined;
  for (let root = found && shadowRootOf(found); root; root = found && shadowRootOf(found)) {
    // Over slotted text a root names its host, though the pointer is on the slot's parent.
    const [top, next] = root.elementsFromPoint(x, y);
    const inner = top === found && next?.getRootNode() === root ? next : top;
    if (!inner || inner === found || !contains(root.host, inner)) break;
    found = inner;
  }
  return found;
}

export function activeElement(): Element | undefined {
  let active = document.activeElement ?? undefined;
  for (let inner = active; inner; inner = shadowRootOf(inner)?.activeElement ?? undefined) active = inner;
  return active;
}

export function boxOf({ x, y, width, height }: DOMRect): Box {
  return { x, y, width, height };
}

export function squash(text: string): string {
  return text.replace(/\s+/g, ' ').trim();
}

/** Text as a person reads it, without soft hyphens, direction marks and other characters that are not drawn. */
export function asRead(text: string): string {
  return squash(text.replace(/[\u00ad\u061c\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]/g, ''));
}

/** Icon fonts draw with private-use characters, which say nothing as text. */
export function withoutGlyphs(text: string): string {
  return text.replace(/[\p{Co}\u200b\u00ad\ufeff]/gu, '');
}

export function isInline(display: string): boolean {
  return display.startsWith('inline') || display === 'contents' || display.startsWith('ruby') || display === 'math';
}

/** A frame that is out of sight gets no animation frames, so a timer stands in. */
export function nextFrame(): Promise<void> {
  return new Promise((resolve) => {
    requestAnimationFrame(() => resolve());
    setTimeout(resolve, 50);
  });
}

export const isFirefox = () => 'mozInnerScreenX' in window;

export const isPdf = () => document.contentType === 'application/pdf';

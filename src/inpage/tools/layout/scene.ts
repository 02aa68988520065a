// What a document draws, gathered in one walk for all the checks.
import { childrenOf, matches, rectOf, styleOf, tagOf } from '../../dom.ts';

export interface Area {
  left: number;
  top: number;
  right: number;
  bottom: number;
}

export interface Drawn {
  element: Element;
  style: CSSStyleDeclaration;
  rect: DOMRect;
  parent: Drawn | undefined;
  /** The ancestors that cut it off or scroll it, the nearest first. */
  clippers: Drawn[];
  /** The fixed or sticky element that it moves with. */
  layer: Drawn | undefined;
  isFixed: boolean;
  /** Turned or skewed, so that its rectangles are larger than what it draws. */
  isSlanted: boolean;
}

export interface DrawnText {
  node: Text;
  owner: Drawn;
  /** One for each line, no higher than its letters. */
  lines: Area[];
  clippers: Drawn[];
}

export interface Scene {
  elements: Drawn[];
  texts: DrawnText[];
  of: Map<Element, Drawn>;
}

/** What these hold is not laid out as the page's own boxes and text. */
const OPAQUE = /^(svg|math|select|textarea|canvas|video|audio|object|iframe|script|style|noscript)$/;
/** The share of a line's rectangle, above and below, that its letters seldom reach. */
const LEADING = 0.22;

export const widthOf = ({ left, right }: Area) => right - left;
export const heightOf = ({ top, bottom }: Area) => bottom - top;
export const isEmpty = (area: Area) => widthOf(area) <= 0 || heightOf(area) <= 0;
export const cuts = (overflow: string) => overflow === 'hidden' || overflow === 'clip';
export const isClear = (color: string) => /^transparent$|^rgba\(.*, 0\)$|\/ 0\)$/.test(color);

export const intersect = (a: Area, b: Area): Area => ({
  left: Math.max(a.left, b.left),
  top: Math.max(a.top, b.top),
  right: Math.min(a.right, b.right),
  bottom: Math.min(a.bottom, b.bottom),
});

export function* lineageOf(drawn: Drawn | undefined): Generator<Drawn> {
  for (let each = drawn; each; each = each.parent) yield each;
}

/** The part of the plane in which an element shows its content. */
export function windowOf({ element, rect, style }: Drawn): Area {
  const [x, y] = [style.overflowX !== 'visible', style.overflowY !== 'visible'];
  return {
    left: x ? rect.left + element.clientLeft : Number.NEGATIVE_INFINITY,
    right: x ? rect.right - Number.parseFloat(style.borderRightWidth) : Number.POSITIVE_INFINITY,
    top: y ? rect.top + element.clientTop : Number.NEGATIVE_INFINITY,
    bottom: y ? rect.bottom - Number.parseFloat(style.borderBottomWidth) : Number.POSITIVE_INFINITY,
  };
}

export const shownPartOf = (area: Area, clippers: Drawn[]) => clippers.map(windowOf).reduce(intersect, area);

/** The element whose `overflow` the viewport takes. */
export function viewportOwner(): Element {
  const { documentElement: root, body } = document;
  return styleOf(root).overflow === 'visible' && body ? body : root;
}

const holdsFixed = ({ transform, translate, filter, contain }: CSSStyleDeclaration) =>
  transform !== 'none' || translate !== 'none' || filter !== 'none' || /paint|layout|strict|content/.test(contain);

function isSlanted({ transform, rotate }: CSSStyleDeclaration): boolean {
  if (transform === 'none') return rotate !== 'none';
  const { a, b, c, d } = new DOMMatrix(transform);
  return Math.abs(b) + Math.abs(c) > 0.01 || a < 0 || d < 0;
}

/** The ways in which a page keeps text for screen readers alone. */
function isHiddenOnPurpose(style: CSSStyleDeclaration, rect: DOMRect): boolean {
  const isClippedAway = /^rect\([01]px,? [01]px/.test(style.clip) || /^inset\((50|100)%/.test(style.clipPath);
  return (
    isClippedAway ||
    (style.overflow !== 'visible' && style.display !== 'contents' && Math.min(rect.width, rect.height) <= 1)
  );
}

function linesOf(node: Text, range: Range): Area[] {
  range.setStart(node, node.data.search(/\S/));
  range.setEnd(node, node.data.trimEnd().length);
  return [...range.getClientRects()]
    .filter(({ width, height }) => width > 1 && height > 4)
    .map(({ left, right, top, bottom, height }) => ({
      left,
      right,
      top: top + LEADING * height,
      bottom: bottom - LEADING * height,
    }));
}

export function readScene(): Scene {
  const scene: Scene = { elements: [], texts: [], of: new Map() };
  const range = new Range();
  const ofViewport = [document.documentElement, viewportOwner()];
  const inside = new Map<Drawn | undefined, Drawn[]>();

  function visit(element: Element, parent: Drawn | undefined): void {
    const style = styleOf(element);
    const { display, position } = style;
    if (display === 'none' || style.opacity === '0' || (display !== 'contents' && !element.checkVisibility())) return;
    const rect = rectOf(element);
    if (!ofViewport.includes(element) && isHiddenOnPurpose(style, rect)) return;
    // A positioned element escapes from what lies between it and the box that it is placed in.
    let holder = parent;
    if (position === 'fixed' || position === 'absolute') {
      const holds = (outer: Drawn) =>
        holdsFixed(outer.style) || (position === 'absolute' && outer.style.position !== 'static');
      holder = matches(element, ':modal, [popover]') ? undefined : [...lineageOf(parent)].find(holds);
    }
    const drawn: Drawn = {
      element,
      style,
      rect,
      parent,
      clippers: inside.get(holder) ?? [],
      layer: parent?.layer,
      isFixed: holder?.isFixed ?? position === 'fixed',
      isSlanted: Boolean(parent?.isSlanted) || isSlanted(style),
    };
    if (position === 'fixed' || position === 'sticky') drawn.layer = drawn;
    const clips =
      style.overflow !== 'visible' && !/^(inline|contents|table-row.*)$/.test(display) && !ofViewport.includes(element);
    const clippers = clips ? [drawn, ...drawn.clippers] : drawn.clippers;
    inside.set(drawn, clippers);
    scene.of.set(element, drawn);
    const isShown = style.visibility === 'visible';
    if (isShown) scene.elements.push(drawn);
    const isFolded = style.contentVisibility === 'hidden';
    if (OPAQUE.test(tagOf(element)) || isFolded) return;
    const showsText = isShown && !isClear(style.color) && !matches(element, 'details:not([open])');
    for (const child of childrenOf(element)) {
      if (child instanceof Element) visit(child, drawn);
      else if (showsText && child instanceof Text && /[\p{L}\p{N}]/u.test(child.data))
        scene.texts.push({ node: child, owner: drawn, lines: linesOf(child, range), clippers });
    }
  }

  visit(document.documentElement, undefined);
  return scene;
}

import { attr, childElementsOf, isInline, rectOf, tagOf } from '../dom.ts';
import { isRestless } from '../motion.ts';
import { mayHave } from '../sheets.ts';

const ERROR_CLASS = /(^|[\s_-])(error|errors|invalid-feedback|alert|negative)($|[\s_-])/i;

export interface Area {
  left: number;
  top: number;
  right: number;
  bottom: number;
}

/** The clip inside a block that is far from the viewport, where nothing need be measured. */
const OUT_OF_SIGHT: Area = { left: 0, top: Infinity, right: 0, bottom: -Infinity };
/** A block with fewer children is not worth measuring for their sake. */
const MANY_CHILDREN = 3;

/** What an element hands down to its children during the walk. */
export interface Scope {
  depth: number;
  /** The block that holds the text here. */
  block: Element;
  /** The part of the viewport that is not cut off by a scroller. */
  clip: Area;
  /** The text here is already in a control's name. */
  named: boolean;
  /** Within a control, where a pointer cursor or a listener is no news. */
  inControl: boolean;
  pointer: boolean;
  /** Laid out, yet collapsed or faded away. */
  concealed: boolean;
  /** Put where no one can see it, as is done for screen readers. */
  unseen: boolean;
  struck: boolean;
  /** The children here are laid out side by side, so their texts may touch. */
  isFlex: boolean;
  /** What holds for an absolutely placed child, which a static ancestor's overflow does not cut off. */
  placed: Pick<Scope, 'clip' | 'concealed'>;
  scroller: Element | undefined;
  covered: boolean;
  urgent: boolean;
  restless: boolean;
}

/** One element, as the walk has read it. */
export interface Visit {
  element: Element;
  style: CSSStyleDeclaration;
  tag: string;
  display: string;
  isVisible: boolean;
  role: string;
  /** For the element's own line. */
  outer: Scope;
  /** For its children. */
  inner: Scope;
}

export const isOutOfSight = (clip: Area) => clip.top === OUT_OF_SIGHT.top;

export function overlaps(area: Area, clip: Area): boolean {
  return area.bottom > clip.top && area.top < clip.bottom && area.right >= clip.left && area.left < clip.right;
}

export function intersection(a: Area, b: Area): Area {
  return {
    left: Math.max(a.left, b.left),
    top: Math.max(a.top, b.top),
    right: Math.min(a.right, b.right),
    bottom: Math.min(a.bottom, b.bottom),
  };
}

export function viewportArea(): Area {
  return { left: 0, top: 0, right: innerWidth, bottom: innerHeight };
}

export function topScope(root: Element): Scope {
  const placed = { clip: viewportArea(), concealed: false };
  const flags = { named: false, inControl: false, pointer: false, covered: false, urgent: false, restless: false };
  return {
    depth: 0,
    block: root,
    ...placed,
    placed,
    scroller: undefined,
    unseen: false,
    struck: false,
    isFlex: false,
    ...flags,
  };
}

/** With a viewport to spare, for what margins and transforms move out of the block. */
function isFarAway(element: Element, clip: Area): boolean {
  const { top, height } = rectOf(element);
  if (top > clip.bottom + innerHeight) return true;
  const limit = clip.top - innerHeight;
  return top + height < limit && top + element.scrollHeight < limit;
}

export const isClippedAway = ({ clip, clipPath }: CSSStyleDeclaration) =>
  /^rect\(([01]px,? ?){4}\)$/.test(clip) || /^inset\((50|100)%\)$/.test(clipPath);

/** Cut down to a pixel, or moved to where the page cannot be scrolled. */
function isPutAway(element: Element, style: CSSStyleDeclaration, outer: Scope): boolean {
  const { left, right, bottom, width, height } = rectOf(element);
  if (width <= 1 && height <= 1 && style.overflowY !== 'visible') return true;
  if (isClippedAway(style)) return true;
  if (!width || !height) return false;
  // What is scrolled out of a pane is off the page too, but its own offsets are not negative.
  const isOffset = (side: string) => !outer.scroller || Number.parseFloat(side) < -500;
  const isBeforeStart = style.direction === 'rtl' ? left + scrollX >= innerWidth : right + scrollX <= 0;
  return (isBeforeStart && isOffset(style.left)) || (bottom + scrollY <= 0 && isOffset(style.top));
}

export function scopeWithin(element: Element, style: CSSStyleDeclaration, display: string, outer: Scope): Scope {
  const pointer = style.cursor === 'pointer';
  const restless = isRestless(element);
  const struck = outer.struck || (mayHave('lineThrough', element) && style.textDecorationLine.includes('line-through'));
  if (display === 'inline' && pointer === outer.pointer && restless === outer.restless && struck === outer.struck)
    return outer;
  const scope = { ...outer, pointer, restless, struck, isFlex: display.endsWith('flex') };
  scope.covered ||= attr(element, 'inert') !== null;
  if (!isInline(display)) scope.block = element;
  if (display === 'inline' || display === 'contents' || /^(body|html)$/.test(tagOf(element))) return scope;
  scope.urgent ||= ERROR_CLASS.test(attr(element, 'class') ?? '');

  const { position, overflowY } = style;
  if (position === 'absolute') Object.assign(scope, outer.placed);
  if (position === 'fixed') {
    scope.clip = viewportArea();
    scope.concealed &&= !element.checkVisibility({ opacityProperty: true });
  }
  if (position === 'absolute' || position === 'fixed') {
    scope.concealed ||= style.opacity === '0';
    scope.unseen ||= isPutAway(element, style, outer);
  }
  if (overflowY !== 'visible') {
    const rect = rectOf(element);
    scope.clip = intersection(scope.clip, rect);
    scope.concealed ||= rect.height === 0 || rect.width === 0;
    if (overflowY === 'auto' || overflowY === 'scroll') scope.scroller = element;
  }
  if (!isOutOfSight(scope.clip) && childElementsOf(element).length >= MANY_CHILDREN && isFarAway(element, scope.clip))
    scope.clip = OUT_OF_SIGHT;
  if (position !== 'static') scope.placed = { clip: scope.clip, concealed: scope.concealed };
  return scope;
}

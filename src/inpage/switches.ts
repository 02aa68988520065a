// A switch that has no role: a small track with a knob at one end.
import { attr, childElementsOf, closest, matches, parentOf, rectOf, styleOf } from './dom.ts';
import { PSEUDO_STYLES } from './generated.ts';

export const SWITCH_CLASS = /switch|toggle/i;
const ON_CLASS = /(^|\s|[_-]{2}|\b(is|switch|toggle)-)(on|active|checked|enabled)(\s|$)/i;
const REAL_CONTROL = 'input:not([type=hidden]), [aria-checked], [aria-pressed], [role=slider], [role=progressbar]';
const MOST_PARTS = 5;

const isPainted = ({ backgroundColor, backgroundImage }: CSSStyleDeclaration) =>
  !/^rgba\(.*, 0\)$|^transparent$/.test(backgroundColor) || backgroundImage !== 'none';

function isKnobSized(width: number, height: number, track: DOMRect): boolean {
  return height >= 0.5 * track.height && height <= 1.6 * track.height && width >= 0.8 * height && width <= 1.4 * height;
}

/** The x of the knob's middle. */
function knobOf(element: Element, track: DOMRect): number | undefined {
  const parts = [element, ...element.querySelectorAll('*')];
  for (const part of parts) {
    const { left, width, height } = rectOf(part);
    if (isKnobSized(width, height, track) && isPainted(styleOf(part))) return left + width / 2;
    // A pseudo-element has no box to ask for, so its place is worked out from its style.
    for (const style of Object.values(PSEUDO_STYLES).map((styleFor) => styleFor(part))) {
      const px = (length: string) => Number.parseFloat(length) || 0;
      if (style.content === 'none' || !isKnobSized(px(style.width), px(style.height), track) || !isPainted(style))
        continue;
      const slide = style.translate.includes('%') ? (px(style.translate) * px(style.width)) / 100 : px(style.translate);
      return (
        left + px(style.left) + px(style.marginLeft) + new DOMMatrix(style.transform).e + slide + px(style.width) / 2
      );
    }
  }
  return undefined;
}

/** What the page's own markup says. It comes before the knob, which may still be on its way. */
function statedBy(element: Element): boolean | undefined {
  const stated = ['data-state', 'data-checked', 'data-on', 'data-active', 'data-enabled']
    .map((name) => attr(element, name))
    .find((value) => value !== null && /^(true|false|on|off|checked|unchecked|1|0)$/.test(value));
  if (stated) return /^(true|on|checked|1)$/.test(stated);
  return /(^|\s)(is-)?(on|checked)(\s|$)/.test(attr(element, 'class') ?? '') || undefined;
}

/** Whether it is on, or null if the element is no such switch. The paint of a real checkbox is none. */
export function drawnSwitchState(element: Element): boolean | null {
  if (childElementsOf(element).length > MOST_PARTS) return null;
  const isCalledOne = SWITCH_CLASS.test(attr(element, 'class') ?? '');
  if ((element.textContent?.trim().length ?? 0) > (isCalledOne ? 6 : 0)) return null;
  const track = rectOf(element);
  const { width, height } = track;
  if (height < 10 || height > 48 || width < 1.4 * height || width > 3.2 * height) return null;
  const isRound = (part: Element | null) => part && Number.parseFloat(styleOf(part).borderTopLeftRadius) >= height / 4;
  if (!isCalledOne && !isRound(element) && !isRound(element.firstElementChild)) return null;
  const isPaint =
    element.querySelector(REAL_CONTROL) ||
    closest(element, (outer) => matches(outer, REAL_CONTROL) || (outer instanceof HTMLLabelElement && outer.control)) ||
    parentOf(element)?.querySelector(':scope > input[type=checkbox]');
  const knob = isPaint ? undefined : knobOf(element, track);
  if (knob === undefined) return null;
  const offset = (knob - (track.left + width / 2)) / width;
  const stated = statedBy(element);
  if (stated !== undefined) return stated;
  if (Math.abs(offset) < 0.08 && !isCalledOne) return null;
  const isMoving = element.getAnimations({ subtree: true }).length > 0;
  if (isMoving && ON_CLASS.test(attr(element, 'class') ?? '')) return true;
  return offset > 0 !== (styleOf(element).direction === 'rtl');
}

/** The state of the element, or of the only switch in a row that takes the click for it. */
export function switchStateWithin(element: Element): boolean | null {
  const own = drawnSwitchState(element);
  const parts = own === null ? element.querySelectorAll('*') : [];
  if (own !== null || parts.length > 2 * MOST_PARTS) return own;
  const found = [...parts].filter((part) => drawnSwitchState(part) !== null);
  const [first] = found;
  return first && found.every((part) => first.contains(part)) ? drawnSwitchState(first) : null;
}

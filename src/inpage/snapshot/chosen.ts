// Which of a run of tabs, buttons or items is the chosen one, where the page shows that without ARIA.
import { attr, childElementsOf, matches, parentOf, rectOf, styleOf, tagOf } from '../dom.ts';

/** A whole class or its ending, so that `inactive`, `not-active` and `active:underline` are none. */
const CHOSEN_CLASS = /(?:^|\s)(?:[\w-]*[_-])?(?<!\b(?:not|non|no|un|in)[_-])(active|selected|current)(?=\s|$)/i;
const MOST_COMPARED = 12;

type State = 'current' | 'selected';

function markOf(element: Element): State | undefined {
  if (!element.hasAttributes()) return undefined;
  const word =
    CHOSEN_CLASS.exec(attr(element, 'class') ?? '')?.[1] ??
    /^(active|selected|current)$/.exec(attr(element, 'data-state') ?? '')?.[0] ??
    ['active', 'selected'].find((name) => /^(true)?$/.test(attr(element, `data-${name}`) ?? 'false'));
  return word ? (word.toLowerCase() === 'selected' ? 'selected' : 'current') : undefined;
}

function underlineOf(element: Element): string {
  const { borderBottomWidth, borderBottomColor, borderTopWidth } = styleOf(element);
  const isDrawn = Number.parseFloat(borderBottomWidth) > Number.parseFloat(borderTopWidth);
  return isDrawn && !/^rgba\(.*, 0\)$/.test(borderBottomColor) ? borderBottomColor : '';
}

const fillOf = (element: Element) => `${styleOf(element).backgroundColor} ${styleOf(element).fontWeight}`;

function oddOneOut(items: Element[], keyOf: (item: Element) => string): Element | undefined {
  const keys = items.map(keyOf);
  const odd = items.filter((_, at) => keys.indexOf(keys[at] ?? '') === keys.lastIndexOf(keys[at] ?? ''));
  return new Set(keys).size === 2 && odd.length === 1 ? odd[0] : undefined;
}

/** The one that is underlined, or filled in a row of segments. A form's main button is filled too, but stands apart. */
function chosenByLook(parent: Element): Element | undefined {
  const items = [...childElementsOf(parent)];
  const [first] = items;
  if (!first || items.some((item) => tagOf(item) !== tagOf(first))) return undefined;
  // The pointer restyles what it rests on, but leaves the markup alone.
  const markups = items.map((item) => `${attr(item, 'class')} ${attr(item, 'style')}`);
  if (new Set(markups).size !== 2 || items.some((item) => matches(item, ':disabled'))) return undefined;
  const rects = items.map(rectOf);
  if (rects.some(({ top, width }) => !width || Math.abs(top - (rects[0]?.top ?? 0)) > 4)) return undefined;
  const odd = oddOneOut(items, (item) => markups[items.indexOf(item)] ?? '');
  const resting = items.filter((item) => item === odd || items.length === 2 || !matches(item, ':hover'));
  const [underlined, ...more] = resting.filter(underlineOf);
  if (underlined && !more.length && (!odd || odd === underlined)) return underlined;
  const other = resting.find((item) => item !== odd);
  if (!odd || !other) return undefined;
  const touch = rects.every((rect, at) => rect.left - (rects[at - 1]?.right ?? rect.left) <= 2);
  const isBare = /^rgba\(.*, 0\)/.test(fillOf(other)) && !Number.parseFloat(styleOf(other).borderTopWidth);
  const areSegments = touch || (isBare && !/^(button|a)$/.test(tagOf(odd)));
  return underlineOf(odd) !== underlineOf(other) || (areSegments && fillOf(odd) !== fillOf(other)) ? odd : undefined;
}

export class Choices {
  readonly #byLook = new Map<Element, Element | undefined>();

  stateOf(element: Element): State | undefined {
    const wrapper = element.parentElement ?? parentOf(element);
    const isWrapped = wrapper && tagOf(wrapper) === 'li' && wrapper.firstElementChild === element;
    // Most links are in prose or in a plain list, and there can be thousands of them.
    const isPlainLink =
      tagOf(element) === 'a' &&
      (isWrapped ? !wrapper.hasAttributes() : wrapper && /^(li|p|dt|dd|span|em)$/.test(tagOf(wrapper)));
    if (isPlainLink && !CHOSEN_CLASS.test(attr(element, 'class') ?? '')) return undefined;
    const item = isWrapped ? wrapper : element;
    const parent = isWrapped ? parentOf(item) : wrapper;
    if (!parent) return undefined;
    const mark = markOf(element) ?? (isWrapped ? markOf(item) : undefined);
    const siblings = childElementsOf(parent);
    if (mark) {
      // A mark that all have, or that one has alone, says something else, such as that an account is active.
      const lacksIt = (other: Element) =>
        tagOf(other) === tagOf(item) && !markOf(other) && !(isWrapped && markOf(other.firstElementChild ?? other));
      return Array.prototype.some.call(siblings, lacksIt) ? mark : undefined;
    }
    if (!this.#byLook.has(parent))
      this.#byLook.set(
        parent,
        siblings.length > 1 && siblings.length <= MOST_COMPARED ? chosenByLook(parent) : undefined,
      );
    return this.#byLook.get(parent) === item ? 'current' : undefined;
  }
}

// What stands around a list and tells of more rows than it shows. It goes by place, numbers and addresses, so it holds
// in any language.
import { busyMarks } from '../busy.ts';
import { isPutAway } from '../controls/widget.ts';
import { attr, closest, contains, descendantsOf, isVisible, matches, rectOf, squash, styleOf } from '../dom.ts';
import type { Surroundings } from '../protocol.ts';
import { summarise } from '../registry.ts';
import { isTable, roleOf } from '../roles.ts';
import { iconWord } from '../snapshot/icons.ts';
import { isInsideDisabled } from '../states.ts';
import { CONTROLS } from './cells.ts';
import type { List } from './list.ts';

const NEAR_PX = 160;
const MOST_ELEMENTS = 400;
const LONGEST_CAPTION = 100;
const CHOOSERS = 'select, label, input:not([type=button], [type=submit]), [aria-haspopup], [role=combobox]';
const WHOLE_NUMBER = /\d{1,3}(?:[,.\u00a0\u202f'’]\d{3})+|\d+/g;

export function isUsable(control: Element): boolean {
  const { pointerEvents, cursor } = styleOf(control);
  const isDeadLink = matches(control, 'a:not([href], [role], [tabindex], [onclick])') && cursor !== 'pointer';
  return !isInsideDisabled(control) && pointerEvents !== 'none' && cursor !== 'not-allowed' && !isDeadLink;
}

/** A pager may have a heading of its own, mostly for screen readers. */
function startsAnotherPart(element: Element): boolean {
  const role = roleOf(element);
  if (role === 'heading') return !isPutAway(element) && !element.closest('nav, [role=navigation]');
  return isTable(element) || role === 'contentinfo' || role === 'banner';
}

/** The elements just before or just after the list, up to whatever starts another part of the page. */
function besideList(box: Element, side: 'previousElementSibling' | 'nextElementSibling'): Element[] {
  const found: Element[] = [];
  const { top, bottom } = rectOf(box);
  const isAfter = side === 'nextElementSibling';
  for (let outer: Element | undefined = box; outer && outer !== document.body; outer = outerOf(outer)) {
    for (let sibling = outer[side]; sibling; sibling = sibling[side]) {
      const rect = rectOf(sibling);
      const gap = isAfter ? rect.top - bottom : top - rect.bottom;
      // A sidebar is neither before nor after.
      if (rect.height && (isAfter ? rect.top < top : rect.bottom > bottom)) continue;
      if (gap > NEAR_PX) return found;
      const inside = [sibling, ...descendantsOf(sibling)].slice(0, MOST_ELEMENTS).filter(isVisible);
      const end = inside.findIndex(startsAnotherPart);
      if (end < 0 || isAfter) found.push(...inside.slice(0, end < 0 ? undefined : end));
      if (end >= 0 && (isAfter || !isTable(inside[end] as Element))) return found;
    }
  }
  return found;
}

const outerOf = (element: Element) => element.parentElement ?? (element.getRootNode() as ShadowRoot).host;

const isPressed = (element: Element) =>
  matches(element, CONTROLS) || (styleOf(element).cursor === 'pointer' && !element.querySelector(CONTROLS));

/** An address that differs from the page's own only in its query or its numbers. */
function leadsToSamePlace({ href }: HTMLAnchorElement): boolean {
  const url = URL.parse(href);
  if (!url || url.protocol === 'javascript:') return true;
  const stem = (path: string) => path.replace(/(\/\p{L}+)?[/_-]\d+(\.\w+)?\/?$/u, '').replace(/\/(index\.\w+)?$/, '');
  return url.origin === location.origin && stem(url.pathname) === stem(location.pathname);
}

/** A row of page numbers: the one that the list is on, and the control for the one after. */
function pagerIn(elements: Element[]): { page?: number; next?: Element; isPager: boolean } {
  const numbered = elements.flatMap((element) =>
    [...element.childNodes].flatMap((node) => {
      const text = node instanceof Text ? node.data.trim() : '';
      return /^\d{1,6}$/.test(text) ? { element, number: Number(text), isOwn: element.children.length < 2 } : [];
    }),
  );
  const controlOf = ({ element, isOwn }: (typeof numbered)[number]) =>
    isOwn ? closest(element, isPressed) : undefined;
  const run = numbered.filter(({ number }) => numbered.some((other) => Math.abs(other.number - number) === 1));
  if (!run.some(controlOf)) return { isPager: false };
  const only = (test: (each: (typeof run)[number]) => unknown) => {
    const numbers = new Set(run.filter(test).map(({ number }) => number));
    return numbers.size === 1 ? [...numbers][0] : undefined;
  };
  const lookOf = ({ element }: (typeof run)[number]) => `${styleOf(element).color} ${styleOf(element).fontWeight}`;
  const page =
    only(({ element }) => element.closest('[aria-current]:not([aria-current=false]), [aria-selected=true]')) ??
    only((each) => !isUsable(controlOf(each) ?? each.element) || !controlOf(each)) ??
    only((each) => run.every((other) => other.number === each.number || lookOf(other) !== lookOf(each)));
  const next = run.find(({ number }) => number === (page ?? 1) + 1);
  return { page, next: next && controlOf(next), isPager: true };
}

/** The whole numbers in each short text. */
function captionsIn(elements: Element[]): number[][] {
  return elements.flatMap((element) => {
    const hasOwnWords = [...element.childNodes].some((node) => node instanceof Text && node.data.trim());
    const text = hasOwnWords && element instanceof HTMLElement ? squash(element.innerText) : '';
    if (text.length > LONGEST_CAPTION || element.querySelector('select')) return [];
    const numbers = text.match(WHOLE_NUMBER)?.map((digits) => Number(digits.replace(/\D/g, '')));
    // A bare number is a page's or a badge's.
    return numbers && /\D/.test(text) ? [numbers] : [];
  });
}

function mayLoadMore(control: Element, { source }: List): boolean {
  const text = squash(control.textContent ?? '');
  const isOutermost = !closest(control.parentElement ?? undefined, isPressed);
  if (!isOutermost || !isPressed(control) || !isUsable(control) || /^\d+$/.test(text)) return false;
  // A scroll bar that the page draws shows neither words nor an icon.
  if (!matches(control, CONTROLS)) return !control.closest(CHOOSERS) && Boolean(text || iconWord(control));
  if (control instanceof HTMLAnchorElement) return leadsToSamePlace(control) && control.hash.length < 3;
  const sendsList = matches(control, ':default') && control.closest('form')?.contains(source);
  return !sendsList && !control.closest(CHOOSERS);
}

export function surroundingsOf(list: List, box: Element): Surroundings {
  const inBars = [...list.bars, ...list.footers.map(({ element }) => element)].flatMap((bar) => descendantsOf(bar));
  const lastRow = list.rows.at(-1)?.element;
  // A list of cards may end in its own "load more", and so may a pane.
  const inList = lastRow && !isTable(list.source) ? besideList(lastRow, 'nextElementSibling') : [];
  const inPane = contains(box, list.source) ? besideList(list.source, 'nextElementSibling') : [];
  const after = [
    ...new Set([...inBars.filter(isVisible), ...inList, ...inPane, ...besideList(box, 'nextElementSibling')]),
  ];
  const before = besideList(box, 'previousElementSibling');
  const pager = [after, before].map(pagerIn).find(({ isPager }) => isPager);
  const related = (rel: string) =>
    [...document.querySelectorAll<HTMLAnchorElement>(`a[href][rel~=${rel}]`)].find(
      (link) => isVisible(link) && isUsable(link) && leadsToSamePlace(link),
    );
  const next = related('next') ?? pager?.next;
  const others = pager?.page ? [] : after.filter((element) => mayLoadMore(element, list));
  const [nextPage, follower] = [next, others.at(-1)].map((element) => element && summarise(element));
  return {
    page: pager?.page ?? (related('prev') && 2),
    nextPage,
    nextNumber: pager?.next && summarise(pager.next),
    follower,
    captions: captionsIn([...after, ...before]),
    isBusy: busyMarks().some(
      (mark) =>
        contains(box, mark) || after.includes(mark) || (attr(mark, 'aria-busy') === 'true' && contains(mark, box)),
    ),
  };
}

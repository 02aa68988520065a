import { attr } from '../dom.ts';

/** For a grid or list that holds only some of its rows: which ones, out of how many. */
export function virtualExtent(element: Element, role: string): string | undefined {
  const isGrid = /^(grid|treegrid|table)$/.test(role);
  if (!isGrid && !/^(listbox|list|feed)$/.test(role)) return undefined;
  const placeAttribute = isGrid ? 'aria-rowindex' : 'aria-posinset';
  if (isGrid && !attr(element, 'aria-rowcount')) return undefined;
  const items = [...element.querySelectorAll(`[${placeAttribute}]`)];
  const isHeader = (row: Element) => isGrid && row.querySelector('[role=columnheader], th:not([scope=row])') !== null;
  const placesOf = (rows: Element[]) =>
    [...new Set(rows.map((row) => Number(attr(row, placeAttribute))))].sort((a, b) => a - b);
  const headers = placesOf(items.filter(isHeader)).length;
  const places = placesOf(items.filter((row) => !isHeader(row))).map((place) => place - headers);
  const stated = Number(isGrid ? attr(element, 'aria-rowcount') : items[0] && attr(items[0], 'aria-setsize'));
  if (!places.length || (stated >= 0 && places.length >= stated - headers)) return undefined;
  return `${isGrid ? 'rows' : 'items'} ${places[0]}–${places.at(-1)} of ${stated < 0 ? 'more' : stated - headers}`;
}

/** For a pane with much more than it shows. */
export function scrollExtent(element: Element): string | undefined {
  const { scrollTop, scrollHeight, clientHeight } = element;
  if (clientHeight < 40 || scrollHeight < 1.5 * clientHeight) return undefined;
  return `${Math.round(scrollTop)}–${Math.round(scrollTop + clientHeight)} of ${scrollHeight} px`;
}

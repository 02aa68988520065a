import { attr, childElementsOf, parentOf, styleOf, tagOf } from '../dom.ts';
import { PSEUDO_STYLES } from '../generated.ts';

const NUMERALS = Object.entries({
  m: 1000,
  cm: 900,
  d: 500,
  cd: 400,
  c: 100,
  xc: 90,
  l: 50,
  xl: 40,
  x: 10,
  ix: 9,
  v: 5,
  iv: 4,
  i: 1,
});

function roman(number: number): string {
  const numeral = NUMERALS.find(([, worth]) => worth <= number);
  return numeral ? numeral[0] + roman(number - numeral[1]) : '';
}

const letters = (number: number): string =>
  number < 1 ? '' : letters(Math.floor((number - 1) / 26)) + String.fromCharCode(97 + ((number - 1) % 26));

function spell(number: number, type: string): string {
  const text =
    (/roman/.test(type) && number < 4000 && roman(number)) ||
    (/alpha|latin/.test(type) && letters(number)) ||
    String(number);
  return type.startsWith('upper') ? text.toUpperCase() : text;
}

function numbersOf(list: HTMLOListElement): Map<Element, number> {
  const items = [...childElementsOf(list)].filter((item) => tagOf(item) === 'li' && styleOf(item).display !== 'none');
  const step = list.reversed ? -1 : 1;
  let number = (list.reversed && attr(list, 'start') === null ? items.length : list.start) - step;
  return new Map(
    items.map((item) => {
      number = attr(item, 'value') === null ? number + step : (item as HTMLLIElement).value;
      return [item, number];
    }),
  );
}

/** The markers of ordered lists, which are in no node. */
export class ListNumbers {
  readonly #lists = new Map<Element, Map<Element, number>>();

  markerOf(item: Element, style: CSSStyleDeclaration): string | undefined {
    const list = parentOf(item);
    if (!(list instanceof HTMLOListElement)) return undefined;
    const numbers = this.#lists.get(list) ?? numbersOf(list);
    this.#lists.set(list, numbers);
    const number = numbers.get(item);
    if (number === undefined) return undefined;
    const type = style.display.includes('list-item') ? style.listStyleType : 'none';
    if (!/^(none|disc|circle|square|disclosure|")/.test(type)) return `${spell(number, type)}.`;
    // A script cannot read a CSS counter, but one that the list starts and each item steps is the item's place.
    const [, counter, spelling = ''] =
      /^counter\(([\w-]+)(?:, ([\w-]+))?\)/.exec(PSEUDO_STYLES['::before'](item).content) ?? [];
    const counts = counter && styleOf(list).counterReset === `${counter} 0` && list.start === 1 && !list.reversed;
    return counts ? spell(number, spelling) : undefined;
  }
}

// Whether a control holds a value. Whole values are compared: 1 is not 100 cut short, and 15 is not 1.5.
import { datesIn, showsDate } from './dates.ts';

export const essenceOf = (text: string) => text.replace(/[^\p{L}\p{N}]+/gu, '').toLowerCase();

/** With a point or with a comma before the fraction. */
function numbersIn(text: string): number[] {
  const [, before = '', digits] = /^([^\d]*?)(\d[\d.,'\s]*|[.,]\d+)\D*$/.exec(text) ?? [];
  if (!digits) return [];
  const sign = /[-−]/.test(before) ? -1 : 1;
  const bare = digits.replace(/['\s]/g, '');
  const isGrouped = (separator: string) => !new RegExp(`\\${separator}(?!\\d{3}(?!\\d))`).test(bare);
  return [
    ...(isGrouped(',') ? [bare.replaceAll(',', '')] : []),
    ...(isGrouped('.') ? [bare.replaceAll('.', '').replace(',', '.')] : []),
  ].map((number) => sign * Number(number));
}

function isFormatted(held: string, text: string): boolean {
  const [date, ...more] = datesIn(text);
  if (date && !more.length && !/:/.test(text)) return showsDate(held, date);
  if (/^-?(0|[1-9]\d*)?(\.\d+)?$/.test(text) && text) {
    if (numbersIn(held).includes(Number(text))) return true;
    // Separators may be added to digits, as to a card's, unless they make another number of them.
    if (/[-.]/.test(text) || /^\D*\d+[.,]\d{1,2}\D*$|^\s*[-−]/.test(held)) return false;
  }
  // A mark among letters is part of the value, as in an address.
  const marksOf = (value: string) => value.replace(/[\p{L}\p{N}\s_-]+/gu, '');
  const hasLostMarks = /\p{L}/u.test(text) && marksOf(held).length < marksOf(text).length;
  return essenceOf(held) === essenceOf(text) && !hasLostMarks && (essenceOf(text) !== '' || !text);
}

/** `extended` has the text with more around it, such as a country's code. */
export function compareText(held: string, given: string): 'exact' | 'formatted' | 'extended' | 'other' {
  const text = given.replaceAll('\r\n', '\n');
  if (held === text) return 'exact';
  if (isFormatted(held, text.trim())) return 'formatted';
  const [whole, part] = [essenceOf(held), essenceOf(text)].sort((a, b) => b.length - a.length) as [string, string];
  const isPhone = /^\d{7,}$/.test(part) && whole.endsWith(part.replace(/^0/, '')) && whole.length - part.length <= 3;
  const hasAffix =
    part.length > 3 && whole === essenceOf(held) && whole !== part && whole.includes(part) && !/^\d+$/.test(whole);
  return isPhone || hasAffix ? 'extended' : 'other';
}

export const fold = (text: string) =>
  text
    .replace(/\p{Cf}/gu, '')
    .replace(/\s+/g, ' ')
    .trim()
    .toLowerCase();

/** Whether `part` is one or more whole items of a list or a path, such as "Apple, Pear" or "Europe / France". */
export function hasItem(text: string, part: string): boolean {
  const itemsOf = (words: string) =>
    `|${fold(words)
      .split(/\s*[,;:|]\s+|\s+[/>›|]\s+/)
      .join('|')}|`;
  return fold(part) !== '' && itemsOf(text).includes(itemsOf(part));
}

/** Whether `part` occurs in the text as whole words. */
export function hasWords(text: string, part: string): boolean {
  const wordsOf = (words: string) =>
    ` ${
      fold(words)
        .match(/[\p{L}\p{N}+#]+/gu)
        ?.join(' ') ?? ''
    } `;
  return wordsOf(part).trim() !== '' && wordsOf(text).includes(wordsOf(part));
}

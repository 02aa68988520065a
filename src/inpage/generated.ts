// Text that CSS writes before or after an element.
import { keptStyles } from './dom.ts';
import { ICON_FONT, mayHave } from './sheets.ts';

export const PSEUDO_STYLES = { '::before': keptStyles('::before'), '::after': keptStyles('::after') };

/** `spoken` takes the alternative text where one is given. */
export function generatedText(element: Element, pseudo: '::before' | '::after', spoken = false): string {
  if (!mayHave('generatedText', element)) return '';
  const style = PSEUDO_STYLES[pseudo](element);
  const { content } = style;
  if (!content.includes('"') || content === '""' || style.display === 'none' || style.visibility !== 'visible')
    return '';
  const parts = content.match(/[\w-]+\((?:"(?:[^"\\]|\\.)*"|[^)])*\)|"(?:[^"\\]|\\.)*"|\//gs) ?? ([] as string[]);
  const slash = parts.indexOf('/');
  const chosen = slash < 0 ? parts : spoken ? parts.slice(slash + 1) : parts.slice(0, slash);
  const text = chosen
    .filter((part) => part.startsWith('"'))
    .map((part) =>
      part
        .slice(1, -1)
        .replace(/\\([\da-f]{1,6}) ?|\\(.)/gis, (_, hex?: string, plain = '') =>
          hex ? String.fromCodePoint(Number.parseInt(hex, 16)) : plain,
        ),
    )
    .join('');
  if (ICON_FONT.test(style.fontFamily.split(',', 1)[0] ?? '') && /^\w{2,}$/.test(text)) return '';
  return style.display === 'inline' ? text : ` ${text} `;
}

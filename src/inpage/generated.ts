// Text that CSS writes before or after an element. Asking each element is the dearest part of a walk, so the
// style sheets are asked first which elements could have any.
import { keptStyles, rulesOf, withoutGlyphs } from './dom.ts';

const PSEUDO = /::?(before|after)\b/gi;
const ANYTHING = '*';
const STYLES = { '::before': keptStyles('::before'), '::after': keptStyles('::after') };

const sheetSelectors = new WeakMap<CSSStyleSheet, { size: number; selectors: string[] }>();
/** Known only during a walk. */
let candidates: Set<Element> | undefined;
let elementsWalked = 0;

function collect(rules: CSSRuleList, selectors: string[], isNested: boolean): void {
  for (const rule of rules) {
    if (rule instanceof CSSImportRule && rule.styleSheet) selectors.push(...selectorsOf(rule.styleSheet));
    const isStyle = rule instanceof CSSStyleRule;
    const content = (rule as Partial<CSSStyleRule>).style?.content;
    if (content && !/^(none|normal|"\s*")$/.test(withoutGlyphs(content))) {
      // A selector that is relative to another rule, or ends in a bare pseudo-element, is not worth working out.
      const selector =
        isStyle && !isNested
          ? rule.selectorText.replace(/(^|[\s>+~,])(?=::?(before|after)\b)/gi, '$1*').replace(PSEUDO, '')
          : ANYTHING;
      selectors.push(selector);
    }
    const inner = (rule as Partial<CSSGroupingRule>).cssRules;
    if (inner?.length) collect(inner, selectors, isNested || isStyle || rule.constructor.name === 'CSSScopeRule');
  }
}

function selectorsOf(sheet: CSSStyleSheet): string[] {
  const size = rulesOf(sheet)?.length;
  if (size === undefined) return [ANYTHING];
  const known = sheetSelectors.get(sheet);
  if (known?.size === size && document.readyState === 'complete') return known.selectors;
  const selectors: string[] = [];
  collect(sheet.cssRules, selectors, false);
  sheetSelectors.set(sheet, { size, selectors });
  return selectors;
}

/** Reading a rule costs about as much as asking an element, so sheets are read once asking has cost as much. */
function findCandidates(): Set<Element> | undefined {
  const sheets = [...document.styleSheets, ...document.adoptedStyleSheets];
  const rules = sheets.reduce((sum, sheet) => sum + (rulesOf(sheet)?.length ?? Number.POSITIVE_INFINITY), 0);
  elementsWalked += document.getElementsByTagName('*').length;
  if (elementsWalked < rules) return undefined;
  const selectors = new Set(sheets.flatMap(selectorsOf));
  return selectors.has(ANYTHING) ? undefined : new Set(document.querySelectorAll(`:is(${[...selectors]})`));
}

/** Runs `work` knowing which of the document's elements can have generated text. */
export function knowingGeneratedText<T>(work: () => T): T {
  candidates = findCandidates();
  try {
    return work();
  } finally {
    candidates = undefined;
  }
}

/** Shadow trees have sheets of their own, which also reach their hosts and what they slot. */
export function askEveryElement(): void {
  candidates = undefined;
}

/** `spoken` takes the alternative text where one is given. */
export function generatedText(element: Element, pseudo: '::before' | '::after', spoken = false): string {
  if (candidates && !candidates.has(element)) return '';
  const style = STYLES[pseudo](element);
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
  return style.display === 'inline' ? text : ` ${text} `;
}

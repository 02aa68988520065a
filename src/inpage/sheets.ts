// Asking each element for a rare style is the dearest part of a walk, so the style sheets are asked first which
// elements could have it.
import { matches, rulesOf, withoutGlyphs } from './dom.ts';

const PSEUDO = /::?(before|after)\b/gi;
const ANYTHING = '*';

export const ICON_FONT = /icon|symbols\b|awesome|glyph|ligature/i;

/** `always` matches what can have the style without a rule. */
const RARE_STYLES = {
  generatedText: {
    always: [],
    isSetBy: ({ content }: CSSStyleDeclaration) => content && !/^(none|normal|"\s*")$/.test(withoutGlyphs(content)),
  },
  lineThrough: {
    always: ['del', 's', 'strike', '[style*=line-through]'],
    isSetBy: ({ textDecorationLine, textDecoration }: CSSStyleDeclaration) =>
      /line-through|var\(/.test(textDecorationLine || textDecoration),
  },
  iconFont: {
    always: ['[style*=font]'],
    isSetBy: ({ fontFamily }: CSSStyleDeclaration) => ICON_FONT.test(fontFamily),
  },
};

type RareStyle = keyof typeof RARE_STYLES;
type Found = { style: RareStyle; selector: string }[];

const NAMES = Object.keys(RARE_STYLES) as RareStyle[];
const sheetSelectors = new WeakMap<CSSStyleSheet, { size: number; found: Found }>();
/** Known only during a walk. A style that is missing here may be on any element. */
let candidates: Partial<Record<RareStyle, Pick<Set<Element>, 'has'>>> = {};
let elementsWalked = 0;

function collect(rules: CSSRuleList, found: Found, isNested: boolean): void {
  for (const rule of rules) {
    if (rule instanceof CSSImportRule && rule.styleSheet) found.push(...selectorsOf(rule.styleSheet));
    const isStyle = rule instanceof CSSStyleRule;
    const declared = rule instanceof CSSFontFaceRule ? undefined : (rule as Partial<CSSStyleRule>).style;
    for (const style of NAMES) {
      if (!declared || !RARE_STYLES[style].isSetBy(declared)) continue;
      // A selector that is relative to another rule, or ends in a bare pseudo-element, is not worth working out.
      const selector =
        isStyle && !isNested
          ? rule.selectorText.replace(/(^|[\s>+~,])(?=::?(before|after)\b)/gi, '$1*').replace(PSEUDO, '')
          : ANYTHING;
      found.push({ style, selector });
    }
    const inner = (rule as Partial<CSSGroupingRule>).cssRules;
    if (inner?.length) collect(inner, found, isNested || isStyle || rule.constructor.name === 'CSSScopeRule');
  }
}

function selectorsOf(sheet: CSSStyleSheet): Found {
  const size = rulesOf(sheet)?.length;
  if (size === undefined) return NAMES.map((style) => ({ style, selector: ANYTHING }));
  const known = sheetSelectors.get(sheet);
  if (known?.size === size && document.readyState === 'complete') return known.found;
  const found: Found = [];
  collect(sheet.cssRules, found, false);
  sheetSelectors.set(sheet, { size, found });
  return found;
}

/** Reading a rule costs about as much as asking an element, so sheets are read once asking has cost as much. */
function findCandidates(isPartial: boolean): void {
  const sheets = [...document.styleSheets, ...document.adoptedStyleSheets];
  const rules = sheets.reduce((sum, sheet) => sum + (rulesOf(sheet)?.length ?? Number.POSITIVE_INFINITY), 0);
  if (elementsWalked < rules) elementsWalked += document.getElementsByTagName('*').length;
  if (elementsWalked < rules) return;
  const found = sheets.flatMap(selectorsOf);
  const known = NAMES.filter((name) => !found.some(({ style, selector }) => style === name && selector === ANYTHING));
  const selectors = new Set([
    ...known.flatMap((name) => RARE_STYLES[name].always),
    ...found.filter(({ style }) => known.includes(style)).map(({ selector }) => selector),
  ]);
  // One search of the document serves all the styles, since a candidate too many costs only a look.
  const selector = `:is(${[...selectors]})`;
  const elements = isPartial
    ? { has: (element: Element) => matches(element, selector) }
    : new Set(document.querySelectorAll(selector));
  for (const name of known) candidates[name] = elements;
}

/** Runs `work` knowing which of the document's elements can have each rare style. A partial walk meets few of them. */
export function knowingRareStyles<T>(isPartial: boolean, work: () => T): T {
  findCandidates(isPartial);
  try {
    return work();
  } finally {
    askEveryElement();
  }
}

/** Shadow trees have sheets of their own, which also reach their hosts and what they slot. */
export function askEveryElement(): void {
  candidates = {};
}

export const mayHave = (style: RareStyle, element: Element): boolean => candidates[style]?.has(element) ?? true;

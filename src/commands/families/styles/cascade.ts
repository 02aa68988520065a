// Which declaration gives a property its value. The browser lists an element's rules from the weakest to the strongest,
// and this adds what that order leaves out: importance, shorthands, logical properties and inheritance.
import type { Declaration, StyleRule } from '../../../engines/capabilities.ts';
import type { StyledElement } from '../../../inpage/tools/protocol.ts';

/** No interface tells which properties are inherited. */
const INHERITED = new RegExp(
  `^(-webkit-)?(${[
    '--.*|(accent-|caret-)?color|color-(scheme|interpolation.*|rendering)|(forced|print)-color-adjust|caret-.*',
    'font(-.*)?|line-(height|break)|(letter|word)-spacing|word-(break|wrap)|overflow-wrap|white-space.*|hyphen.*|tab-size',
    'text-(align.*|anchor|indent|justify|transform|shadow|rendering|orientation|combine-upright|size-adjust|wrap.*)',
    'text-(underline-.*|emphasis.*|fill-color|stroke.*|decoration-skip-ink|spacing.*|autospace|security)',
    'direction|writing-mode|visibility|cursor|pointer-events|quotes|orphans|widows|list-style.*|ruby-.*|math-.*',
    'border-(collapse|(horizontal-|vertical-)?spacing)|caption-side|empty-cells|image-(rendering|orientation)',
    'fill.*|stroke.*|marker.*|clip-rule|paint-order|shape-rendering|dominant-baseline',
    'scrollbar-color|tap-highlight-color|interactivity|interpolate-size|user-select',
  ].join('|')})$`,
);

export interface Level extends StyledElement {
  rules: StyleRule[];
}

export interface Claim {
  rule: StyleRule;
  declaration: Declaration;
  /** 0 for the element itself, 1 for its parent. */
  level: number;
}

export interface Verdict {
  /** Those that lead to the winner, such as `color: inherit`. */
  via: Claim[];
  winner: Claim | undefined;
  overridden: Claim[];
  invalid: Claim[];
  isAnimated: boolean;
}

/** `margin-inline-start` and `margin-left` compete for one value. */
export function physicalNameOf(name: string, { direction, writingMode }: Omit<StyledElement, 'tag' | 'animated'>) {
  if (name.startsWith('--')) return name;
  const isVertical = /^(vertical|sideways)/.test(writingMode);
  const inline = isVertical ? ['top', 'bottom'] : ['left', 'right'];
  if ((direction === 'rtl') !== (writingMode === 'sideways-lr')) inline.reverse();
  const block = isVertical ? (writingMode.endsWith('rl') ? ['right', 'left'] : ['left', 'right']) : ['top', 'bottom'];
  const side = (axis: string, end: string) => (axis === 'inline' ? inline : block)[end === 'start' ? 0 : 1] ?? '';
  const isAcross = (axis: string) => (axis === 'inline') !== isVertical;
  return name
    .replace(
      /^(min-|max-)?(inline|block)-size$/,
      (_, bound = '', axis) => bound + (isAcross(axis) ? 'width' : 'height'),
    )
    .replace(/^overflow-(inline|block)$/, (_, axis) => `overflow-${isAcross(axis) ? 'x' : 'y'}`)
    .replace(/^border-(start|end)-(start|end)-radius$/, (_, ofBlock, ofInline) => {
      const sides = [side('block', ofBlock), side('inline', ofInline)];
      return `border-${(isVertical ? sides.reverse() : sides).join('-')}-radius`;
    })
    .replace(/-(inline|block)-(start|end)/, (_, axis, end) => `-${side(axis, end)}`)
    .replace(/^inset-(top|right|bottom|left)$/, '$1');
}

function sets({ name, longhands }: Declaration, longhand: string, element: StyledElement): boolean {
  if (name === 'all') return !/^(--|direction$|unicode-bidi$)/.test(longhand);
  return [name, ...longhands].some((each) => physicalNameOf(each, element) === longhand);
}

/** The strongest first. Among important declarations, the browser's are strongest, and an earlier layer beats a later. */
function ranked(claims: Claim[]): Claim[] {
  const layers = [...new Set(claims.map(({ rule }) => rule.layer))];
  const strength = ({ rule, declaration }: Claim) => {
    if (!declaration.isImportant) return 0;
    if (rule.origin !== 'sheet') return layers.length + (rule.origin === 'browser' ? 3 : 2);
    return rule.layer === undefined ? 1 : 1 + layers.length - layers.indexOf(rule.layer);
  };
  return claims.toSorted((a, b) => strength(a) - strength(b)).reverse();
}

/** `levels` are the element and then its ancestors. */
export function judge(name: string, levels: Level[]): Verdict {
  const verdict: Verdict = { via: [], winner: undefined, overridden: [], invalid: [], isAnimated: false };
  for (const [level, element] of levels.entries()) {
    const longhand = physicalNameOf(name, element);
    const claims = element.rules.flatMap((rule) =>
      rule.declarations
        .filter((each) => sets(each, longhand, element))
        .map((declaration) => ({ rule, declaration, level })),
    );
    verdict.invalid.push(...claims.filter(({ declaration }) => !declaration.isValid));
    const [first, ...others] = ranked(claims.filter(({ declaration }) => declaration.isValid));
    // Of the browser's own rules, only the strongest says anything.
    const usual = [first, ...others].find((claim) => claim?.rule.origin === 'browser');
    verdict.overridden.push(...others.filter((claim) => claim.rule.origin !== 'browser' || claim === usual));
    verdict.isAnimated ||= element.animated.includes(longhand) && !first?.declaration.isImportant;
    const value = first?.declaration.value.toLowerCase() ?? 'unset';
    if (value !== 'inherit' && !(value === 'unset' && INHERITED.test(name))) return { ...verdict, winner: first };
    if (first) verdict.via.push(first);
  }
  return verdict;
}

// Why each property of an element has its value.
import { groupBy } from '../../../base/group-by.ts';
import { need } from '../../../engines/capabilities.ts';
import type { Handle } from '../../../page/page.ts';
import type { TabContext } from '../../../pipeline/command.ts';
import { type Claim, judge, type Level, type Verdict } from './cascade.ts';
import { styleFacts } from './facts.ts';
import { type Place, placesOf } from './places.ts';

const MOST_VARIABLES = 20;

export interface Cause extends Partial<Place> {
  /** A declaration that `inherits` leads on to one of an ancestor's. */
  status: 'wins' | 'inherits' | 'overridden' | 'invalid';
  declaration: string;
  origin: Claim['rule']['origin'];
  selector: string;
  /** Its layer, and its media and container queries. */
  conditions: string[];
  /** Where the declaration is an ancestor's. */
  ancestor?: string;
}

export interface Explanation {
  property: string;
  value: string;
  isAnimated: boolean;
  causes: Cause[];
}

const claimsOf = ({ via, winner, overridden, invalid }: Verdict) =>
  [
    ...via.map((claim) => ['inherits', claim]),
    ...(winner ? [['wins', winner]] : []),
    ...overridden.map((claim) => ['overridden', claim]),
    ...invalid.map((claim) => ['invalid', claim]),
  ] as [Cause['status'], Claim][];

/** What the page's own rules set on the element itself. */
function declaredOn({ rules }: Level): string[] {
  const declarations = rules.flatMap((rule) => (rule.origin === 'browser' ? [] : rule.declarations));
  return [...new Set(declarations.map(({ name }) => name))].filter((name) => !name.startsWith('--'));
}

export async function explain(context: TabContext, { doc, id }: Handle, asked: string[]): Promise<Explanation[]> {
  const { op, page, caller } = context;
  const rules = await page.ask(op, () => need(page.driver, 'styleRules')(doc.frame, id));
  const lineage = await styleFacts(context, doc, 'lineage', id);
  const levels = lineage.map((element, level) => ({ ...element, rules: rules[level] ?? [] }));
  const declarations = rules.flat().flatMap((rule) => rule.declarations);
  const ids = new Map(declarations.map((each, at) => [each, at]));
  // The browser does not take apart a shorthand that holds a variable.
  const whole = declarations.filter(
    ({ name, value, isValid }) => isValid && !name.startsWith('--') && value.includes('('),
  );
  const expanded = await styleFacts(
    context,
    doc,
    'properties',
    id,
    whole.map(({ name }) => name),
  );
  for (const [at, declaration] of whole.entries()) declaration.longhands = expanded[at]?.longhands ?? [];

  const verdicts = new Map<string, Verdict>();
  const names = asked.length ? asked : declaredOn(levels[0] as Level);
  for (const { name, longhands } of await styleFacts(context, doc, 'properties', id, names)) {
    // An invalid declaration is known only by the name that it was written with.
    const { invalid } = judge(name, levels.slice(0, 1));
    const parts = (longhands.length ? longhands : [name]).map((part) => ({ part, verdict: judge(part, levels) }));
    const alike = groupBy(parts, ({ verdict }) =>
      claimsOf(verdict)
        .map(([, claim]) => ids.get(claim.declaration))
        .join(),
    );
    if (alike.size === 1 && parts[0]) verdicts.set(name, { ...parts[0].verdict, invalid });
    else for (const { part, verdict } of parts) if (claimsOf(verdict).length) verdicts.set(part, verdict);
    if (alike.size > 1 && invalid.length) verdicts.set(name, { ...judge('', []), invalid });
  }
  // The loop also meets the variables that it adds.
  const most = verdicts.size + MOST_VARIABLES;
  for (const { winner } of verdicts.values())
    for (const [, variable = ''] of winner?.declaration.value.matchAll(/var\(\s*(--[^\s,)]+)/g) ?? [])
      if (!verdicts.has(variable) && verdicts.size < most) verdicts.set(variable, judge(variable, levels));

  const claims = [...verdicts.values()].flatMap(claimsOf).map(([, claim]) => claim);
  const places = await placesOf({ op, page, doc }, claims, caller.cwd);
  const causeOf = ([status, claim]: [Cause['status'], Claim]): Cause => {
    const { rule, declaration, level } = claim;
    return {
      status,
      declaration: `${declaration.name}: ${declaration.value}${declaration.isImportant ? ' !important' : ''}`,
      origin: rule.origin,
      selector: rule.selector,
      conditions: [...(rule.layer === undefined ? [] : [`@layer ${rule.layer}`.trim()]), ...rule.conditions],
      ancestor: level ? levels[level]?.tag : undefined,
      ...places.get(claim),
    };
  };
  const values = await styleFacts(context, doc, 'properties', id, [...verdicts.keys()]);
  return [...verdicts].map(([property, verdict], at) => ({
    property,
    value: values[at]?.value ?? '',
    isAnimated: verdict.isAnimated,
    causes: claimsOf(verdict).map(causeOf),
  }));
}

import { arg, COMMAS } from '../../../base/argument.ts';
import { ReinsError } from '../../../base/errors.ts';
import { kebabCase, nearest, oneLine, quote, shorten } from '../../../base/text.ts';
import type { Handle } from '../../../page/page.ts';
import { resolve } from '../../../page/targets.ts';
import { command, READS_TAB, type TabContext } from '../../../pipeline/command.ts';
import type { Cause, Explanation } from './explain.ts';
import { styleFacts } from './facts.ts';

const ORIGINS = { browser: "the browser's own", attribute: 'an HTML attribute', inline: 'the style attribute' };

async function valuesOf(context: TabContext, { doc, id }: Handle, names: string[]): Promise<Record<string, string>> {
  const properties = await styleFacts(context, doc, 'properties', id, names);
  const unknown = properties.find(({ longhands }) => !longhands.length);
  if (!unknown) return Object.fromEntries(properties.map(({ name, value }) => [name, value]));
  const [guess] = nearest(unknown.name, Object.keys(await context.page.call(context.op, doc, 'styles', id)));
  throw new ReinsError('usage', `This browser knows no CSS property ${quote(unknown.name)}.`, {
    hint: guess && `Did you mean ${guess}?`,
  });
}

function renderCause({ status, declaration, origin, selector, conditions, ancestor, ...where }: Cause) {
  const position = [where.file, where.line, where.column].filter(Boolean).join(':');
  const place = origin === 'sheet' ? position + (where.isCompiled ? ' as compiled' : '') : ORIGINS[origin];
  const rule = [...conditions, shorten(selector, 120), `{ ${shorten(declaration, 200)} }`].filter(Boolean).join(' ');
  return oneLine(`  ${status}${ancestor ? ` on <${ancestor}>` : ''}: ${rule}${place && ` (${shorten(place, 200)})`}`);
}

function renderExplanation({ property, value, isAnimated, causes }: Explanation): string[] {
  const isSet = causes.some(({ status }) => status === 'wins');
  return [
    oneLine(`${property}: ${shorten(value, 200)}`).trimEnd(),
    ...(isAnimated ? ['  an animation or a transition sets it now, over these rules'] : []),
    ...causes.map(renderCause),
    ...(isSet ? [] : ['  no rule sets it']),
  ];
}

export const getStyles = command({
  words: 'get styles',
  summary: "Print an element's computed styles, or the rules behind them",
  details: "With --why and no property, it explains those that the page's rules set on the element.",
  examples: ['get styles e3', 'get styles e3 color margin', 'get styles e3 color --why'],
  args: {
    selector: arg.selector(),
    properties: arg.text('Only these').many(COMMAS).optional().named('PROPERTY'),
  },
  flags: { why: arg.flag('Name the rule that wins, with its file and line, and those that lose') },
  ...READS_TAB,
  policy: ['get'],
  profiles: ['debug'],
  policyNames: ['styles'],
  async run({ selector, properties = [], why }, context) {
    const { op, page } = context;
    if (why && !page.driver.capabilities.styleRules)
      throw new ReinsError('unsupported', 'This browser cannot say which rules apply. Nothing was done.', {
        hint: 'Leave out --why, or use a session with --engine chrome.',
      });
    const target = await resolve(context, selector, 'read');
    const names = properties.map((name) => (name.startsWith('--') ? name : kebabCase(name)));
    const origin = page.url;
    if (!why && !names.length) return { styles: await page.call(op, target.doc, 'styles', target.id), origin };
    const styles = await valuesOf(context, target, names);
    if (!why) return { styles, origin };
    const explained = await (await import('./explain.ts')).explain(context, target, names);
    return {
      styles: Object.fromEntries(explained.map(({ property, value }) => [property, value])),
      origin,
      why: explained,
    };
  },
  render({ styles, why }) {
    if (why) return why.flatMap(renderExplanation).join('\n') || "None of the page's rules matches it.";
    return Object.entries(styles)
      .map(([name, value]) => `${name}: ${value}`)
      .join('\n');
  },
});

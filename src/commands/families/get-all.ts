import { arg } from '../../base/argument.ts';
import { ReinsError } from '../../base/errors.ts';
import { count, oneLine, quote, shorten } from '../../base/text.ts';
import { refreshIdentities } from '../../page/snapshot/capture.ts';
import { matchesOf, parseQuery, parseRef } from '../../page/targets.ts';
import { command, READS_TAB } from '../../pipeline/command.ts';

const LONGEST_PRINTED = 200;

export const getAll = command({
  words: 'get all',
  summary: 'Print every match of a selector, with its ref and the text of its row or card',
  details:
    'With --json each has `ref`, `role`, `name`, `text` and `visible`, and where they apply `record`, `value`, `checked` and `url`.',
  examples: ['get all "tbody a"', 'get all text=Edit --json'],
  args: { selector: arg.selector('CSS, text=… or XPath') },
  flags: { limit: arg.integer('The most matches to take', { min: 1, max: 10_000 }).default(1000) },
  ...READS_TAB,
  policy: ['get'],
  profiles: [],
  async run({ selector, limit }, context) {
    const { op, page, shown } = context;
    if (parseRef(selector)) throw new ReinsError('usage', 'A ref stands for one element. Give a selector.');
    const doc = page.scope;
    const { count: total } = await matchesOf(context, selector);
    await refreshIdentities(op, page, doc);
    const found = await page.call(op, doc, 'matchAll', parseQuery(selector), limit);
    const matches = found.map(({ id, tag: _, row, ...match }) => {
      const element = { doc, id, role: match.role, name: match.name, row };
      shown.noteMeaning(page, { doc, key: page.trackerOf(doc).keyOfElement(element) });
      return { ref: page.refFor(element), ...match };
    });
    if (total > limit)
      context.warn(`These are the first ${limit} of ${count(total, 'match', 'matches')}; raise --limit.`);
    return { matches, count: Math.max(total, matches.length), origin: page.url };
  },
  render: ({ matches }) =>
    matches
      .map(({ ref, role, name, visible, checked, value, record }) => {
        const states = [!visible && 'hidden', checked !== undefined && `checked=${checked}`, `ref=${ref}`];
        const isRecord = role === 'row' || role === 'listitem';
        const label = isRecord ? record : name;
        return [
          `- ${oneLine(role)}${label ? ` ${quote(shorten(label, LONGEST_PRINTED))}` : ''} [${states.filter(Boolean).join(', ')}]`,
          record && record !== label ? ` in ${quote(shorten(record, LONGEST_PRINTED))}` : '',
          value ? `: ${oneLine(shorten(value, LONGEST_PRINTED))}` : '',
        ].join('');
      })
      .join('\n') || '(no matches)',
});

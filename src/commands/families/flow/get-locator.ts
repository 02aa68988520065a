import { arg } from '../../../base/argument.ts';
import { ReinsError } from '../../../base/errors.ts';
import { count } from '../../../base/text.ts';
import { describe } from '../../../page/describe.ts';
import { hasRef } from '../../../page/identity/tracker.ts';
import { capture } from '../../../page/snapshot/capture.ts';
import { resolve } from '../../../page/targets.ts';
import { command, READS_TAB } from '../../../pipeline/command.ts';
import type { Locator } from './format.ts';

export const getLocator = command({
  words: 'get locator',
  summary: 'Print a locator that outlasts the page, as flows and Playwright spell it',
  examples: ['get locator e3'],
  args: { selector: arg.selector() },
  ...READS_TAB,
  policy: ['get'],
  profiles: [],
  async run({ selector }, context) {
    const { op, page } = context;
    const [{ locatorOf }, { refsFor }, { playwrightLocator }] = await Promise.all([
      import('./compose.ts'),
      import('./replay.ts'),
      import('./playwright.ts'),
    ]);
    const target = await resolve(context, selector, 'read');
    const controls = (await capture(op, page)).entries.filter((entry) => hasRef(entry) && !entry.covered);
    const own = controls.find(({ id, doc }) => id === target.id && doc.frame.id === target.doc.frame.id);
    if (!own)
      throw new ReinsError('not_found', `${describe(target)} is no control or heading on show, so it has no locator.`, {
        hint: 'A flow keeps a selector as it is typed.',
      });
    const locator = locatorOf(own);
    const { length } = refsFor(
      locator,
      controls.map((entry): [string, Locator] => [entry.key, locatorOf(entry)]),
    );
    // Links that look alike and have no context to tell them apart lead to one address.
    const unique = length === 1 || (locator.role === 'link' && !locator.in);
    if (!unique) context.warn(`It fits ${count(length, 'control')}, so a flow or a test would refuse it.`);
    return { locator, playwright: playwrightLocator(locator), unique };
  },
  render: ({ locator, playwright }) => `flow: ${JSON.stringify(locator)}\nplaywright: ${playwright}`,
});

import { arg } from '../../../base/argument.ts';
import { except, ReinsError } from '../../../base/errors.ts';
import { count, oneLine, quote, shorten } from '../../../base/text.ts';
import { command, READS_TAB, type TabContext } from '../../../pipeline/command.ts';
import type { Settings } from '../../../settings/table.ts';
import { checkCount, checkNoErrors, checkText, checkUrl, checkValue, checkVisible, type Finding } from './checks.ts';

/** Unless --timeout is given. A check that fails should not cost as much as a page that hangs. */
const PATIENCE_MS = 5000;
/** Time past the wait's own limit, in which to say what was found. */
const REPORTING_MS = 3000;

const CHECK = {
  ...READS_TAB,
  flags: { not: arg.flag('Expect the opposite') },
  details: 'It waits up to 5 s, or --timeout, until that holds, and else exits 1 with what it found. Flows record it.',
  policy: ['get' as const],
  profiles: ['debug' as const],
  role: 'step' as const,
  deadlineMs: (_: unknown, { timeout }: Settings) => timeout + REPORTING_MS,
  render: ({ expected }: { expected: string }) => `✓ As expected: ${expected}`,
};

/** `claims` are what is expected, and its opposite. */
async function expectThat(context: TabContext, not: boolean, claims: [string, string], check: () => Promise<Finding>) {
  const { op, page, settings, sources } = context;
  const expected = claims[not ? 1 : 0];
  const patienceMs = sources.timeout === '--timeout' ? settings.timeout : Math.min(settings.timeout, PATIENCE_MS);
  let last: Finding | undefined;
  const isMet = await op.poll(async () => {
    // What a page lacks while it is on its way out or in says nothing.
    const { pendingUrl, loadState } = page.driver.navigation;
    last = pendingUrl || (not && loadState === 'commit') ? undefined : await check().catch(except('document_gone'));
    return last?.holds === !not || (last?.isFinal ? false : undefined);
  }, patienceMs);
  if (isMet) return { expected, verified: true };
  const found = (await last?.found()) ?? 'the page is still loading';
  throw new ReinsError('not_verified', `Expected that ${expected}, but ${found}.`, { data: { expected, found } });
}

const expectText = command({
  words: 'expect text',
  summary: 'Check that the page shows a text',
  examples: ['expect text "Order placed"', 'expect text Error --not'],
  args: { text: arg.text('The text, in the case in which it is shown') },
  ...CHECK,
  run({ text, not }, context) {
    const shown = quote(shorten(text, 200));
    const claims: [string, string] = [`the page shows ${shown}`, `the page does not show ${shown}`];
    return expectThat(context, not, claims, () => checkText(context, text));
  },
});

const expectVisible = command({
  words: 'expect visible',
  summary: 'Check that an element is visible',
  examples: ['expect visible "#receipt"', 'expect visible .spinner --not'],
  args: { selector: arg.selector() },
  ...CHECK,
  run({ selector, not }, context) {
    const name = oneLine(selector);
    return expectThat(context, not, [`${name} is visible`, `${name} is not visible`], () =>
      checkVisible(context, selector),
    );
  },
});

const expectValue = command({
  words: 'expect value',
  summary: "Check a field's whole value",
  examples: ['expect value e3 Ada'],
  args: { selector: arg.selector(), value: arg.secret('The value') },
  ...CHECK,
  output: 'private',
  run({ selector, value, not }, context) {
    // The value may be a password, so it is not repeated.
    const claims: [string, string] = [
      `${oneLine(selector)} holds that value`,
      `${oneLine(selector)} holds another value`,
    ];
    return expectThat(context, not, claims, () => checkValue(context, selector, value));
  },
});

const expectCount = command({
  words: 'expect count',
  summary: 'Check how many elements match',
  examples: ['expect count "tbody tr" 25'],
  args: { selector: arg.selector('CSS, text=… or XPath'), count: arg.integer('The number', { min: 0 }).named('N') },
  ...CHECK,
  run({ selector, count: wanted, not }, context) {
    const [name, matches] = [oneLine(selector), count(wanted, 'match', 'matches')];
    const claims: [string, string] = [`${name} has ${matches}`, `${name} does not have ${matches}`];
    return expectThat(context, not, claims, () => checkCount(context, selector, wanted));
  },
});

const expectUrl = command({
  words: 'expect url',
  summary: "Check the page's address",
  examples: ['expect url "**/orders/*"', 'expect url /login --not'],
  args: { pattern: arg.text('A glob over the whole URL, or without a star whole words of it').named('GLOB') },
  ...CHECK,
  run({ pattern, not }, context) {
    if (!pattern) throw new ReinsError('usage', 'Every address holds an empty text.');
    const claims: [string, string] = [`the URL is like ${oneLine(pattern)}`, `the URL is not like ${oneLine(pattern)}`];
    return expectThat(context, not, claims, () => checkUrl(context, pattern));
  },
});

const expectNoErrors = command({
  words: 'expect no-errors',
  summary: 'Check that the tab has had no uncaught error since it opened, or since `errors --clear`',
  examples: ['expect no-errors'],
  ...CHECK,
  needs: ['errorLog'],
  run: ({ not }, context) =>
    expectThat(context, not, ['the tab has had no errors', 'the tab has had an error'], () => checkNoErrors(context)),
});

export const expectations = { expectText, expectVisible, expectValue, expectCount, expectUrl, expectNoErrors };

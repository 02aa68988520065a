import { arg } from '../../base/argument.ts';
import { except, ReinsError } from '../../base/errors.ts';
import { oneLine, quote } from '../../base/text.ts';
import { readControl } from '../../page/controls/index.ts';
import { describe } from '../../page/describe.ts';
import { refreshIdentities, toPageBoxes } from '../../page/snapshot/capture.ts';
import { findNow, matchesOf, parseRef, resolve, type Target } from '../../page/targets.ts';
import { command, READS_TAB, type TabContext } from '../../pipeline/command.ts';

const GETTER = { ...READS_TAB, policy: ['get' as const], profiles: [] };
const selector = arg.selector();

function elementGetter<Output extends object>(
  words: string,
  summary: string,
  read: (target: Target, context: TabContext) => Promise<Output>,
  render: (data: Output) => string,
  traits: { policyNames: string[]; output?: 'private' },
) {
  return command({
    words,
    summary,
    examples: [`${words} e3`],
    args: { selector },
    ...GETTER,
    ...traits,
    run: async (input, context) => ({
      ...(await read(await resolve(context, input.selector, 'read'), context)),
      origin: context.page.url,
    }),
    render,
  });
}

const getText = {
  ...elementGetter(
    'get text',
    "Print an element's visible text",
    async ({ doc, id }, { op, page }) => ({ text: await page.call(op, doc, 'text', id) }),
    ({ text }) => text,
    { policyNames: ['gettext', 'innertext'] },
  ),
  profiles: ['core' as const],
};

const getHtml = elementGetter(
  'get html',
  "Print an element's inner HTML",
  async ({ doc, id }, { op, page }) => ({ html: await page.call(op, doc, 'html', id) }),
  ({ html }) => html,
  { output: 'private', policyNames: ['innerhtml', 'content'] },
);

const getValue = elementGetter(
  'get value',
  'Print the value of a field, an editor or any other control',
  async (target, context) => {
    const value = await readControl(context, target);
    if (value === null)
      throw new ReinsError('not_actionable', `Element ${describe(target)} has no value.`, {
        hint: 'Use `reins get text`.',
      });
    return { value };
  },
  ({ value }) => value,
  { output: 'private', policyNames: ['inputvalue'] },
);

const getBox = elementGetter(
  'get box',
  "Print an element's position and size in the top page's viewport",
  async ({ doc, id }, { op, page }) => {
    const own = await page.call(op, doc, 'box', id);
    return (await toPageBoxes(op, page, doc, [own]))[0] ?? own;
  },
  (box) =>
    (['x', 'y', 'width', 'height'] as const)
      .map((key) => `${`${key}:`.padEnd(8)}${Number(box[key].toFixed(2))}`)
      .join('\n'),
  { policyNames: ['boundingbox'] },
);

const getAttr = command({
  words: 'get attr',
  aliases: ['get attribute'],
  summary: "Print an element's attribute",
  examples: ['get attr e3 href'],
  args: { selector, name: arg.text("The attribute's name") },
  ...GETTER,
  output: 'private',
  policyNames: ['getattribute'],
  async run(input, context) {
    const { op, page } = context;
    const target = await resolve(context, input.selector, 'read');
    const value = await page.call(op, target.doc, 'attribute', target.id, input.name);
    if (value === null) context.warn(`${describe(target)} has no attribute ${quote(input.name)}.`);
    return { value, origin: page.url };
  },
  render: ({ value }) => value ?? '',
});

const ofPage = { ...GETTER, duringDialog: 'run' as const, profiles: ['core' as const] };

const getTitle = command({
  words: 'get title',
  summary: "Print the page's title",
  examples: ['get title'],
  ...ofPage,
  policyNames: ['title'],
  run: async (_, { op, page }) => ({ title: await page.title(op) }),
  render: ({ title }) => title,
});

const getUrl = command({
  words: 'get url',
  summary: "Print the page's URL",
  examples: ['get url'],
  ...ofPage,
  policyNames: ['url'],
  run: async (_, { page }) => ({ url: page.url }),
  render: ({ url }) => url,
});

const getCount = command({
  words: 'get count',
  summary: 'Print how many elements match',
  examples: ['get count "tbody tr"'],
  args: { selector },
  ...GETTER,
  policyNames: ['count'],
  async run({ selector: given }, context) {
    const count = parseRef(given)
      ? Number(Boolean(await findNow(context, given).catch(except('stale_ref'))))
      : (await matchesOf(context, given)).count;
    return { count, selector: given };
  },
  render: ({ count }) => String(count),
});

const getLinks = command({
  words: 'get links',
  summary: 'Print each visible link: its address, a tab, and its text',
  examples: ['get links', 'get links nav'],
  args: { selector: arg.selector('Only within this element').optional() },
  ...GETTER,
  async run(input, context) {
    const { op, page } = context;
    const within = input.selector === undefined ? undefined : await resolve(context, input.selector, 'read');
    const doc = within?.doc ?? page.scope;
    await refreshIdentities(op, page, doc);
    const links = await page.call(op, doc, 'links', within?.id);
    return {
      links: links.map(({ id, text, url }) => ({
        text,
        url,
        ref: page.refFor({ doc, id, role: 'link', name: text }),
      })),
      origin: page.url,
    };
  },
  render: ({ links }) => links.map(({ text, url }) => `${oneLine(url)}\t${oneLine(text)}`).join('\n'),
});

const isVisible = command({
  words: 'is visible',
  summary: 'Print whether an element is visible; false if there is none',
  examples: ['is visible "#banner"'],
  args: { selector },
  ...GETTER,
  policyNames: ['isvisible'],
  async run(input, context) {
    const { op, page } = context;
    const target = await findNow(context, input.selector).catch(except('stale_ref'));
    return {
      visible: target ? (await page.call(op, target.doc, 'state', target.id)).visible : false,
      origin: page.url,
    };
  },
  render: ({ visible }) => String(visible),
});

const isEnabled = elementGetter(
  'is enabled',
  'Print whether an element is enabled',
  async ({ doc, id }, { op, page }) => ({ enabled: (await page.call(op, doc, 'state', id)).enabled }),
  ({ enabled }) => String(enabled),
  { policyNames: ['isenabled'] },
);

const isChecked = elementGetter(
  'is checked',
  'Print whether a checkbox, radio button or switch is checked',
  async (target, { op, page }) => {
    const { checked } = await page.call(op, target.doc, 'state', target.id);
    if (checked === null)
      throw new ReinsError('not_actionable', `Element ${describe(target)} is not a checkbox, radio button or switch.`);
    return { checked: checked === true };
  },
  ({ checked }) => String(checked),
  { policyNames: ['ischecked'] },
);

export const getters = {
  getText,
  getHtml,
  getValue,
  getAttr,
  getTitle,
  getUrl,
  getCount,
  getBox,
  getLinks,
  isVisible,
  isEnabled,
  isChecked,
};

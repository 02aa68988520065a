import { arg } from '../../base/argument.ts';
import { ignore, ReinsError } from '../../base/errors.ts';
import type { Operation } from '../../base/operation.ts';
import { oneLine, quote, shorten } from '../../base/text.ts';
import { navigate } from '../../page/navigation.ts';
import { formatPageHeader } from '../../page/report/report.ts';
import type { Tab } from '../../session/tab.ts';
import { arrive } from '../arrival.ts';
import { command } from '../command.ts';

const TABS = { scope: 'session' as const, duringDialog: 'run' as const, profiles: ['core' as const, 'tabs' as const] };

const identify = ({ id, label, page }: Tab) => ({ tabId: id, label: label ?? null, targetId: page.driver.id });

/** Asks the browser, not the page, which may be busy. */
async function titleOf(op: Operation, { page }: Tab): Promise<string> {
  return (await op.within(1000, page.driver.title().catch(ignore))) ?? '';
}

const tabList = command({
  words: 'tab list',
  aliases: ['tab'],
  summary: 'List the tabs; the arrow marks the active one',
  examples: ['tab'],
  ...TABS,
  effect: 'read',
  policy: [],
  async run(_, { op, session }) {
    const describeTab = async (tab: Tab) => ({
      ...identify(tab),
      title: await titleOf(op, tab),
      url: tab.page.url,
      active: tab === session.active,
      type: 'page',
    });
    return { tabs: await Promise.all([...session.tabs.values()].map(describeTab)) };
  },
  render: ({ tabs: all }) =>
    all
      .map(
        ({ active, tabId, label, title, url }) =>
          `${active ? '→' : ' '} [${tabId}]${label ? ` (${label})` : ''} ${oneLine(shorten(title, 80))} - ${oneLine(shorten(url, 300))}`,
      )
      .join('\n') || 'No tab is open.',
});

const tabNew = command({
  words: 'tab new',
  summary: 'Open a tab, and switch to it',
  examples: ['tab new', 'tab new --label docs example.com'],
  args: { url: arg.url('The page to open in it').optional() },
  flags: { label: arg.name('A name to use in place of its id').optional() },
  ...TABS,
  effect: 'write',
  starts: true,
  policy: ['navigate'],
  async run({ url, label }, { op, session, onTab }) {
    if (label && (/^t?\d+$/.test(label) || [...session.tabs.values()].some((tab) => tab.label === label))) {
      throw new ReinsError('usage', `The label ${quote(label)} is taken, or looks like a tab id.`);
    }
    const tab = await session.newTab(op);
    tab.label = label;
    const shown = url
      ? await onTab(tab, (context) => arrive(context, () => navigate(op, tab.page, url)))
      : { url: tab.page.url, title: '' };
    return { ...identify(tab), ...shown, total: session.tabs.size };
  },
  render: (tab) => `✓ New tab ${tab.tabId}: ${formatPageHeader(tab)}`,
});

const tabSwitch = command({
  words: 'tab switch',
  aliases: ['tab'],
  summary: 'Make a tab the active one, and show it',
  examples: ['tab t2', 'tab docs'],
  args: { tab: arg.text('Its id or label') },
  ...TABS,
  effect: 'write',
  policy: [],
  async run(input, { op, session, onTab }) {
    const tab = session.findTab(input.tab);
    session.active = tab;
    await op.race(tab.page.driver.bringToFront());
    const dialogBlocked = tab.page.dialog && true;
    const shown = await onTab(tab, async ({ act, report }) => {
      if (!dialogBlocked) await act(async () => {}, 'navigation');
      return { url: tab.page.url, title: report()?.page?.title ?? (await titleOf(op, tab)) };
    });
    return { ...identify(tab), ...shown, dialogBlocked };
  },
  render: (tab) => `✓ Tab ${tab.tabId}: ${formatPageHeader(tab)}`,
});

const tabClose = command({
  words: 'tab close',
  summary: 'Close a tab',
  examples: ['tab close', 'tab close t2'],
  args: { tab: arg.text('Its id or label; without one, the active tab').optional() },
  ...TABS,
  effect: 'write',
  policy: [],
  async run(input, { op, session, settings }) {
    const tab = await session.tabFor(op, input.tab ?? settings.tab, false);
    await session.closeTab(op, tab);
    return { ...identify(tab), closed: true, activeTabId: session.active?.id ?? null };
  },
  render: ({ tabId, activeTabId }) =>
    `✓ Closed tab ${tabId}; ${activeTabId ? `the active tab is ${activeTabId}` : 'none is left'}`,
});

export const tabs = { tabList, tabNew, tabSwitch, tabClose };

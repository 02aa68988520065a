import { arg } from '../../base/argument.ts';
import { ignore, ReinsError } from '../../base/errors.ts';
import type { Operation } from '../../base/operation.ts';
import { Queue } from '../../base/queue.ts';
import { stateOf } from '../../base/state.ts';
import { oneLine, quote, shorten } from '../../base/text.ts';
import { urlMatcher } from '../../base/urls.ts';
import { navigate } from '../../page/navigation.ts';
import { formatPageHeader } from '../../page/report/report.ts';
import { identifyCaller } from '../../pipeline/caller-identity.ts';
import { command } from '../../pipeline/command.ts';
import { restoreIfCrashed } from '../../pipeline/find-session.ts';
import { takeIsUnseen } from '../../session/recovery/restore-tabs.ts';
import type { Session } from '../../session/session.ts';
import type { Tab } from '../../session/tab.ts';
import { navigateWith } from '../shared/navigate.ts';
import { formatTabStatus, switchIfFree, tabStatusOf, tabToGiveUp } from '../shared/tab-claims.ts';

const TABS = {
  scope: 'session' as const,
  reach: 'session' as const,
  duringDialog: 'run' as const,
  profiles: ['core' as const, 'tabs' as const],
};

/** Two agents that open the same name get one tab, and one of them gets it. */
const openingOf = stateOf<Session, Queue>(() => new Queue());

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
  exemptFrom: ['capacity'] as const,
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

const opener = (place: 'tab' | 'window') =>
  command({
    words: `${place} new`,
    summary: `Open a ${place}, and switch to it`,
    examples: [`${place} new`, `${place} new --label docs example.com`],
    args: { url: arg.url('The page to open in it').optional() },
    flags: { label: arg.name('A name to use in place of its id').optional() },
    ...TABS,
    profiles: place === 'tab' ? TABS.profiles : ['tabs'],
    effect: 'write',
    starts: true,
    policy: ['navigate'],
    role: place === 'tab' ? 'step' : undefined,
    needs: place === 'window' ? ['windows'] : [],
    async run({ url, label }, context) {
      const { op, session, onTab } = context;
      const tab = await session.openTab(op, { label }, place);
      switchIfFree(context, tab);
      const shown = await onTab(tab, async (onIt) =>
        url ? navigateWith(onIt, () => navigate(op, tab.page, url)) : { url: tab.page.url, title: '' },
      );
      return { ...identify(tab), ...shown, total: session.tabs.size };
    },
    render: (tab) => `✓ New ${place === 'tab' ? 'tab' : 'window with tab'} ${tab.tabId}: ${formatPageHeader(tab)}`,
  });

const tabOpen = command({
  words: 'tab open',
  summary: 'Get a tab of your own, and print only its name',
  details: 'The active tab stays as it is, so put `-t NAME` before each command. `--who` says who you are.',
  examples: ['tab open --who pricing-agent --for "compare prices"', 'tab open checkout --needs 10m'],
  args: { name: arg.name('Its label; one that exists and is free becomes yours').optional() },
  flags: {
    for: arg.text('What it is for, shown on the board').optional().named('PURPOSE'),
    needs: arg.duration('Keep others off it for at least this long').optional(),
  },
  ...TABS,
  profiles: ['tabs'],
  effect: 'write',
  starts: true,
  policy: [],
  output: 'own',
  async run({ name, for: purpose, needs: needsMs }, context) {
    const { op, session } = context;
    using _turn = await openingOf(session).enter(op);
    const tab = session.lookUpTab(name ?? '') ?? (await session.openTab(op, { label: name }));
    tab.claim.take(identifyCaller({ words: 'tab open', effect: 'write' }, context, tab), { purpose, needsMs });
    if (!tab.claim.owner && needsMs) context.warn('Without --who or REINS_WHO the tab is not kept for you.');
    return { ...identify(tab), name: tab.name };
  },
  render: ({ name }) => name,
});

const tabLs = command({
  words: 'tab ls',
  summary: 'Show the board: who has each tab, what for, and what is running',
  examples: ['tab ls'],
  ...TABS,
  profiles: ['tabs'],
  effect: 'read',
  policy: [],
  exemptFrom: ['capacity'] as const,
  run: async (_, { session }) => ({ tabs: tabStatusOf(session) }),
  render: ({ tabs: board }) => formatTabStatus(board),
});

function chosenTab(session: Session, { tab, url }: { tab?: string; url?: string }): Tab {
  if (tab !== undefined && url === undefined) return session.findTab(tab);
  if (tab !== undefined || url === undefined)
    throw new ReinsError(url === undefined ? 'missing_arguments' : 'usage', '`tab switch` takes either TAB or --url.');
  const [match, ...others] = [...session.tabs.values()].filter(({ page }) => urlMatcher(url)(page.url));
  if (match && !others.length) return match;
  const hint = '`reins tab` lists them.';
  throw match
    ? new ReinsError('ambiguous', `${others.length + 1} tabs are at ${quote(url)}. Nothing was done.`, { hint })
    : new ReinsError('unknown_tab', `No tab is at ${quote(url)}.`, { hint });
}

const tabSwitch = command({
  words: 'tab switch',
  aliases: ['tab'],
  summary: 'Make a tab the active one, and show it',
  examples: ['tab t2', 'tab docs', 'tab --url "*settings*"'],
  args: { tab: arg.text('Its id or label').optional() },
  flags: { url: arg.text('Choose it by a part of its address, or a glob').optional().named('PATTERN') },
  ...TABS,
  effect: 'write',
  policy: [],
  role: 'step',
  async run(input, context) {
    const { op, session, onTab } = context;
    const tab = await restoreIfCrashed(context, chosenTab(session, input));
    for (const each of [tab, session.active ?? tab])
      each.claim.check(identifyCaller({ words: 'tab switch', effect: 'write' }, context, each));
    session.active = tab;
    // A person keeps the tab that they are looking at.
    if (!session.isShared) await op.race(tab.page.driver.bringToFront());
    takeIsUnseen(tab);
    const dialogBlocked = tab.page.dialog && true;
    const shown = await onTab(tab, async ({ act, page, settings }) => {
      if (!dialogBlocked) await act(async () => {}, { kind: 'view' });
      // A page that has just been read is not busy, and knows its title better than the browser does.
      const title = settings.report && !page.dialog ? await page.title(op) : await titleOf(op, tab);
      return { url: page.url, title };
    });
    return { ...identify(tab), ...shown, dialogBlocked };
  },
  render: (tab) => `✓ Tab ${tab.tabId}: ${formatPageHeader(tab)}`,
});

const tabClose = command({
  words: 'tab close',
  summary: "Close a tab, or let go of one that is a person's",
  examples: ['tab close', 'tab close t2'],
  args: { tab: arg.text('Its id or label; without one, the active tab').optional() },
  ...TABS,
  effect: 'write',
  policy: [],
  exemptFrom: ['capacity'] as const,
  role: 'step',
  async run(input, context) {
    const { op, session } = context;
    const tab = await tabToGiveUp('tab close', context, input.tab);
    await session.closeTab(op, tab);
    return { ...identify(tab), closed: !tab.belongsToPerson, activeTabId: session.active?.id ?? null };
  },
  render: ({ tabId, closed, activeTabId }) =>
    `✓ ${closed ? `Closed tab ${tabId}` : `Let go of the person's tab ${tabId}, which stays open`}; ${activeTabId ? `the active tab is ${activeTabId}` : 'none is left'}`,
});

export const tabs = {
  tabList,
  tabNew: opener('tab'),
  tabSwitch,
  tabClose,
  tabOpen,
  tabLs,
  windowNew: opener('window'),
};

import { arg } from '../../../base/argument.ts';
import { ReinsError } from '../../../base/errors.ts';
import { count, oneLine, quote, shorten } from '../../../base/text.ts';
import type { OpenPage } from '../../../engines/capabilities.ts';
import { formatPageHeader } from '../../../page/report/report.ts';
import { identifyCaller } from '../../../pipeline/caller-identity.ts';
import { type BaseContext, command } from '../../../pipeline/command.ts';
import { findSession, restoreIfCrashed } from '../../../pipeline/find-session.ts';
import { Redactor } from '../../../pipeline/redact.ts';
import { isOffLimits } from '../../../session/attached-tabs.ts';
import type { Session } from '../../../session/session.ts';
import { switchIfFree, tabToGiveUp } from '../../shared/tab-claims.ts';
import { OF_DAEMON } from './traits.ts';

const LISTED_IN_ERRORS = 10;

const connect = command({
  words: 'connect',
  summary: 'Attach the session to a browser that is already running',
  details:
    'The session shares the logins of that browser, unless --isolated is given. Through the extension it has only the tabs that it opens, and those that the person shares.',
  examples: ['connect', 'connect 9222', 'connect extension', 'connect wss://browser.example.com/cdp --isolated'],
  args: {
    endpoint: arg
      .secret('A port, an http, ws or wss address, or extension[:PROFILE]; without one, a browser is looked for')
      .optional()
      .with({ setting: 'cdp' }),
  },
  scope: 'daemon',
  reach: 'machine',
  usesSession: () => true,
  effect: 'write',
  duringDialog: 'run',
  starts: true,
  policy: ['navigate', 'state', 'network'],
  profiles: ['debug'],
  async run({ endpoint }, context) {
    const { op, runtime, settings, sources, warn } = context;
    const isAttached = runtime.sessions.peek(settings.session)?.host?.kind === 'attached';
    const key = endpoint ? 'cdp' : 'autoConnect';
    const isDecided = !endpoint && (isAttached || settings.cdp);
    const wish = { settings: { ...settings, [key]: endpoint ?? true }, sources: { ...sources, [key]: '--cdp' } };
    const session = await findSession(true, isDecided ? context : { ...context, ...wish });
    using _attended = runtime.sessions.markInUse(op, session.name, settings.idleTimeout);
    for (const notice of session.takeNews()) warn(Redactor.of(session).word(notice).text);
    return { connected: true, browser: session.host.name, isolated: !session.isShared };
  },
  render: ({ browser, isolated }) =>
    `✓ Attached to ${browser}, ${isolated ? 'apart from its logins and tabs' : 'sharing its logins'}`,
});

function openPagesOf(session: Session) {
  const { openPages } = session.context.capabilities;
  if (openPages) return openPages;
  const hint = 'Attach a session to their browser with `reins connect`, without --isolated.';
  throw new ReinsError('usage', "This session does not share a person's tabs.", { hint });
}

const formatPage = ({ id, title, url }: Omit<OpenPage, 'isTaken'>) =>
  `${id.slice(0, 8)}  ${oneLine(shorten(title, 80))} - ${oneLine(shorten(url, 200))}`;

function choosePage(pages: OpenPage[], text: string, tabsOwnId: string | undefined): OpenPage {
  const wanted = text.toLowerCase();
  const rules = [
    ({ id }: OpenPage) => id === tabsOwnId || (wanted.length >= 8 && id.toLowerCase().startsWith(wanted)),
    ({ title, url }: OpenPage) => title.toLowerCase() === wanted || url.toLowerCase() === wanted,
    ({ title, url }: OpenPage) => `${title}\n${url}`.toLowerCase().includes(wanted),
  ];
  const [first, ...more] = rules.map((rule) => pages.filter(rule)).find((found) => found.length) ?? [];
  if (!first)
    throw new ReinsError('unknown_tab', `No tab matches ${quote(text)}.`, { hint: '`reins attach` lists them.' });
  if (!more.length) return first;
  const listed = [first, ...more].slice(0, LISTED_IN_ERRORS).map(formatPage);
  throw new ReinsError('ambiguous', `${count(more.length + 1, 'tab')} match ${quote(text)}.`, {
    hint: ['Give more of the title or address, or the id:', ...listed].join('\n'),
  });
}

const attach = command({
  words: 'attach',
  summary: "Take over one of the person's tabs, and switch to it",
  examples: ['attach github.com', 'attach "Inbox"'],
  args: { text: arg.text('Part of its title or address, or its id') },
  scope: 'session',
  reach: 'logins',
  effect: 'write',
  duringDialog: 'run',
  policy: ['navigate', 'snapshot'],
  profiles: ['tabs'],
  async run({ text }, context) {
    const { op, session, onTab } = context;
    const pages = await op.race(openPagesOf(session).list());
    const page = choosePage(pages, text, session.lookUpTab(text)?.page.driver.id);
    if (isOffLimits(session, page)) {
      const hint = 'Close the session, and connect again with --allow-file-access.';
      throw new ReinsError('denied', "That tab shows a file, or one of the browser's own pages.", { hint });
    }
    const known = session.lookUpTab(page.id);
    const tab = await (known
      ? restoreIfCrashed(context, known)
      : session.joinTab(op, page.id, { standing: 'attached' }));
    tab.claim.check(identifyCaller({ words: 'attach', effect: 'write' }, context, tab));
    if (tab.belongsToPerson) tab.standing = 'attached';
    switchIfFree(context, tab);
    await onTab(tab, async ({ act }) => tab.page.dialog ?? act(async () => {}, { kind: 'view' }));
    return { tabId: tab.id, targetId: page.id, url: tab.page.url, title: page.title };
  },
  render: (tab) => `✓ Attached as ${tab.tabId}: ${formatPageHeader(tab)}`,
});

const attachList = command({
  words: 'attach list',
  aliases: ['attach'],
  summary: "List the tabs of the person's browser",
  examples: ['attach'],
  scope: 'session',
  reach: 'logins',
  effect: 'read',
  duringDialog: 'run',
  policy: ['get'],
  profiles: ['tabs'],
  run: async (_, { op, session }) => ({ tabs: await op.race(openPagesOf(session).list()) }),
  render: ({ tabs }) =>
    tabs.map((page) => `${formatPage(page)}${page.isTaken ? '  (in use)' : ''}`).join('\n') ||
    'No tab is open, or none is shared.',
});

const detach = command({
  words: 'detach',
  summary: 'Hand a tab back to the person, leaving it open',
  details: 'A tab that Reins opened becomes theirs too, and so outlasts the session.',
  examples: ['detach', 'detach t2'],
  args: { tab: arg.text('Its id or label; without one, the active tab').optional() },
  scope: 'session',
  reach: 'logins',
  effect: 'write',
  duringDialog: 'run',
  policy: [],
  profiles: ['tabs'],
  async run(input, context) {
    const { op, session } = context;
    openPagesOf(session);
    const tab = await tabToGiveUp('detach', context, input.tab);
    tab.standing = 'watched';
    await session.closeTab(op, tab);
    return { tabId: tab.id, detached: true, activeTabId: session.active?.id ?? null };
  },
  render: ({ tabId }) => `✓ Let go of tab ${tabId}, which stays open`,
});

function browsersOf({ runtime }: BaseContext) {
  const sessions = runtime.sessions.summarize().flatMap(({ session, state }) => (state === 'starting' ? [] : session));
  return [...new Set(sessions.map(({ browser }) => browser))].flatMap((browser) => {
    const users = sessions.filter((session) => session.browser === browser);
    const { kind, name } = users[0]?.host ?? {};
    return kind && name ? { kind, name, connected: browser.connected, sessions: users.map((user) => user.name) } : [];
  });
}

const browserList = command({
  words: 'browser list',
  summary: 'List the browsers in use, with their sessions',
  examples: ['browser list'],
  ...OF_DAEMON,
  effect: 'read',
  policy: [],
  profiles: [],
  run: async (_, context) => ({ browsers: browsersOf(context) }),
  render: ({ browsers }) =>
    browsers
      .map(
        ({ kind, name, connected, sessions }) =>
          `${oneLine(name)} (${connected ? kind : 'lost'}): ${sessions.join(', ')}`,
      )
      .join('\n') || 'No browser is in use.',
});

const browserDisconnect = command({
  words: 'browser disconnect',
  summary: 'Close every session in an attached browser, which keeps running',
  examples: ['browser disconnect', 'browser disconnect 9222'],
  args: {
    browser: arg.text("Its port, or host:port as listed; without one, this session's or the only one").optional(),
  },
  ...OF_DAEMON,
  effect: 'write',
  policy: [],
  profiles: [],
  async run({ browser }, context) {
    const attached = browsersOf(context).filter(({ kind }) => kind === 'attached');
    const chosen = attached.filter(({ name, sessions }) =>
      browser
        ? name === browser || name.endsWith(`:${browser}`)
        : attached.length === 1 || sessions.includes(context.settings.session),
    );
    const hint = '`reins browser list` lists them.';
    if (!chosen.length && !browser && attached.length)
      throw new ReinsError('ambiguous', `${attached.length} browsers are attached. Name one.`, { hint });
    if (!chosen.length) throw new ReinsError('no_browser', 'No such browser is attached.', { hint });
    const sessions = chosen.flatMap((each) => each.sessions);
    await Promise.all(sessions.map((name) => context.runtime.sessions.close(name)));
    return { disconnected: chosen.map(({ name }) => name), sessions };
  },
  render: ({ disconnected, sessions }) =>
    `✓ Left ${disconnected.join(', ')}, and closed ${count(sessions.length, 'session')}`,
});

export const attaching = { connect, attach, attachList, detach, browserList, browserDisconnect };

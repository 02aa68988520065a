import { arg } from '../../base/argument.ts';
import { ReinsError } from '../../base/errors.ts';
import { oneLine } from '../../base/text.ts';
import { describe } from '../../page/describe.ts';
import { navigate, reload, traverse } from '../../page/navigation.ts';
import { formatPageHeader } from '../../page/report/report.ts';
import { resolve } from '../../page/targets.ts';
import { ACTS_ON_TAB, command, READS_TAB } from '../../pipeline/command.ts';
import { navigateWith, WAIT_UNTIL } from '../shared/navigate.ts';

const renderPage = (page: { url: string; title: string }) => `✓ ${formatPageHeader(page)}`;

const open = command({
  words: 'open',
  aliases: ['goto', 'navigate'],
  summary: 'Go to a page and show it, starting the browser if need be',
  details: 'A bare host gets https://, or http:// on loopback.',
  examples: ['open example.com', 'open localhost:3000 --wait-until networkidle'],
  args: { url: arg.url('The address; without one, only starts the browser').optional() },
  flags: { waitUntil: WAIT_UNTIL },
  ...ACTS_ON_TAB,
  starts: true,
  onSight: 'startDaemon',
  policy: ['navigate'],
  profiles: ['core'],
  role: 'step',
  policyNames: ['goto'],
  async run({ url, waitUntil }, context) {
    const { op, page } = context;
    const shown = url
      ? await navigateWith(context, () => navigate(op, page, url), waitUntil)
      : { url: page.url, title: await page.title(op) };
    // agent-browser's scripts read `launched` as "there is a browser now", whichever call started it.
    return { ...shown, targetId: page.driver.id, launched: url ? undefined : true };
  },
  render: renderPage,
});

const history = (words: string, summary: string, delta: 1 | -1 | 0) =>
  command({
    words,
    summary,
    examples: [words],
    flags: { waitUntil: WAIT_UNTIL },
    ...ACTS_ON_TAB,
    policy: ['navigate'],
    profiles: ['core', 'tabs'],
    role: 'step',
    run: ({ waitUntil }, context) =>
      navigateWith(
        context,
        () => (delta ? traverse(context.op, context.page, delta) : reload(context.op, context.page)),
        waitUntil,
      ),
    render: renderPage,
  });

// Next.js keeps its routes in its router; other routers follow the history.
const PUSH_STATE = `(url) => {
  const router = window.next?.router;
  if (typeof router?.push === 'function') return void router.push(url);
  history.pushState(history.state, '', url);
  dispatchEvent(new PopStateEvent('popstate', { state: history.state }));
}`;

const pushstate = command({
  words: 'pushstate',
  summary: 'Go to a route of a single-page app without loading a new document',
  examples: ['pushstate /settings'],
  args: { url: arg.text('A path, or a URL on the same origin') },
  ...ACTS_ON_TAB,
  policy: ['navigate'],
  profiles: ['react'],
  role: 'step',
  async run({ url }, { op, page, act }) {
    const whole = URL.parse(url, page.url);
    if (whole?.origin !== new URL(page.url).origin || !whole.protocol.startsWith('http')) {
      throw new ReinsError('usage', 'pushstate stays on the origin of the page.', {
        hint: 'Use `reins open` to go elsewhere.',
      });
    }
    await act(() =>
      page.send(op, () =>
        page.driver.evaluate(
          page.driver.mainFrame,
          `(${PUSH_STATE})(${JSON.stringify(whole.pathname + whole.search + whole.hash)})`,
        ),
      ),
    );
    return { url: page.url };
  },
  render: ({ url }) => `✓ Now at ${oneLine(url)}`,
});

const frame = command({
  words: 'frame',
  summary: 'Make selectors, snapshots and eval work inside a frame',
  details: 'Refs reach into frames without this.',
  examples: ['frame "#payment"', 'frame main'],
  args: { selector: arg.selector('The iframe, or `main` for the page itself') },
  ...READS_TAB,
  policy: ['get'],
  profiles: ['tabs'],
  role: 'step',
  policyNames: ['mainframe'],
  async run({ selector }, context) {
    const { op, page } = context;
    if (selector === 'main') {
      page.chooseFrame(undefined);
      return { frame: 'main', url: page.url };
    }
    const target = await resolve(context, selector, 'act');
    const doc = await page.contentOf(op, target);
    if (!doc) throw new ReinsError('not_actionable', `Element ${describe(target)} is not a frame.`);
    page.chooseFrame(doc);
    return { frame: selector, url: doc.frame.url };
  },
  render: ({ frame: name, url }) => `✓ Now in ${name === 'main' ? 'the main frame' : 'the frame'} at ${oneLine(url)}`,
});

export const navigation = {
  open,
  back: history('back', 'Go back in history', -1),
  forward: history('forward', 'Go forward in history', 1),
  reload: history('reload', 'Load the page again', 0),
  pushstate,
  frame,
};

// Starts a window's navigations. The commands return at once, so what came of each is polled for.
import { setTimeout as sleep } from 'node:timers/promises';
import { ReinsError } from '../../base/errors.ts';
import type { WebDriverPage } from './page.ts';
import { POLL_MS } from './window-commands.ts';

/** WebDriver does not say whether a move will happen, so one that has not begun by then is taken not to. */
const BEGIN_MS = 1500;

function load(page: WebDriverPage, url: string, path: string, body?: object): Promise<void> {
  return page.act(() =>
    page.commands.atTop(async () => {
      await page.context.session.send('POST', path, body);
      page.navigation.expect(url);
    }),
  );
}

export async function navigate(page: WebDriverPage, url: string): Promise<void> {
  const { navigation, commands } = page;
  const { changes } = navigation;
  await load(page, url, '/url', { url });
  const deadline = performance.now() + BEGIN_MS;
  const isUnseenJump = () => url.includes('#') && page.mainFrame.url !== url && performance.now() < deadline;
  while (!commands.ended && navigation.changes === changes && (navigation.pendingUrl || isUnseenJump()))
    await sleep(POLL_MS);
  // An error page is recognised by its text, which comes a moment after the document.
  while (!commands.ended && page.mainFrame.url === 'about:blank' && navigation.loadState !== 'load')
    await sleep(POLL_MS);
  if (navigation.error && navigation.changes !== changes)
    throw new ReinsError('navigation_failed', `Navigation failed: ${navigation.error}`);
}

export async function traverse(page: WebDriverPage, delta: 1 | -1): Promise<boolean> {
  const { navigation } = page;
  const { changes } = navigation;
  const hasMoved = () => navigation.changes !== changes || navigation.pendingUrl !== undefined;
  await page.commands.atTop(() => page.context.session.send('POST', delta < 0 ? '/back' : '/forward'));
  for (const end = performance.now() + BEGIN_MS; !hasMoved() && performance.now() < end; await sleep(POLL_MS))
    await page.poll();
  return hasMoved();
}

export const reload = (page: WebDriverPage) => load(page, page.mainFrame.url.replace(/#.*/s, ''), '/refresh');

export async function stopLoading(page: WebDriverPage): Promise<void> {
  await page.commands.atTop(() => page.context.session.execute('window.stop()'));
  page.navigation.abandon();
  await page.poll();
}

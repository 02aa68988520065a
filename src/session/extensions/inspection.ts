import { need } from '../../engines/capabilities.ts';
import type { Page } from '../../page/page.ts';
import { reactHookScript } from '../../page/react.ts';
import { keepLogs } from '../page-log.ts';
import type { SessionExtension } from './index.ts';

/** Says once for each document that it has tools. Their names are the page's text, and wait to be asked for. */
function announceWebTools(page: Page): Promise<void> | undefined {
  const { webTools } = page.driver.capabilities;
  let announcedFor: string | undefined;
  webTools?.events.on('changed', () => {
    const { documentId } = page.driver.mainFrame;
    if (announcedFor === documentId || !webTools.list().length) return;
    announcedFor = documentId;
    page.tell('session', 'The page offers WebMCP tools: `reins webmcp list`');
  });
  return webTools?.enable();
}

export const inspection: SessionExtension = async (_op, session) => {
  const { enable, webmcp } = session.settings;
  const reactHook = enable?.includes('react-devtools') ? await reactHookScript() : undefined;
  await session.setUpEachTab(({ page }) => {
    keepLogs(page);
    return Promise.all([webmcp && announceWebTools(page), reactHook && need(page.driver, 'initScripts')(reactHook)]);
  });
};

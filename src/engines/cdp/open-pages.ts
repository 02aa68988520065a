// The pages that were open before Reins attached. None is attached to until it is asked for.
import { setTimeout as sleep } from 'node:timers/promises';
import { ignore, ReinsError } from '../../base/errors.ts';
import type { ContextCapabilities, OpenPage } from '../capabilities.ts';
import { type CdpSession, logUnlessGone } from './connection.ts';
import type { CdpContext } from './context.ts';

/** A page that takes longer to answer is taken to be discarded or frozen. */
const AWAKE_LIMIT_MS = 1000;

const awakeLimit = () => sleep(AWAKE_LIMIT_MS, undefined, { ref: false });

async function isVisible(root: CdpSession, targetId: string): Promise<boolean> {
  const { sessionId } = await root.send('Target.attachToTarget', { targetId, flatten: true });
  const asked = root.connection.adopt(sessionId, root).send('Runtime.evaluate', { expression: '!document.hidden' });
  const answer = await Promise.race([asked.catch(ignore), awakeLimit()]);
  root.send('Target.detachFromTarget', { sessionId }).catch(ignore);
  return answer?.result.value === true;
}

async function front(root: CdpSession, pages: OpenPage[]): Promise<OpenPage | undefined> {
  const tabs = (await root.send('Target.getTargets', { filter: [{ type: 'tab' }] }).catch(ignore))?.targetInfos ?? [];
  // Recent builds say which tab of each window is the active one. Otherwise every page has to be asked.
  const active = tabs.filter(({ embedderData }) => embedderData?.tabActive === true);
  const candidates = active.length ? pages.filter((page) => active.some(({ url }) => url === page.url)) : pages;
  if (candidates.length < 2) return candidates[0];
  const askEach = candidates.map(async (page) => ((await isVisible(root, page.id)) ? page : Promise.reject()));
  return Promise.any(askEach).catch(() => candidates[0]);
}

export function openPages(context: CdpContext): ContextCapabilities['openPages'] {
  const { browser } = context;
  const { root, solePageId } = browser;

  async function describeAll(): Promise<Omit<OpenPage, 'isTaken'>[]> {
    if (solePageId) {
      const { currentIndex, entries } = await root.send('Page.getNavigationHistory');
      return [{ id: solePageId, url: entries[currentIndex]?.url ?? '', title: entries[currentIndex]?.title ?? '' }];
    }
    const [{ targetInfos }, isolated] = await Promise.all([
      root.send('Target.getTargets', {}),
      root.send('Target.getBrowserContexts').catch(ignore),
    ]);
    return targetInfos
      .filter(({ type, subtype, url }) => /^(page|webview)$/.test(type) && !subtype && !url.startsWith('devtools:'))
      .filter(({ browserContextId = '' }) => !isolated?.browserContextIds.includes(browserContextId))
      .map(({ targetId, url, title }) => ({ id: targetId, url, title }));
  }

  return {
    solePageId,
    list: async () => (await describeAll()).map((page) => ({ ...page, isTaken: !!browser.holderOf(page.id) })),
    front: (pages) => front(root, pages),
    async join(targetId) {
      if (!solePageId) await browser.join(targetId, context);
      else if (!context.pages.size) context.adopt(root, { targetId });
      const page = context.pages.get(targetId);
      if (!page) throw new ReinsError('tab_gone', 'The tab has closed.');
      // Showing a tab is the one way to have the browser load it again.
      if (!(await Promise.race([page.ready, awakeLimit()]))) await page.bringToFront();
      await page.ready;
      return page;
    },
    async leave({ id }) {
      const sessionId = context.pages.get(id)?.session.id;
      if (sessionId)
        await root.send('Target.detachFromTarget', { sessionId }).catch(logUnlessGone('detaching from a tab'));
    },
  };
}

// The tabs that were open before Reins attached. None is set up or listened to until it is asked for.
import { setTimeout as sleep } from 'node:timers/promises';
import { ignore, ReinsError } from '../../base/errors.ts';
import type { ContextCapabilities } from '../capabilities.ts';
import { pageEnded } from '../errors.ts';
import type { BidiContext } from './context.ts';
import { SANDBOX } from './sandbox.ts';
import { plainOf } from './values.ts';

/** A tab that takes longer to answer is busy or behind a dialog. */
const ANSWER_LIMIT_MS = 1000;

export function openPages(context: BidiContext): ContextCapabilities['openPages'] {
  const { browser } = context;
  const holderOf = (id: string) => [...browser.contexts].find(({ pages }) => pages.has(id));

  async function evaluateIn(id: string, expression: string): Promise<unknown> {
    const target = { context: id, sandbox: SANDBOX };
    const asked = browser.send('script.evaluate', { expression, target, awaitPromise: false }).catch(ignore);
    const answer = await Promise.race([asked, sleep(ANSWER_LIMIT_MS, undefined, { ref: false })]);
    return answer?.type === 'success' ? plainOf(answer.result) : undefined;
  }

  return {
    solePageId: undefined,
    async list() {
      const { contexts: tabs } = await browser.send('browsingContext.getTree', { maxDepth: 0 });
      const isolated = [...browser.contexts].flatMap(({ id, isShared }) => (isShared ? [] : id));
      return Promise.all(
        tabs
          .filter(({ userContext }) => !isolated.includes(userContext))
          .map(async ({ context: id, url }) => ({
            id,
            url,
            title: String((await evaluateIn(id, 'document.title')) ?? ''),
            isTaken: holderOf(id) !== undefined,
          })),
      );
    },
    async front(pages) {
      const ranks = await Promise.all(
        pages.map(({ id }) => evaluateIn(id, 'document.hidden ? 0 : 1 + document.hasFocus()')),
      );
      return pages[ranks.indexOf(2)] ?? pages[ranks.indexOf(1)];
    },
    async join(id) {
      const [tab] = (await browser.send('browsingContext.getTree', { root: id }).catch(ignore))?.contexts ?? [];
      if (!tab) throw pageEnded('closed');
      if ((holderOf(id) ?? context) !== context) throw new ReinsError('tab_busy', 'Another session is using that tab.');
      const page = context.adopt({ ...tab, originalOpener: null });
      await page.ready;
      return page;
    },
    leave: async ({ id }) => context.pages.get(id)?.detach(),
  };
}

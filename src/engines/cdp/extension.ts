// A browser behind the Reins extension, which answers as a browser would that had only the agent's tabs.
import type { Protocol } from 'devtools-protocol';
import { HAND_BACK, type TabLoss } from '../../extension/protocol.ts';
import { need } from '../capabilities.ts';
import type { BrowserOwnership, ContextOptions, PageDriver } from '../driver.ts';
import { tabLost } from '../errors.ts';
import { scriptedArea } from '../storage-scripts.ts';
import { keepSupported } from '../support.ts';
import type { Transport } from '../transport.ts';
import { CdpBrowser } from './browser.ts';
import { logUnlessGone } from './connection.ts';
import type { CdpContext } from './context.ts';

/** The protocol's own way to storage takes any origin, so the extension does not offer it. */
function reachStorageByScript(page: PageDriver): void {
  const run = need(page, 'agentScript');
  need(page, 'webStorage').area = async (frame, name) => scriptedArea(page, frame, name, (body) => run(frame, body));
}

export class ExtensionBrowser extends CdpBrowser {
  constructor(transport: Transport, ownership: BrowserOwnership) {
    super(transport, ownership);
    this.root.connection.sortsKeys = true;
    // This listener comes before those of the pages, which would take it that the tab has closed.
    this.root.on('Target.detachedFromTarget', (event: Protocol.Target.DetachedFromTargetEvent & { loss?: TabLoss }) => {
      const { targetId = '', loss } = event;
      const page = this.holderOf(targetId)?.pages.get(targetId);
      if (!page || !loss) return;
      page.loss = loss;
      page.session.end(tabLost(loss));
    });
  }

  override async newContext(options: ContextOptions): Promise<CdpContext> {
    const context = await super.newContext({
      ...options,
      preparePage: (page) => {
        keepSupported('extension', page.capabilities);
        reachStorageByScript(page);
        this.#closeEvenIfCutOff(page);
        return options.preparePage(page);
      },
    });
    keepSupported('extension', context.capabilities);
    const openPages = need(context, 'openPages');
    // The extension lists tabs in the order that they were shared.
    openPages.front = async (pages) => pages.findLast(({ isTaken }) => !isTaken);
    openPages.leave = async ({ id }) =>
      void (await this.root.sendRaw(HAND_BACK, { targetId: id }).catch(logUnlessGone('handing a tab back')));
    return context;
  }

  #closeEvenIfCutOff(page: PageDriver): void {
    const close = page.close.bind(page);
    page.close = async () => {
      if (page.loss !== 'offLimits') return close();
      await this.root.send('Target.closeTarget', { targetId: page.id }).catch(logUnlessGone('closing a tab'));
    };
  }
}

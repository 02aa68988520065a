// Lightpanda runs a page's scripts but draws nothing, and has one page on each connection.
import { ReinsError } from '../../base/errors.ts';
import type { ContextOptions } from '../driver.ts';
import { keepSupported } from '../support.ts';
import { CdpBrowser } from './browser.ts';
import type { CdpContext } from './context.ts';

const lacks = (what: string) =>
  new ReinsError('unsupported', `Lightpanda ${what}.`, { hint: 'Use a session with --engine chrome.' });

export class LightpandaBrowser extends CdpBrowser {
  /** Its one thread also runs the page's scripts, so its silence does not mean that it has frozen. */
  override ping(): Promise<unknown> {
    return Promise.resolve();
  }

  /** It gives the number of some Chrome, which says nothing about it. */
  override async start(): Promise<void> {
    await super.start();
    this.version = undefined;
  }

  override async newContext(options: ContextOptions): Promise<CdpContext> {
    const context = await super.newContext({
      ...options,
      preparePage(page) {
        keepSupported('lightpanda', page.capabilities);
        // Lightpanda would answer with a placeholder image.
        page.screenshot = () => Promise.reject(lacks('draws nothing, so it has no screenshots'));
        // Lightpanda makes every isolated world in the main frame, so a frame would be read as a copy of the page.
        page.contentFrame = async () => undefined;
        return options.preparePage(page);
      },
    });
    keepSupported('lightpanda', context.capabilities);
    const newPage = context.newPage.bind(context);
    context.newPage = () => (context.pages.size ? Promise.reject(lacks('has only one tab in a session')) : newPage());
    return context;
  }
}

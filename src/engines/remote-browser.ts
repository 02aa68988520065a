// Adapts a browser on another machine, which cannot read or write this machine's files.
import { ignore, ReinsError } from '../base/errors.ts';
import { CdpBrowser } from './cdp/browser.ts';
import { logUnlessGone } from './cdp/connection.ts';
import { CdpContext } from './cdp/context.ts';
import type { BrowserDriver, PageDriver } from './driver.ts';
import { sendFiles } from './send-files.ts';

async function refuseChooser(): Promise<never> {
  const message = 'The browser is on another machine, so only a file input can be given files. Nothing was uploaded.';
  throw new ReinsError('unsupported', message, {
    hint: '`reins upload input[type=file] PATH` reaches a hidden input.',
  });
}

async function refuseDownload(): Promise<never> {
  throw new ReinsError('unsupported', 'The browser is on another machine, so its downloads cannot be saved here.', {
    hint: "Fetch the file's address in the page with `reins eval`, or use a local browser.",
  });
}

function uploadByContent(page: PageDriver): void {
  page.setFiles = (frame, input, paths) => sendFiles(page, frame, input, paths);
  page.capabilities.fileChooser = { intercept: refuseChooser, drop: refuseChooser };
}

/** The same browser, with uploads sent by content and downloads refused. */
export function asRemoteBrowser(browser: BrowserDriver): BrowserDriver {
  return {
    events: browser.events,
    version: browser.version,
    get connected() {
      return browser.connected;
    },
    close: () => browser.close(),
    async newContext(options) {
      const context = await browser.newContext({
        ...options,
        // A cloud's Chromium may refuse an absolute path, and Firefox refuses a relative one.
        downloadFolder: browser instanceof CdpBrowser ? 'downloads' : options.downloadFolder,
        preparePage(page) {
          uploadByContent(page);
          return options.preparePage(page);
        },
      });
      // Downloads are denied, since nobody could fetch them from that machine. A person's own settings stay.
      if (context instanceof CdpContext && !context.isShared) {
        const denial = { behavior: 'deny', browserContextId: context.id, eventsEnabled: true } as const;
        await context.browser.root
          .send('Browser.setDownloadBehavior', denial)
          .catch(logUnlessGone('denying downloads'));
      }
      // This listener is the first, so the others see the refusal.
      context.events.on('download', (download) => {
        download.finished.catch(ignore);
        download.finished = refuseDownload();
      });
      return context;
    },
  };
}

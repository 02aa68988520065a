// A file chooser that a person has opened from afar. It is answered with files that they upload.
import { ignore } from '../base/errors.ts';
import { stateOf } from '../base/state.ts';
import type { FileChooser } from '../engines/capabilities.ts';
import type { Page } from '../page/page.ts';

/** A page may open a chooser for this long after a press. Later ones are an agent's, or belong in the browser's window. */
const ACTIVATION_MS = 5000;

interface FileRequest {
  chooser: FileChooser;
  documentId: string;
  /** Those that have been uploaded so far. */
  paths: string[];
}

const stateOfPage = stateOf(
  (_: Page): { request?: FileRequest; catching?: Promise<Disposable>; timer?: NodeJS.Timeout } => ({}),
);

export function fileRequestOf(page: Page): FileRequest | undefined {
  const { request } = stateOfPage(page);
  return request?.documentId === page.driver.mainFrame.documentId ? request : undefined;
}

export function endFileRequest(page: Page): void {
  stateOfPage(page).request = undefined;
}

export async function stopCatchingChoosers(page: Page): Promise<void> {
  const state = stateOfPage(page);
  const { catching, timer } = state;
  clearTimeout(timer);
  state.catching = undefined;
  (await catching?.catch(ignore))?.[Symbol.dispose]();
}

/** To be called before each press of a person's. */
export async function catchChoosers(page: Page): Promise<void> {
  const state = stateOfPage(page);
  state.catching ??= page.driver.capabilities.fileChooser?.intercept((chooser) => {
    state.request = { chooser, documentId: page.driver.mainFrame.documentId, paths: [] };
  });
  clearTimeout(state.timer);
  state.timer = setTimeout(() => void stopCatchingChoosers(page), ACTIVATION_MS).unref();
  // A browser on another machine refuses.
  await state.catching?.catch(ignore);
}

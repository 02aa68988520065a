import script from 'inpage:tools/save-picker';
import { randomUUID } from 'node:crypto';
import { ignore } from '../base/errors.ts';
import type { Doc } from './page.ts';
import type { PageCall } from './targets.ts';

const REMOVAL_LIMIT_MS = 500;

/** Until disposed of, a file that the document writes through its save picker becomes a download. */
export async function divertSavePicker({ op, page }: PageCall, { frame }: Doc) {
  const key = JSON.stringify(randomUUID());
  const run = async (source: string) => (await page.ask(op, () => page.driver.evaluate(frame, source))).value === true;
  const hasPicker = await run(`(() => { ${script}; return exports.install(${key}) })()`);
  return {
    wasOpened: async () => hasPicker && (await run(`window[${key}]?.wasOpened`).catch(ignore)) === true,
    async [Symbol.asyncDispose]() {
      // This is sent even if the call has timed out.
      const removed = hasPicker && page.driver.evaluate(frame, `window[${key}]?.remove()`).catch(ignore);
      await op.within(REMOVAL_LIMIT_MS, Promise.resolve(removed)).catch(ignore);
    },
  };
}

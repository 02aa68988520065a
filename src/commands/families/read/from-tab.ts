import script from 'inpage:tools/rendered';
import { showsPdf } from '../../../page/pdf/file.ts';
import { pagesShownIn } from '../../../page/pdf/text.ts';
import { settleBeforeReading } from '../../../page/report/observe.ts';
import type { BaseContext } from '../../../pipeline/command.ts';
import { Redactor } from '../../../pipeline/redact.ts';
import { readTab } from '../../shared/read-tab.ts';
import { LARGEST_BYTES, tooLarge } from './limit.ts';

export function readFromTab(context: BaseContext, part: 'shown' | 'source' | 'url') {
  return readTab(context, { words: 'read', power: 'read' }, async ({ op, page, session, settings }) => {
    await settleBeforeReading(op, page, settings.settle, settings.settleMs);
    const { frame } = page.scope;
    if (part === 'url') return { url: frame.url, html: '' };
    if (await showsPdf(op, page, page.scope)) {
      const pdf = Redactor.of(session).mask(await pagesShownIn(op, page, page.scope));
      return { url: frame.url, html: '', pdf };
    }
    const taking = `(() => { ${script}; return exports.${part}().slice(0, ${LARGEST_BYTES + 1}) })()`;
    const html = String((await page.ask(op, () => page.driver.evaluate(frame, taking))).value);
    if (html.length > LARGEST_BYTES) throw tooLarge();
    // It is masked before it is converted, since Markdown's escapes would disguise a secret.
    return { url: frame.url, html: Redactor.of(session).mask(html) };
  });
}

import { stat } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { unescape as percentDecoded } from 'node:querystring';
import { arg } from '../../base/argument.ts';
import { except, ignore, ReinsError } from '../../base/errors.ts';
import { count, oneLine } from '../../base/text.ts';
import { makeScratch } from '../../hosts/scratch.ts';
import { click } from '../../page/input/pointer.ts';
import type { Doc, Page } from '../../page/page.ts';
import { patienceOf, type Target } from '../../page/targets.ts';
import { checkNotConfigFile } from '../../pipeline/checks/config-files.ts';
import { ACTS_ON_TAB, command, type TabContext } from '../../pipeline/command.ts';
import type { SavedFile } from '../../session/downloads.ts';
import { copyBeside, safeFileName, writePrivate } from '../../store/files.ts';
import { actOn } from '../shared/element-actions.ts';

/** Undefined if the document is no PDF. */
async function saveShownPdf({ op }: TabContext, page: Page, doc: Doc, path: string): Promise<SavedFile | undefined> {
  const about = await page.call(op, doc, 'about').catch(except('document_gone', 'dialog_open', 'tab_gone'));
  if (!about?.isPdf) return undefined;
  const bytes = await (await import('../../page/pdf/file.ts')).fetchPdf(op, page, doc);
  await writePrivate(path, bytes);
  const name = /^(blob|data):/.test(about.url) ? '' : percentDecoded(basename(new URL(about.url).pathname));
  const suggestedFilename = safeFileName(`${name.replace(/\.pdf$/i, '') || 'download'}.pdf`);
  return { path, bytes: bytes.length, url: about.url, suggestedFilename };
}

async function saveByClick(context: TabContext, selector: string, path: string): Promise<SavedFile> {
  const { op, page, session } = context;
  const { divertSavePicker } = await import('../../page/save-picker.ts');
  const { documentId } = page.top.frame;
  using _diversion = session.downloads.divertNext(page, path);
  await using _pdfs = await page.driver.capabilities.pdfDownloads?.(() => page.driver.frames().map(({ id }) => id));
  let picker: Awaited<ReturnType<typeof divertSavePicker>> | undefined;
  await using _picker = { [Symbol.asyncDispose]: async () => picker?.[Symbol.asyncDispose]() };
  const press = async (target: Target) => {
    picker = await divertSavePicker(context, target.doc);
    await click(context, target);
  };
  return await actOn(context, selector, press, {
    isChange: () => true,
    async verify({ element }, { pending }) {
      const find = async () => {
        const started = session.downloads.claim(page);
        if (started) return started;
        // A PDF that the page has made itself comes by no request, and so reaches the viewer.
        const shown = page.followedPopup ?? (page.top.frame.documentId === documentId ? undefined : page);
        const saved = shown && (await saveShownPdf(context, shown, shown.top, path));
        return saved && { saved: Promise.resolve(saved) };
      };
      // A server that is still being waited for may yet answer with the file, and a page may still be writing it.
      const early = await op.poll(find, pending.length ? op.remainingMs - 200 : patienceOf(context));
      const isWriting = !early && (await picker?.wasOpened());
      const started = isWriting ? await op.poll(find, op.remainingMs - 200) : early;
      const outcome = isWriting ? 'the page did not finish the file that it asked to save' : 'no download started';
      if (!started) throw new ReinsError('not_verified', `${element} was clicked, but ${outcome}.`);
      op.waitingFor = 'the download to finish';
      return { ...(await op.race(started.saved)), verified: true };
    },
  });
}

async function saveTo(context: TabContext, selector: string | undefined, path: string): Promise<SavedFile> {
  if (selector !== undefined) return saveByClick(context, selector, path);
  const saved = await saveShownPdf(context, context.page, context.page.scope, path);
  if (saved) return saved;
  throw new ReinsError('missing_arguments', 'The tab shows no PDF, so `download` needs an element to click.', {
    hint: 'Usage: reins download SEL PATH',
  });
}

export const download = command({
  words: 'download',
  summary: 'Click an element, and save the download that it starts',
  details:
    'That may be a PDF that the browser would show, or a file that the page writes through its save picker. Without an element, it saves the PDF that the tab shows.',
  examples: ['download e9 report.csv', 'download e9 ./reports', 'download statement.pdf'],
  args: {
    selector: arg.selector().optional(),
    path: arg.path("The file to save, or an existing folder, where it gets the site's name for it"),
  },
  arrange: ([first, second]) => (second === undefined ? { path: first } : { selector: first, path: second }),
  ...ACTS_ON_TAB,
  policy: ['download', 'click'],
  profiles: ['debug'],
  role: 'step',
  needs: ['downloads'],
  async run({ selector, path }, context) {
    if (!(await stat(path).catch(ignore))?.isDirectory())
      return { ...(await saveTo(context, selector, path)), verified: true };
    // The file's name is not known until the download starts.
    const temporary = await makeScratch('download', context.caller.env);
    try {
      const saved = await saveTo(context, selector, join(temporary.path, 'file'));
      await checkNotConfigFile([join(path, saved.suggestedFilename)], context);
      return { ...saved, path: await copyBeside(saved.path, path, saved.suggestedFilename), verified: true };
    } finally {
      await temporary.remove();
    }
  },
  render: ({ path, bytes }) => `✓ Downloaded ${oneLine(path)} (${count(bytes, 'byte')})`,
});

// The file behind a browser's PDF viewer. The viewer keeps it to itself, so the document asks for its own address again,
// which the cache answers where it may, and otherwise the server, with the session's cookies.
import { fileURLToPath } from 'node:url';
import { hasCode, messageOf, ReinsError } from '../../base/errors.ts';
import { readNamedFile } from '../../base/named-file.ts';
import type { Operation } from '../../base/operation.ts';
import type { PdfTool } from '../../inpage/tools/protocol.ts';
import type { Doc, Page } from '../page.ts';
import { pageTool } from '../tools.ts';

export const LARGEST_PDF_MB = 50;
const PART_BYTES = 3 << 20;

const pdfTool = pageTool<PdfTool>('pdf', async () => (await import('inpage:tools/pdf')).default);

/** The mark may come after a little else. */
export const isPdf = (bytes: Buffer) => bytes.subarray(0, 1024).includes('%PDF-');

export const showsPdf = async (op: Operation, page: Page, doc: Doc) => (await page.call(op, doc, 'about')).isPdf;

export async function fetchPdf(op: Operation, page: Page, doc: Doc): Promise<Buffer> {
  const { url } = await page.call(op, doc, 'about');
  if (url.startsWith('file:'))
    return readNamedFile(fileURLToPath(url), LARGEST_PDF_MB).catch((error: unknown) => {
      throw new ReinsError('file_error', `Cannot read the PDF: ${messageOf(error)}.`);
    });
  if (page.postedFrames.has(doc.frame.id))
    throw new ReinsError('unsupported', 'The PDF is the answer to a form, which is not sent twice.', {
      hint: "Go back, and give the form's button to `reins download`.",
    });
  const fetched = await pdfTool({ op, page }, doc, 'fetch', LARGEST_PDF_MB * 2 ** 20).catch((error: unknown) => {
    if (!hasCode(error, 'failed', 'evaluation_failed')) throw error;
    return { outcome: 'refused' as const };
  });
  if (fetched.outcome === 'tooLarge')
    throw new ReinsError('limit_reached', `The PDF is larger than the ${LARGEST_PDF_MB} MB that Reins reads.`, {
      hint: 'Give its link to `reins download`.',
    });
  if (fetched.outcome === 'refused')
    throw new ReinsError('failed', 'The PDF is on show, but its address does not give it a second time.', {
      hint: 'Take a `reins screenshot`, or give its link to `reins download`.',
    });
  const parts: Buffer[] = [];
  for (let from = 0; from < fetched.size; from += PART_BYTES)
    parts.push(Buffer.from(await pdfTool({ op, page }, doc, 'part', from, from + PART_BYTES), 'base64'));
  return Buffer.concat(parts);
}

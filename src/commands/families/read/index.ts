import { arg } from '../../../base/argument.ts';
import { hasCode, ReinsError } from '../../../base/errors.ts';
import type { Operation } from '../../../base/operation.ts';
import { quote } from '../../../base/text.ts';
import { type BaseContext, command } from '../../../pipeline/command.ts';
import { inWorker } from '../../../worker/run.ts';
import type { Found } from './sources.ts';

interface Wanted {
  raw: boolean;
  requireMd: boolean;
  outline: boolean;
  filter: string | undefined;
  llms: 'index' | 'full' | undefined;
}

async function find(context: BaseContext, given: string | undefined, wanted: Wanted): Promise<Found & { url: string }> {
  let url = given;
  if (url === undefined) {
    const { readFromTab } = await import('./from-tab.ts');
    const needsHttp = wanted.llms || wanted.requireMd;
    const tab = await readFromTab(context, needsHttp ? 'url' : wanted.raw ? 'source' : 'shown');
    url = tab.url;
    const shown = { text: tab.html, isHtml: !wanted.raw, source: 'active-tab-html', contentType: 'text/html' };
    if (tab.pdf) return { text: '', pdf: tab.pdf, source: 'pdf', contentType: 'application/pdf', url, finalUrl: url };
    if (!needsHttp) return { ...shown, url, finalUrl: url };
  }
  const { readFromWeb } = await import('./from-web.ts');
  const found = await readFromWeb(context, url, wanted);
  return { ...found, url: Object.assign(new URL(url), { username: '', password: '' }).href };
}

async function convert(op: Operation, html: string, url: string): Promise<string> {
  op.waitingFor = 'the page to be turned into text';
  const markdown = await inWorker(op, 'markdownOf', Buffer.from(html), url).catch((error: unknown) => {
    if (!hasCode(error, 'failed', 'internal')) throw error;
    throw new ReinsError('failed', `The page could not be turned into text. ${error.message}`, {
      hint: '--raw prints it as it is.',
    });
  });
  return markdown.toString().trim();
}

async function narrow(op: Operation, text: string, url: string, { llms, raw, outline, filter }: Wanted) {
  const wants = outline ? 'outline' : llms === 'index' && !raw ? 'links' : filter && 'sections';
  return wants ? inWorker(op, 'narrow', text, url, { wants, filter }) : text;
}

export const read = command({
  words: 'read',
  summary: 'Print a page or PDF as Markdown: a URL without a browser, or else the tab as it is rendered',
  details:
    "For a URL it prefers the site's own Markdown: by content type, at URL.md, or linked from the nearest llms.txt. It sends no cookies and runs no scripts, and takes at most 10 MB.",
  examples: [
    'read',
    'read example.com/guide --outline',
    'read example.com/guide --filter install',
    'read docs.example.com --llms index --filter auth',
  ],
  args: { url: arg.url('The address; without one, the tab').optional() },
  flags: {
    outline: arg.flag('Only the headings'),
    filter: arg.text('Only the sections, headings or links that hold this text').optional(),
    llms: arg.choice(['index', 'full'], 'The links of the nearest llms.txt, or the nearest llms-full.txt').optional(),
    pages: arg.text('Only these pages of a PDF, such as 3 or 2-5').optional().named('RANGE'),
    raw: arg.flag('The body as it is'),
    requireMd: arg.flag('Fail unless the site gives text/markdown'),
  },
  scope: 'daemon',
  reach: 'session',
  usesSession: ({ url }) => url === undefined,
  effect: 'read',
  duringDialog: 'run',
  policy: ['read'],
  profiles: ['core'],
  async run({ url: given, pages, ...wanted }, context) {
    const { raw, outline, filter } = wanted;
    if (raw && (outline || filter))
      throw new ReinsError('usage', '--raw prints the whole body, so it goes with neither --outline nor --filter.');
    const { text, isHtml, pdf, ...found } = await find(context, given, wanted);
    if (pages !== undefined && !pdf) throw new ReinsError('usage', '--pages is for a PDF, which this is not.');
    const plain = pdf ? (await import('./pdf.ts')).markdownOfPdf(pdf, pages) : text;
    const whole = isHtml ? await convert(context.op, text, found.finalUrl) : plain;
    const content = await narrow(context.op, whole, found.finalUrl, wanted);
    if (!whole.trim()) {
      const advice = found.source === 'html-fallback' ? ' If scripts draw it, `reins open` it, then `reins read`.' : '';
      context.warn(`The page has no text.${advice}`);
    } else if (!content)
      context.warn(filter ? `Nothing holds ${quote(filter)}.` : `There are no ${outline ? 'headings' : 'links'}.`);
    return { content, ...found, truncated: false };
  },
  render: ({ content }) => content.replace(/\r?\n$/, ''),
});

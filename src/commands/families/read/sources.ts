// Where the text of a URL comes from: the best source that its site offers.
import { except, ReinsError } from '../../../base/errors.ts';
import { Operation } from '../../../base/operation.ts';
import { oneLine } from '../../../base/text.ts';
import { briefUrl } from '../../../base/urls.ts';
import { isPdf } from '../../../page/pdf/file.ts';
import { isTextual } from '../../../session/network/log.ts';
import { inWorker } from '../../../worker/run.ts';
import { linksIn } from '../../../worker/sections.ts';
import type { Answer, Web } from './web.ts';

/** Looking for something better must not cost the page that is already here. */
const PROBING_MS = 4000;
const MAY_BE_PDF = /^application\/(x-)?pdf$|\/octet-stream$/;

export interface Found {
  text: string;
  isHtml?: boolean;
  /** The lines of each page of a PDF, in place of `text`. */
  pdf?: string[][];
  source: string;
  finalUrl: string;
  contentType: string;
  status?: number;
}

const isMarkdown = ({ contentType }: Answer) => /^text\/(x-)?markdown$/.test(contentType);
const looksLikeHtml = (text: string) => /^\s*<(!doctype html|html|head|body)\b/i.test(text);

async function take(answer: Answer, source: string): Promise<Found> {
  const { url: finalUrl, contentType, status } = answer;
  return { text: await answer.text(), source, finalUrl, contentType, status };
}

/** Many sites answer any address with their HTML, which then counts as not found. */
async function takeIfText(answer: Answer, source: string, requireMd = false): Promise<Found | undefined> {
  if (!answer.ok || !(isMarkdown(answer) || (answer.contentType === 'text/plain' && !requireMd))) return undefined;
  const found = await take(answer, source);
  return found.text.trim() && !looksLikeHtml(found.text) ? found : undefined;
}

/** Looks beside the page first, then in each folder above it. */
export async function findNearest(web: Web, signal: AbortSignal, url: string, name: string, source: string) {
  const { origin, pathname } = new URL(url);
  const folders = pathname.split('/').filter(Boolean);
  if (/\.[a-z]+$/i.test(pathname)) folders.pop();
  for (let depth = folders.length; depth >= 0; depth--) {
    const address = [origin, ...folders.slice(0, depth), name].join('/');
    const found = await takeIfText(await web.get(address, signal), source);
    if (found) return found;
  }
  return undefined;
}

function pageKey(url: string): string {
  const { origin, pathname, search } = new URL(url);
  return origin + pathname.replace(/(\/index)?(\.html?)?(\.mdx?|\.txt)?\/?$/, '') + search;
}

async function findMarkdownTwin(web: Web, signal: AbortSignal, url: string, requireMd: boolean) {
  const twin = new URL(url);
  twin.pathname = `${twin.pathname.replace(/\/$/, '') || '/index'}.md`;
  const beside = !/\.md\.md$/.test(twin.pathname) && (await web.get(twin.href, signal));
  const found = beside && (await takeIfText(beside, 'md-suffix', requireMd));
  if (found) return found;
  const index = await findNearest(web, signal, url, 'llms.txt', 'llms-index');
  const link = index && linksIn(index.text, index.finalUrl).find((listed) => pageKey(listed.url) === pageKey(url));
  return link && takeIfText(await web.get(link.url, signal), 'llms-link', requireMd);
}

export async function findPage(
  op: Operation,
  web: Web,
  url: string,
  { raw, requireMd }: { raw: boolean; requireMd: boolean },
): Promise<Found> {
  const answer = await web.get(url, op.signal);
  const { ok, status, contentType } = answer;
  const where = briefUrl(answer.url, '');
  const bytes = ok && !raw && !requireMd && MAY_BE_PDF.test(contentType) && (await answer.bytes());
  if (bytes && (isPdf(bytes) || /pdf/.test(contentType))) {
    op.waitingFor = 'the text of the PDF';
    const pdf = await inWorker(op, 'pagesOfPdf', bytes);
    return { text: '', pdf, source: 'pdf', finalUrl: answer.url, contentType, status };
  }
  if (ok && contentType && !isTextual(contentType)) {
    throw new ReinsError('unsupported', `${where} is ${oneLine(contentType)}, which is not text.`, {
      hint: '`reins open URL` shows or downloads it.',
    });
  }
  const page = ok ? await take(answer, raw ? 'raw' : isMarkdown(answer) ? 'markdown' : 'plain') : undefined;
  const isHtml = page && (contentType ? /html/.test(contentType) : looksLikeHtml(page.text));
  const isUsable = page && (isMarkdown(answer) || !requireMd);
  if (isUsable && (raw || !isHtml)) return page;
  if (!raw && (ok || status === 404 || status === 406)) {
    using probing = new Operation(Math.min(PROBING_MS, op.remainingMs / 2), op.signal);
    const twin = await findMarkdownTwin(web, probing.signal, answer.url, requireMd).catch(
      except('timeout', 'navigation_failed', 'limit_reached', 'unsupported', 'denied'),
    );
    if (twin) return twin;
  }
  if (isUsable) return { ...page, isHtml, source: 'html-fallback' };
  if (ok)
    throw new ReinsError('failed', `${where} has no Markdown: it is ${oneLine(contentType) || 'of no stated type'}.`);
  const needsLogin = status === 401 || status === 403;
  throw new ReinsError('navigation_failed', `${where} answered with HTTP ${status}.`, {
    hint: needsLogin ? 'To read it with your logins, run `reins open URL` and then `reins read`.' : undefined,
    data: { status },
  });
}

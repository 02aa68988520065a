// The one place where a command's answer becomes a tool's result.

import { readFile } from 'node:fs/promises';
import type { CallToolResult } from '@modelcontextprotocol/server';
import { ignore } from '../base/errors.ts';
import { shorten } from '../base/text.ts';
import type { McpOptions } from '../commands/ways-in.ts';
import { BYTES_PER_TOKEN } from '../page/snapshot/budget.ts';
import { allPowersOf, type Command } from '../pipeline/command.ts';
import type { Answer } from '../pipeline/reply.ts';
import { type Boundary, boundaryEnd } from '../security/page-text.ts';
import { AGENT_BROWSER_PREFIX } from './agent-browser.ts';

const MOST_PICTURES = 8;
const ATTACHED = '(attached)';

type Content = CallToolResult['content'];

/** How a command's data names a capture. */
interface Capture {
  path?: string;
  diffPath?: string;
  data?: string;
  encoding?: string;
  format?: string;
  frames?: unknown;
}

function capturesIn(command: Command, data: Capture | null): Capture[] {
  // The path that another command gives, such as a download's, is not a picture of the page.
  if (!data || !allPowersOf(command).includes('snapshot')) return [];
  return Array.isArray(data.frames) ? data.frames : [data];
}

async function attach(captures: Capture[], maxImageSize: number) {
  const content: Content = [];
  const images: { width: number; height: number; scale: number }[] = [];
  const notes = new Set<string>();
  if (captures.length > MOST_PICTURES) notes.add(`The last ${MOST_PICTURES} of ${captures.length} are attached.`);
  for (const { diffPath, path = diffPath, data, encoding, format } of captures.slice(-MOST_PICTURES)) {
    const inline = encoding === 'base64' ? data : undefined;
    if (inline && format === 'pdf') {
      content.push({
        type: 'resource',
        resource: { uri: 'reins:page.pdf', mimeType: 'application/pdf', blob: inline },
      });
      continue;
    }
    const file = path && /\.(png|jpe?g|webp)$/i.test(path) ? await readFile(path).catch(ignore) : undefined;
    const bytes = inline ? Buffer.from(inline, 'base64') : file;
    if (!bytes) continue;
    const picture = (await import('./images.ts')).fitPicture(bytes, maxImageSize);
    if (!picture) {
      notes.add('No image is attached: only PNG and JPEG are.');
      continue;
    }
    const { mimeType, width, height, scale } = picture;
    content.push({ type: 'image', mimeType, data: picture.bytes.toString('base64') });
    images.push({ width, height, scale });
    if (scale < 1)
      notes.add(`The image is scaled by ${scale}, to ${width}×${height}. Divide its coordinates by ${scale}.`);
  }
  return { content, images, notes };
}

function withoutInline(answer: Answer, captures: Capture[]): Answer {
  let { stdout } = answer;
  for (const capture of captures) {
    if (capture.encoding !== 'base64' || !capture.data) continue;
    stdout = stdout.replace(capture.data, ATTACHED);
    capture.data = ATTACHED;
  }
  return { ...answer, stdout };
}

function cut(text: string, most: number, boundary: Boundary | undefined): string {
  if (text.length <= most) return text;
  const end = boundary && text.includes(boundary.nonce) ? `\n${boundaryEnd(boundary)}` : '';
  return `${shorten(text, most)}${end}\n[Cut after ${most} of ${text.length} characters. Ask for less, such as one element.]\n`;
}

/** `command` is undefined for a call that was refused before it was sent. */
export async function resultOf(
  given: Answer,
  command: Command | undefined,
  { maxImageSize, maxReplyTokens, toolPrefix }: Omit<McpOptions, 'structured'>,
): Promise<CallToolResult> {
  const captures = command ? capturesIn(command, given.envelope.data) : [];
  const { content, images, notes } = await attach(captures, maxImageSize);
  const { code, envelope, ...printed } = withoutInline(given, captures);
  const most = maxReplyTokens * BYTES_PER_TOKEN;
  const [stdout, stderr] = [
    cut(printed.stdout, most, envelope._boundary),
    cut(printed.stderr, most, envelope._boundary),
  ];
  const text = [stdout, stderr, ...notes].map((part) => part.replace(/\n$/, '')).filter(Boolean);
  // A client may show a model only the structured result, so it has the same budget.
  const response =
    envelope.truncated || JSON.stringify(envelope.data).length > most
      ? { ...envelope, data: null, report: undefined, truncated: true, text: stdout }
      : envelope;
  const structured =
    toolPrefix === AGENT_BROWSER_PREFIX ? { exitCode: code, stdout, stderr, response } : { ...response };
  return {
    content: [{ type: 'text', text: text.join('\n') || '(empty)' }, ...content],
    structuredContent: images.length ? { ...structured, images } : structured,
    isError: code !== 0,
  };
}

// Pictures, PDFs and the console.
import type { Log } from 'webdriver-bidi-protocol';
import { Emitter } from '../../base/emitter.ts';
import type { ConsoleMessage, PageCapabilities } from '../capabilities.ts';
import type { ScreenshotRequest } from '../driver.ts';
import type { PageParts } from './page.ts';
import { callInSandbox, text, translateDocumentLoss } from './sandbox.ts';
import { formatArguments, plainOf } from './values.ts';

/** The protocol captures only in device pixels, so this function scales a screenshot inside the page. */
const RESIZE = `async (data, options) => {
  const { scale, type, quality } = JSON.parse(options);
  const picture = await createImageBitmap(new Blob([Uint8Array.from(atob(data), (byte) => byte.charCodeAt(0))]));
  const canvas = document.createElementNS('http://www.w3.org/1999/xhtml', 'canvas');
  canvas.width = Math.max(1, Math.round(picture.width * scale));
  canvas.height = Math.max(1, Math.round(picture.height * scale));
  canvas.getContext('2d').drawImage(picture, 0, 0, canvas.width, canvas.height);
  return canvas.toDataURL(type, quality).split(',')[1];
}`;

export async function screenshot({ id, send }: PageParts, request: ScreenshotRequest): Promise<Buffer> {
  const { clip, scale = 1 } = request;
  const format = { type: `image/${request.format}`, quality: request.quality / 100 };
  const { data } = await send('browsingContext.captureScreenshot', {
    context: id,
    origin: clip ? 'document' : 'viewport',
    clip: clip && { type: 'box', ...clip },
    format: scale === 1 ? format : undefined,
  }).catch(translateDocumentLoss);
  if (scale === 1) return Buffer.from(data, 'base64');
  const resized = await callInSandbox(send, id, RESIZE, [data, JSON.stringify({ scale, ...format })].map(text));
  return Buffer.from(String(plainOf(resized)), 'base64');
}

export function pdf({ id, send }: PageParts): PageCapabilities['pdf'] {
  return async function* ({ landscape, background }) {
    const orientation = landscape ? 'landscape' : 'portrait';
    yield Buffer.from((await send('browsingContext.print', { context: id, background, orientation })).data, 'base64');
  };
}

/** The same event carries uncaught errors, which are passed to the page's `error` event. */
export function followConsole({ incoming, events }: PageParts): PageCapabilities['console'] {
  const messages = new Emitter<{ message: ConsoleMessage }>();
  incoming.on('log.entryAdded', (entry) => {
    const [call] = entry.stackTrace?.callFrames ?? [];
    const place = { url: call?.url, line: (call?.lineNumber ?? 0) + 1, column: (call?.columnNumber ?? 0) + 1 };
    if (entry.type !== 'console') return events.emit('error', { text: entry.text ?? '', ...place });
    const { method, args } = entry as Log.ConsoleLogEntry;
    if (method === 'groupEnd') return;
    const type = method === 'warn' ? 'warning' : method;
    messages.emit('message', { type, text: formatArguments(args), args, source: 'page', ...(call?.url && place) });
  });
  return messages;
}

// Files that a person gives to a page's file chooser.
import { createWriteStream } from 'node:fs';
import type { IncomingMessage } from 'node:http';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { ReinsError } from '../base/errors.ts';
import type { Operation } from '../base/operation.ts';
import { makeScratch } from '../hosts/scratch.ts';
import { endFileRequest, fileRequestOf } from '../live/file-request.ts';
import type { Page } from '../page/page.ts';
import { askFrames } from '../page/report/settle.ts';
import type { Session } from '../session/session.ts';
import type { Tab } from '../session/tab.ts';
import { LARGEST_FILE_MB } from './protocol.ts';

const FRAME_LIMIT_MS = 1000;

function needRequest(page: Page) {
  const request = fileRequestOf(page);
  if (request) return request;
  throw new ReinsError('not_found', 'The page no longer asks for a file.');
}

/** The file lasts as long as the session, since the browser reads it only when the page does. */
export async function receiveFile(
  { session, tab }: { session: Session; tab: Tab },
  query: URLSearchParams,
  body: IncomingMessage,
): Promise<void> {
  const { paths } = needRequest(tab.page);
  if (!(Number(body.headers['content-length']) <= LARGEST_FILE_MB * 1e6))
    throw new ReinsError('limit_reached', `A file can have at most ${LARGEST_FILE_MB} MB.`);
  // The first file starts the list again, in case an earlier try broke off.
  if (query.has('isFirst')) paths.length = 0;
  const name = query.get('name')?.replace(/[\\/:*?"<>|\p{Cc}]|^\.+$/gu, '_') || 'file';
  const folder = await makeScratch('upload', process.env);
  session.onClose(folder.remove);
  const path = join(folder.path, name);
  await pipeline(body, createWriteStream(path, { mode: 0o600 }));
  paths.push(path);
}

export async function giveFiles(op: Operation, page: Page): Promise<void> {
  const { chooser, paths } = needRequest(page);
  endFileRequest(page);
  await chooser.choose(paths);
  await askFrames(op, page, 'forgetPrompts', FRAME_LIMIT_MS);
}

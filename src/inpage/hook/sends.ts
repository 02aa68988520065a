// The requests under way that send something, each with whose doing it is. The daemon asks before it holds one back.
import { apply, safeMap } from '../builtins.ts';
import { type Cause, isOfLoad } from './causes.ts';

const { stringify } = JSON;
const { slice } = String.prototype;

/** Enough to tell a poll from an action's request to the same address. */
const BODY_KEPT = 4000;

const sends = safeMap<unknown, { line: string; body: string }>();

export function noteSend(key: unknown, cause: Cause, request: string, body: unknown): void {
  const origin = cause && !isOfLoad(cause) ? 'action' : 'page';
  sends.set(key, { line: `${origin} ${request}`, body: typeof body === 'string' ? body : '' });
}

export const forgetSend = (key: unknown) => sends.delete(key);

/** Each as the line `origin METHOD URL "the start of its body"`. */
export function listSends(): string {
  let lines = '';
  sends.forEach(({ line, body }) => {
    lines += `${line} ${stringify(apply(slice, body, [0, BODY_KEPT]))}\n`;
  });
  return lines;
}

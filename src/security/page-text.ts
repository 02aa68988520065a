// --content-boundaries and --max-output: how text from a page is set apart, and kept short.
import { randomBytes } from 'node:crypto';
import { oneLine, shorten } from '../base/text.ts';

export interface Boundary {
  nonce: string;
  origin: string;
}

export interface Framing {
  boundary: Boundary | undefined;
  maxOutput: number;
  /** The session started with this `maxOutput`, so a command cannot raise it. */
  isSessionsMost: boolean;
}

/** The nonce is made after the page has had its say, so nothing in the page can hold it. */
export function newBoundary(url: string | undefined): Boundary {
  const origin = url ? oneLine(shorten(url, 200)).replace(/\s/g, encodeURIComponent) : 'unknown';
  return { nonce: randomBytes(16).toString('hex'), origin };
}

export const boundaryEnd = ({ nonce }: Boundary) => `--- END_AGENT_BROWSER_PAGE_CONTENT nonce=${nonce} ---`;

/** Counts whole characters, and never splits one. */
export function truncate(text: string, { maxOutput, isSessionsMost }: Framing): string {
  if (text.length <= maxOutput) return text;
  let [total, end] = [0, 0];
  for (const character of text) if (total++ < maxOutput) end += character.length;
  if (total <= maxOutput) return text;
  const advice = isSessionsMost ? "That is the session's --max-output" : 'Use --max-output to adjust';
  return `${text.slice(0, end)}\n[truncated: showing ${maxOutput} of ${total} chars. ${advice}]`;
}

export function enclose(text: string, boundary: Boundary | undefined): string {
  if (!boundary) return text;
  const start = `--- AGENT_BROWSER_PAGE_CONTENT nonce=${boundary.nonce} origin=${boundary.origin} ---`;
  return `${start}\n${text}\n${boundaryEnd(boundary)}`;
}

// What `--remote` posts to `reins serve`, and what it gets back. No path and no variable of the caller's is in it.
import * as z from 'zod';
import type { Command } from '../commands/command.ts';
import { keysOfKind } from '../commands/command.ts';
import type { Answer } from '../commands/reply.ts';

export const ROUTE = '/v1/call';
/** The most that the files of one call may hold, in either direction. */
export const MOST_FILE_BYTES = 64 * 2 ** 20;
export const MOST_MESSAGE_BYTES = 2 * MOST_FILE_BYTES;

const VALUES = z.record(z.string(), z.unknown());

export const CALL = z.object({
  /** The command's words. */
  command: z.string(),
  /** A path in it is the index of one of `slots`. */
  input: VALUES,
  options: VALUES,
  stdin: z.string().optional(),
  /** The call's files, by their bare names. One that the command reads has its content, in base64. */
  slots: z.array(z.object({ name: z.string(), content: z.string().optional() })).max(1000),
});

export type RemoteCall = z.infer<typeof CALL>;

export interface SentFile {
  /** What the reply calls it. */
  path: string;
  /** The slot that it was written to, if the caller named one. */
  slot: number | undefined;
  name: string;
  content: string;
}

export interface RemoteAnswer extends Answer {
  files: SentFile[];
}

/** The keys of the input that hold paths. */
export function pathKeysOf(command: Command, input: Record<string, unknown>): { key: string; isRead: boolean }[] {
  return keysOfKind(command, input, 'path').map((key) => ({ key, isRead: command.readsFiles?.includes(key) ?? false }));
}

/** Applies `change` to one value, or to each of a list. */
export async function eachOf<T>(value: unknown, change: (one: unknown) => Promise<T>): Promise<T | T[]> {
  if (!Array.isArray(value)) return change(value);
  const changed: T[] = [];
  for (const one of value) changed.push(await change(one));
  return changed;
}

// What `--remote` posts to `reins serve`, and what it gets back. No path and no variable of the caller's is in it.

import * as z from 'zod';
import { keysOfKind, parametersOf } from '../../pipeline/command.ts';
import type { Call } from '../../pipeline/execute.ts';
import type { Answer } from '../../pipeline/reply.ts';

export const ROUTE = '/v1/call';
/** The most that the files of one call may hold, in either direction. */
export const MOST_FILE_BYTES = 64 * 2 ** 20;
export const MOST_MESSAGE_BYTES = 2 * MOST_FILE_BYTES;

const VALUES = z.record(z.string(), z.unknown());

export const CALL = z.object({
  /** The command's words. */
  command: z.string(),
  /** A path in it, or in a step of a batch, is the mark of one of `slots`. */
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

/** Stands for a slot. It looks like a path, so that a step's words mean the same with it. */
export const markOf = (index: number) => `./slot-${index}/`;

export interface NamedFile {
  /** As the call has it. */
  path: string;
  key: string;
  isRead: boolean;
}

export function filesOf({ command, input }: Call): NamedFile[] {
  return keysOfKind(command, input, 'path').flatMap((key) =>
    [input[key]]
      .flat()
      .map((path) => ({ path: String(path), key, isRead: parametersOf(command)[key]?.traits.isRead ?? false })),
  );
}

/** The call with other paths in place of its own. */
export function withPaths(call: Call, others: Map<string, string>): Call {
  const swap = (path: unknown) => others.get(String(path));
  const input = { ...call.input };
  for (const key of keysOfKind(call.command, input, 'path'))
    input[key] = Array.isArray(input[key]) ? input[key].map(swap) : swap(input[key]);
  return { ...call, input };
}

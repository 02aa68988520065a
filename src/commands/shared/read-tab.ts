import { type BaseContext, command, READS_TAB, type TabContext } from '../../pipeline/command.ts';
import { execute } from '../../pipeline/execute.ts';
import type { Reply } from '../../pipeline/reply.ts';
import type { PolicyCategory } from '../../security/categories.ts';

interface OnBehalfOf {
  words: string;
  power: PolicyCategory;
}

/**
 * Reads the tab for a command that may also run without one, and so is given none. It goes through the pipeline under
 * that command's `words`, so that it waits its turn and meets the limits.
 */
export async function runOnTab(
  { op, runtime, caller, options, warn }: BaseContext,
  { words, power }: OnBehalfOf,
  read: (context: TabContext) => Promise<unknown>,
): Promise<Reply> {
  const reading = command({
    words,
    summary: 'Read the tab',
    examples: [],
    ...READS_TAB,
    policy: [power],
    profiles: [],
    run: (_, context) => read(context).then(() => ({})),
    render: () => '',
  });
  const reply = await execute(runtime, { command: reading, input: {}, options }, { ...caller, signal: op.signal });
  for (const { text } of reply.news) warn(text);
  return reply;
}

/** Like `runOnTab`, for what `read` gives. */
export async function readTab<T>(
  context: BaseContext,
  owner: OnBehalfOf,
  read: (context: TabContext) => Promise<T>,
): Promise<T> {
  let seen: T | undefined;
  const { error } = await runOnTab(context, owner, async (onTab) => {
    seen = await read(onTab);
  });
  if (error) throw error;
  return seen as T;
}

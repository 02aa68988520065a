import { type BaseContext, command, READS_TAB, type TabContext } from '../../pipeline/command.ts';
import { execute } from '../../pipeline/execute.ts';
import type { PolicyCategory } from '../../security/categories.ts';

/**
 * Reads the tab for a command that may also run without one, and so is given none.
 * It goes through the pipeline under that command's `words`, so that it waits its turn and meets the limits.
 */
export async function readTab<T>(
  { op, runtime, caller, options, warn }: BaseContext,
  { words, power }: { words: string; power: PolicyCategory },
  read: (context: TabContext) => Promise<T>,
): Promise<T> {
  let seen: T | undefined;
  const look = command({
    words,
    summary: 'Read the tab',
    examples: [],
    ...READS_TAB,
    policy: [power],
    profiles: [],
    async run(_, context) {
      seen = await read(context);
      return {};
    },
    render: () => '',
  });
  const { error, news } = await execute(
    runtime,
    { command: look, input: {}, options },
    { ...caller, signal: op.signal },
  );
  for (const { text } of news) warn(text);
  if (error) throw error;
  return seen as T;
}

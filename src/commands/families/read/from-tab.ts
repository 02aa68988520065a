import script from 'inpage:tools/rendered';
import { arg } from '../../../base/argument.ts';
import { settleBeforeReading } from '../../../page/report/observe.ts';
import { type BaseContext, command } from '../../command.ts';
import { execute } from '../../pipeline.ts';
import { READS_TAB } from '../../traits.ts';
import { LARGEST_BYTES, tooLarge } from './limit.ts';

type Part = 'shown' | 'source' | 'url';

/** `read` needs no browser for a URL, so its work on a tab is a command of its own, which nobody else can call. */
const onTab = command({
  words: 'read',
  summary: "Take the tab's markup",
  examples: [],
  args: { part: arg.choice(['shown', 'source', 'url'], 'What to take') },
  ...READS_TAB,
  policy: ['read'],
  profiles: [],
  async run({ part }, { op, page, settings }) {
    await settleBeforeReading(op, page, settings.settle, settings.settleMs);
    const { frame } = page.scope;
    if (part === 'url') return { url: frame.url, html: '' };
    const taking = `(() => { ${script}; return exports.${part}().slice(0, ${LARGEST_BYTES + 1}) })()`;
    const html = String((await page.ask(op, () => page.driver.evaluate(frame, taking))).value);
    if (html.length > LARGEST_BYTES) throw tooLarge();
    return { url: frame.url, html };
  },
  render: () => '',
});

export async function readFromTab({ op, runtime, caller, options, warn }: BaseContext, part: Part) {
  const call = { command: onTab, input: { part }, options };
  const { data, error, news } = await execute(runtime, call, { ...caller, signal: op.signal });
  for (const { text } of news) warn(text);
  if (error) throw error;
  return data as { url: string; html: string };
}

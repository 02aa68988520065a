import { arg } from '../../base/argument.ts';
import { ReinsError } from '../../base/errors.ts';
import { count } from '../../base/text.ts';
import { originOf } from '../../base/urls.ts';
import { need } from '../../engines/capabilities.ts';
import { press } from '../../page/input/keyboard.ts';
import { marked, sendAndHear } from '../../page/input/proof.ts';
import { watched } from '../../page/report/observe.ts';
import { ACTS_ON_TAB, command, READS_TAB, type TabContext } from '../../pipeline/command.ts';

const CLIPBOARD = { output: 'private' as const, needs: ['clipboard' as const], profiles: ['debug' as const] };

/** The page holds the permission only for the moment that it is used. */
async function withPermission<T>({ op, page, session }: TabContext, use: () => Promise<T>): Promise<T> {
  const origin = originOf(page.url);
  if (!origin)
    throw new ReinsError('unsupported', 'The clipboard is reached through a web page.', { hint: 'Open one first.' });
  await using _permission = await op.race(need(session.context, 'clipboard')(origin));
  return await use();
}

const clipboardRead = command({
  words: 'clipboard read',
  aliases: ['clipboard'],
  summary: "Print the clipboard's text",
  examples: ['clipboard read'],
  ...READS_TAB,
  ...CLIPBOARD,
  policy: ['get'],
  policyNames: ['clipboard'],
  run: async (_, context) => ({
    text: await withPermission(context, () => context.page.call(context.op, context.page.top, 'readClipboard')),
  }),
  render: ({ text }) => text,
});

const clipboardWrite = command({
  words: 'clipboard write',
  summary: 'Put text on the clipboard',
  examples: ['clipboard write "Hello"'],
  args: { text: arg.secret('The text') },
  ...ACTS_ON_TAB,
  ...CLIPBOARD,
  policy: ['interact'],
  policyNames: ['clipboard'],
  async run({ text }, context) {
    await withPermission(context, () => context.page.call(context.op, context.page.top, 'writeClipboard', text));
    return { written: true, length: text.length };
  },
  render: ({ length }) => `✓ The clipboard holds ${count(length, 'character')}`,
});

const clipboardCopy = command({
  words: 'clipboard copy',
  summary: 'Copy the selection, as Control+C does',
  examples: ['clipboard copy'],
  ...ACTS_ON_TAB,
  policy: ['interact'],
  profiles: ['debug'],
  policyNames: ['clipboard'],
  async run(_, context) {
    const copy = () => sendAndHear(context, ['copy'], () => press(context, 'ControlOrMeta+c'));
    return { copied: true, ...(await watched(context.op, context.page, copy)) };
  },
  render: (data) => marked(data, 'Pressed the copy shortcut'),
});

const clipboardPaste = command({
  words: 'clipboard paste',
  summary: 'Paste where the focus is, as Control+V does',
  examples: ['clipboard paste'],
  ...ACTS_ON_TAB,
  policy: ['interact', 'fill'],
  profiles: ['debug'],
  policyNames: ['clipboard'],
  async run(_, context) {
    const paste = () => sendAndHear(context, ['paste'], () => press(context, 'ControlOrMeta+v'));
    return { pasted: true, ...(await context.act(paste)) };
  },
  render: (data) => marked(data, 'Pressed the paste shortcut'),
});

export const clipboard = { clipboardRead, clipboardWrite, clipboardCopy, clipboardPaste };

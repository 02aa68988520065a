import { arg } from '../../base/argument.ts';
import { ReinsError } from '../../base/errors.ts';
import { oneLine } from '../../base/text.ts';
import { describe } from '../../page/describe.ts';
import { holdKeys, insertText, pressKeys, typeText } from '../../page/input/keyboard.ts';
import { parseChord } from '../../page/input/keys.ts';
import { ACTS_ON_TAB, command, type TabContext } from '../../pipeline/command.ts';

const press = command({
  words: 'press',
  aliases: ['key'],
  summary: 'Press keys, one after another',
  examples: ['press Enter', 'press Control+a', 'press Tab Tab Enter'],
  args: { keys: arg.text('A character, a name such as Enter or ArrowDown, or a chord').many().named('KEY') },
  ...ACTS_ON_TAB,
  policy: ['interact'],
  profiles: ['core'],
  role: 'step',
  output: 'private',
  async run({ keys }, context) {
    const chords = keys.map(parseChord);
    await context.act(
      async () => {
        for (const chord of chords) await pressKeys(context, chord);
      },
      { kind: keys.some((key) => /^page(up|down)$/i.test(key)) ? 'scroll' : 'action' },
    );
    return { pressed: keys.join(' ') };
  },
  render: ({ pressed }) => `✓ Pressed ${oneLine(pressed)}`,
});

const holder = <Words extends 'keydown' | 'keyup'>(words: Words, type: 'down' | 'up', summary: string) =>
  command({
    words,
    summary,
    examples: [`${words} Shift`],
    args: { key: arg.text('The key') },
    ...ACTS_ON_TAB,
    policy: ['interact'],
    profiles: ['mobile'],
    role: 'step',
    output: 'private',
    async run({ key }, context) {
      const keys = parseChord(key);
      await context.act(() => holdKeys(context, type, keys));
      return { [words]: key } as Record<Words, string>;
    },
    render: (_, { key }) => `✓ ${oneLine(key)} is ${type}`,
  });

async function focusedElement({ op, page }: TabContext) {
  const focused = await page.call(op, page.top, 'focused');
  return focused ? { element: describe(focused), isSecret: focused.secret } : undefined;
}

const TYPES = { ...ACTS_ON_TAB, policy: ['fill' as const], profiles: ['mobile' as const] };

const keyboardType = command({
  words: 'keyboard type',
  summary: 'Type with real key events wherever the focus is',
  examples: ['keyboard type "hello"'],
  args: { text: arg.secret('What to type') },
  flags: { delay: arg.duration('The pause between keys').optional() },
  ...TYPES,
  role: 'step',
  policyNames: ['keyboard'],
  async run({ text, delay }, context) {
    const { element = 'the page, where nothing has the focus', isSecret } = (await focusedElement(context)) ?? {};
    if (isSecret) context.keepSecret(text);
    await context.act(() => typeText(context, text, delay));
    return { typed: isSecret ? `<${text.length} characters>` : text, element, secret: isSecret || undefined };
  },
  render: ({ element }) => `✓ Typed into ${element}`,
});

const keyboardInsertText = command({
  words: 'keyboard inserttext',
  aliases: ['keyboard insertText'],
  summary: 'Insert text where the focus is, without key events',
  examples: ['keyboard inserttext "hello"'],
  args: { text: arg.secret('What to insert') },
  ...TYPES,
  role: 'step',
  policyNames: ['keyboard', 'inserttext'],
  async run({ text }, context) {
    const focused = await focusedElement(context);
    if (!focused)
      throw new ReinsError('not_actionable', 'Nothing has the focus. Nothing was inserted.', {
        hint: 'Use `reins focus SEL` first, or `reins fill`.',
      });
    if (focused.isSecret) context.keepSecret(text);
    await context.act(() => insertText(context, text));
    return { inserted: true, element: focused.element, secret: focused.isSecret || undefined };
  },
  render: ({ element }) => `✓ Inserted the text into ${element}`,
});

export const keyboard = {
  press,
  keydown: holder('keydown', 'down', 'Press a key and hold it'),
  keyup: holder('keyup', 'up', 'Let go of a key'),
  keyboardType,
  keyboardInsertText,
};

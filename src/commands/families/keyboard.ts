import { arg } from '../../base/argument.ts';
import { ReinsError } from '../../base/errors.ts';
import { oneLine } from '../../base/text.ts';
import { describe } from '../../page/describe.ts';
import { chordFor, holdKeys, insertText, pressKeys, typeText } from '../../page/input/keyboard.ts';
import { inDoubt, marked, PROVEN, sendAndHear } from '../../page/input/proof.ts';
import { hasAny } from '../../page/report/observe.ts';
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
    const chords = await Promise.all(keys.map((key) => chordFor(context, key)));
    const pressAll = async () => {
      for (const chord of chords) await pressKeys(context, chord);
    };
    const proof = await context.act(() => sendAndHear(context, ['keydown'], pressAll), {
      kind: keys.some((key) => /^page(up|down)$/i.test(key)) ? 'scroll' : 'action',
    });
    return { pressed: keys.join(' '), ...proof };
  },
  render: (data) => marked(data, `Pressed ${oneLine(data.pressed)}`),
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
      const keys = await chordFor(context, key);
      const proof = await context.act(() => sendAndHear(context, [words], () => holdKeys(context, type, keys)));
      return { ...({ [words]: key } as Record<Words, string>), ...proof };
    },
    render: (data, { key }) => marked(data, `${oneLine(key)} is ${type}`),
  });

async function focusedElement({ op, page }: TabContext) {
  const focused = await page.call(op, page.top, 'focused');
  return focused ? { element: describe(focused), isSecret: focused.secret } : undefined;
}

/** A page with no field, such as a game's, shows by changing that it has taken the keys. */
function sendText(context: TabContext, send: () => Promise<void>) {
  const sendAll = async () => {
    const proof = await sendAndHear(context, ['input'], send);
    context.page.held.typedIn = context.page.top;
    return proof;
  };
  return context.act(sendAll, {
    compares: true,
    verify: async ({ verified }, { effects }) =>
      verified || hasAny(await effects()) ? PROVEN : inDoubt('No field took the text, and the page shows no change'),
  });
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
    const proof = await sendText(context, () => typeText(context, text, delay));
    return { typed: isSecret ? `<${text.length} characters>` : text, element, secret: isSecret || undefined, ...proof };
  },
  render: (data) => marked(data, `Typed into ${data.element}`),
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
    const proof = await sendText(context, () => insertText(context, text));
    return { inserted: true, element: focused.element, secret: focused.isSecret || undefined, ...proof };
  },
  render: (data) => marked(data, `Inserted the text into ${data.element}`),
});

export const keyboard = {
  press,
  keydown: holder('keydown', 'down', 'Press a key and hold it'),
  keyup: holder('keyup', 'up', 'Let go of a key'),
  keyboardType,
  keyboardInsertText,
};

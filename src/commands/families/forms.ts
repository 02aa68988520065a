import { arg } from '../../base/argument.ts';
import { ReinsError } from '../../base/errors.ts';
import { count, oneLine, quote } from '../../base/text.ts';
import { choose, listChoices } from '../../page/controls/choose.ts';
import { fold } from '../../page/controls/compare.ts';
import { controlsOf } from '../../page/controls/index.ts';
import { describe } from '../../page/describe.ts';
import { inDoubt, marked, PROVEN } from '../../page/input/proof.ts';
import { watched } from '../../page/report/observe.ts';
import { nothingDone, resolve, unlessInterrupted } from '../../page/targets.ts';
import { ACTS_ON_TAB, command } from '../../pipeline/command.ts';
import { actAndCheck, checkOn, renderCheck, typeInto } from '../shared/element-actions.ts';
import { fillAll, renderFill } from '../shared/fill.ts';

const selector = arg.selector();
const FILLS = { ...ACTS_ON_TAB, policy: ['fill' as const], profiles: ['core' as const] };

/** Splits at the first `=` that is not part of the selector, as those in `[name=q]` and `text=Name` are. */
function splitAssignment(assignment: string): [string, string] {
  const [, target, text] =
    /^((?:(?:ref|text|css|xpath)=)?(?:\[[^\]]*\]|"[^"]*"|[^=["])+)=(.*)$/s.exec(assignment) ?? [];
  if (target === undefined || text === undefined)
    throw new ReinsError('usage', '--set takes SEL=TEXT, as in --set e2=hello.');
  return [target, text];
}

const fill = command({
  words: 'fill',
  summary: 'Set any control, or a whole form, and check that it took',
  details:
    'A checkbox takes true or false, a date YYYY-MM-DD, a dropdown or radio group a label, and tags a list with commas.',
  examples: ['fill e2 "ada@example.com"', 'fill e3 --stdin', 'fill --set e2=Ada --set e3=Lovelace'],
  args: { selector: selector.optional(), text: arg.secret('The new content').optional() },
  flags: {
    stdin: arg.flag("Read the text from standard input, which keeps it out of the shell's history"),
    set: arg.secret('A field and its text; repeat it to fill a whole form').many().optional().named('SEL=TEXT'),
  },
  ...FILLS,
  role: 'step',
  async run({ selector: single, text, stdin, set = [] }, context) {
    const entries = set.map(splitAssignment);
    if (single === undefined ? stdin || !entries.length : (text !== undefined) === stdin) {
      throw new ReinsError('missing_arguments', '`fill` takes SEL and either TEXT or --stdin, or else --set SEL=TEXT.');
    }
    if (single !== undefined) {
      const piped = text ?? (await context.op.race(context.caller.readStdin()));
      // `echo` ends one line with a break that was never meant for the field.
      entries.unshift([single, text ?? piped.replace(/^([^\r\n]*)\r?\n$/, '$1')]);
    }
    const fields = await fillAll(
      context,
      entries.map(([target, text], index) => [target, text, stdin && !index]),
    );
    context.recordAs(
      entries.map(([selector, text], index) => ({ input: { selector, text }, isSecret: stdin && !index })),
    );
    return {
      filled: single ?? entries.map(([target]) => target).join(', '),
      fields,
      verified: fields.every(({ verified }) => verified),
      doubt: fields.find(({ doubt }) => doubt)?.doubt,
    };
  },
  render: ({ fields }) => fields.map(renderFill).join('\n'),
});

const type = command({
  words: 'type',
  summary: 'Type into a field with real key events, after what it holds',
  examples: ['type e2 "4071"', 'type e2 "new" --clear --delay 50'],
  args: { selector, text: arg.secret('What to type') },
  flags: { clear: arg.flag('Empty the field first'), delay: arg.duration('The pause between keys').optional() },
  ...FILLS,
  role: 'step',
  run: ({ selector: target, text, ...options }, context) => typeInto(context, target, text, options),
  render: (data) => marked(data, `Typed into ${data.element}`),
});

const checker = <Key extends string>(words: string, key: Key, wanted: boolean, summary: string) =>
  command({
    words,
    summary,
    examples: [`${words} e4`],
    args: { selector },
    ...FILLS,
    role: 'step',
    run: async (input, context) => ({
      ...({ [key]: input.selector } as Record<Key, string>),
      ...(await checkOn(context, input.selector, wanted)),
    }),
    render: (data) => renderCheck(data, wanted),
  });

const select = command({
  words: 'select',
  summary: 'Choose from a dropdown, native or custom, by label or value',
  details: 'For a tree or a cascade, give each step of the way.',
  examples: ['select e5 Large', 'select e6 red green'],
  args: { selector, values: arg.text('The options to choose').many().named('OPTION') },
  ...FILLS,
  role: 'step',
  async run(input, context) {
    const { chosen, ...done } = await actAndCheck(context, input.selector, (target) =>
      choose(context, target, input.values),
    );
    return { selected: chosen.map(({ value }) => value), labels: chosen.map(({ label }) => label), ...done };
  },
  render: (data) =>
    marked(data, `${data.verified ? 'Selected' : 'Picked'} ${data.labels.map(quote).join(', ')} in ${data.element}`),
});

const options = command({
  words: 'options',
  summary: "List a dropdown's choices",
  details: 'A custom dropdown is opened for this, and closed again.',
  examples: ['options e5'],
  args: { selector },
  ...ACTS_ON_TAB,
  policy: ['get', 'click'],
  profiles: [],
  async run(input, context) {
    const { op, page } = context;
    const target = await resolve(context, input.selector, 'act');
    const { choices, isWhole } = await watched(op, page, () => listChoices(context, target));
    if (!choices.length)
      throw new ReinsError('not_found', `${describe(target)} shows no options.`, {
        hint: 'If it suggests as you type, use `reins fill`.',
      });
    if (!isWhole) context.warn('The list may have more options than these.');
    return {
      options: choices.map(({ label, value, selected = false, disabled }) => ({ label, value, selected, disabled })),
      complete: isWhole,
    };
  },
  render: ({ options: choices }) =>
    choices
      .map(({ label, value, selected, disabled }) => {
        const states = [
          selected && 'selected',
          disabled && 'disabled',
          value !== label && `value=${oneLine(value)}`,
        ].filter(Boolean);
        return `- ${quote(label)}${states.length ? ` [${states.join(', ')}]` : ''}`;
      })
      .join('\n'),
});

const selectText = command({
  words: 'select-text',
  summary: 'Select words in an editor, a field or any text',
  examples: ['select-text e4 "quick fox"', 'select-text e4 the --nth 2'],
  args: { selector, words: arg.text('The words, in their case') },
  flags: { nth: arg.integer('Which of several places, counted from 0', { min: 0 }).optional() },
  ...ACTS_ON_TAB,
  policy: ['interact'],
  profiles: [],
  role: 'step',
  async run({ selector: within, words, nth }, context) {
    const { op, page } = context;
    if (!words.trim()) throw new ReinsError('usage', 'There are no words to select.');
    const proof = await actAndCheck(context, within, async (given) => {
      const { target } = await controlsOf(context, given);
      const places = await page.call(op, target.doc, 'countWords', target.id, words);
      const has = `${describe(target)} has ${quote(words)} ${count(places, 'time')}.${nothingDone(context)}`;
      if (places <= (nth ?? 0)) throw new ReinsError('not_found', has);
      if (places > 1 && nth === undefined)
        throw new ReinsError('ambiguous', has, { hint: 'Give more words, or --nth.' });
      await page.call(op, target.doc, 'selectWords', target.id, words, nth ?? 0);
      // An editor learns of a selection from an event that comes later.
      await page.call(op, target.doc, 'nextFrame');
      return async () => {
        const held = await page.call(op, target.doc, 'selectedText').catch(unlessInterrupted);
        if (held === undefined) return inDoubt('The selection could not be read back');
        if (fold(held).replaceAll(' ', '') === fold(words).replaceAll(' ', '')) return PROVEN;
        throw new ReinsError('not_verified', `The page did not let ${quote(words)} stay selected.`);
      };
    });
    return { selected: words, ...proof };
  },
  render: (data) => marked(data, `Selected the words ${quote(data.selected)} in ${data.element}`),
});

export const forms = {
  fill,
  type,
  select,
  options,
  selectText,
  check: checker('check', 'checked', true, 'Check a checkbox, radio button or switch, and make sure of it'),
  uncheck: checker('uncheck', 'unchecked', false, 'Uncheck a checkbox or switch, and make sure of it'),
};

import { arg } from '../../base/argument.ts';
import { ReinsError } from '../../base/errors.ts';
import { oneLine, quote } from '../../base/text.ts';
import { describe } from '../../page/describe.ts';
import { listChoices, select as selectIn, verifySelected } from '../../page/input/choose.ts';
import { resolve } from '../../page/targets.ts';
import { ACTS_ON_TAB, command } from '../../pipeline/command.ts';
import { actOn, checkOn, fillAll, renderCheck, renderFill, typeInto } from '../shared/element-actions.ts';

const selector = arg.selector();
const FILLS = { ...ACTS_ON_TAB, policy: ['fill' as const], profiles: ['core' as const] };

/** Splits at the first `=` that is not part of the selector, as those in `[name=q]` and `text=Name` are. */
function splitAssignment(assignment: string): [string, string] {
  const [, target, text] =
    /^((?:(?:ref|text|css|xpath)=)?(?:\[[^\]]*\]|"[^"]*"|[^=["])+)=(.*)$/s.exec(assignment) ?? [];
  if (target === undefined || text === undefined)
    throw new ReinsError('usage', '--set takes SEL=TEXT, as in --set @e2=hello.');
  return [target, text];
}

const fill = command({
  words: 'fill',
  summary: 'Replace the content of a field or an editor, and check that it took',
  examples: ['fill @e2 "ada@example.com"', 'fill @e3 --stdin', 'fill --set @e2=Ada --set @e3=Lovelace'],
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
    return { filled: single ?? entries.map(([target]) => target).join(', '), fields };
  },
  render: ({ fields }) => fields.map(renderFill).join('\n'),
});

const type = command({
  words: 'type',
  summary: 'Type into a field with real key events, after what it holds',
  examples: ['type @e2 "4071"', 'type @e2 "new" --clear --delay 50'],
  args: { selector, text: arg.secret('What to type') },
  flags: { clear: arg.flag('Empty the field first'), delay: arg.duration('The pause between keys').optional() },
  ...FILLS,
  role: 'step',
  run: ({ selector: target, text, ...options }, context) => typeInto(context, target, text, options),
  render: ({ element }) => `✓ Typed into ${element}`,
});

const checker = <Key extends string>(words: string, key: Key, wanted: boolean, summary: string) =>
  command({
    words,
    summary,
    examples: [`${words} @e4`],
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
  examples: ['select @e5 Large', 'select @e6 red green'],
  args: { selector, values: arg.text('The options to choose').many().named('OPTION') },
  ...FILLS,
  role: 'step',
  async run(input, context) {
    const { element, chosen, verified } = await actOn(
      context,
      input.selector,
      (found) => selectIn(context, found, input.values),
      {
        verify: async ({ follow, element, result: chosen }) => ({
          element,
          chosen,
          verified: await verifySelected(context, await follow(), chosen),
        }),
      },
    );
    return { selected: chosen.map(({ value }) => value), labels: chosen.map(({ label }) => label), element, verified };
  },
  render: ({ labels, element, verified }) =>
    `✓ ${verified ? 'Selected' : 'Clicked the option'} ${labels.map(quote).join(', ')} in ${element}${verified ? '' : ', which does not show its value'}`,
});

const options = command({
  words: 'options',
  summary: "List a dropdown's choices",
  details: 'A custom dropdown is opened for this, and closed again.',
  examples: ['options @e5'],
  args: { selector },
  ...ACTS_ON_TAB,
  policy: ['get', 'click'],
  profiles: [],
  async run(input, context) {
    const target = await resolve(context, input.selector, 'act');
    const choices = await listChoices(context, target);
    if (!choices.length)
      throw new ReinsError('not_found', `${describe(target)} shows no options.`, {
        hint: 'If it suggests as you type, use `reins fill`.',
      });
    return { options: choices.map(({ label, value, selected, disabled }) => ({ label, value, selected, disabled })) };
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

export const forms = {
  fill,
  type,
  select,
  options,
  check: checker('check', 'checked', true, 'Check a checkbox, radio button or switch, and make sure of it'),
  uncheck: checker('uncheck', 'unchecked', false, 'Uncheck a checkbox or switch, and make sure of it'),
};

import { arg } from '../../base/argument.ts';
import { ReinsError } from '../../base/errors.ts';
import { quote } from '../../base/text.ts';
import { marked, type Proof } from '../../page/input/proof.ts';
import { parseQuery, resolve, type Selector } from '../../page/targets.ts';
import { ACTS_ON_TAB, command, type TabContext } from '../../pipeline/command.ts';
import type { PolicyCategory } from '../../security/categories.ts';
import { checkOn, clickOn, focusOn, hoverOn, renderCheck, typeInto } from '../shared/element-actions.ts';
import { fillAll, renderFill } from '../shared/fill.ts';

interface Done extends Partial<Proof> {
  /** What the action's own command would print. */
  summary: string;
  clicked?: string;
  filled?: string;
  typed?: string;
  checked?: string;
  unchecked?: string;
  hovered?: string;
  focused?: string;
  text?: string;
  secret?: boolean;
}

type Action = {
  power: PolicyCategory;
  takesValue?: boolean;
  run(context: TabContext, selector: Exclude<Selector, string>, value: string): Promise<Done>;
};

const told = (verb: string, { element, verified, doubt }: Proof & { element: string }) => ({
  verified,
  doubt,
  summary: marked({ verified, doubt }, `${verb} ${element}`),
});

const ACTIONS = {
  click: {
    power: 'click',
    run: async (context, selector) => ({
      clicked: selector.text,
      ...told('Clicked', await clickOn(context, selector)),
    }),
  },
  fill: {
    power: 'fill',
    takesValue: true,
    async run(context, selector, value) {
      const fields = await fillAll(context, [[selector, value]]);
      return {
        filled: selector.text,
        secret: fields[0]?.secret,
        verified: fields[0]?.verified,
        doubt: fields[0]?.doubt,
        summary: fields.map(renderFill).join(''),
      };
    },
  },
  type: {
    power: 'fill',
    takesValue: true,
    async run(context, selector, value) {
      const { typed, secret, ...done } = await typeInto(context, selector, value);
      return { typed, secret, ...told('Typed into', done) };
    },
  },
  check: {
    power: 'fill',
    async run(context, selector) {
      const data = await checkOn(context, selector, true);
      return { checked: selector.text, verified: data.verified, doubt: data.doubt, summary: renderCheck(data, true) };
    },
  },
  uncheck: {
    power: 'fill',
    async run(context, selector) {
      const data = await checkOn(context, selector, false);
      return {
        unchecked: selector.text,
        verified: data.verified,
        doubt: data.doubt,
        summary: renderCheck(data, false),
      };
    },
  },
  hover: {
    power: 'interact',
    run: async (context, selector) => ({
      hovered: selector.text,
      ...told('Hovering over', await hoverOn(context, selector)),
    }),
  },
  focus: {
    power: 'interact',
    run: async (context, selector) => ({
      focused: selector.text,
      ...told('Focused', await focusOn(context, selector)),
    }),
  },
  text: {
    power: 'get',
    async run(context, selector) {
      const { doc, id } = await resolve(context, selector, 'read');
      const text = await context.page.call(context.op, doc, 'text', id);
      return { text, summary: text };
    },
  },
} satisfies Record<string, Action>;

const POLICY_NAMES = {
  role: 'getbyrole',
  text: 'getbytext',
  label: 'getbylabel',
  placeholder: 'getbyplaceholder',
  alt: 'getbyalttext',
  title: 'getbytitle',
  testid: 'getbytestid',
  first: 'nth',
  last: 'nth',
  nth: 'nth',
};

const find = command({
  words: 'find',
  summary: 'Find an element by role, text, label or position, and act on it',
  details: 'With `nth`, the index comes before the selector and counts from 0.',
  examples: [
    'find role button click --name Submit',
    'find label Email fill "ada@example.com"',
    'find nth 2 "li a" text',
  ],
  args: {
    by: arg.choice(
      ['role', 'text', 'label', 'placeholder', 'alt', 'title', 'testid', 'first', 'last', 'nth'],
      'What to go by',
    ),
    query: arg.text('The role, the words or the selector'),
    action: arg.choice(Object.keys(ACTIONS) as (keyof typeof ACTIONS)[], 'What to do').default('click'),
    value: arg.secret('The text, for fill and type').optional(),
    index: arg.integer('For nth').optional(),
  },
  arrange([by, ...rest]) {
    const index = by === 'nth' ? rest.shift() : rest[3];
    return { by, index, query: rest[0], action: rest[1], value: rest[2] };
  },
  flags: {
    name: arg.text('With role: the accessible name, or part of it').optional(),
    exact: arg.flag('Match the whole text, in its case'),
  },
  ...ACTS_ON_TAB,
  policy: { all: ['get', 'click', 'fill', 'interact'], of: ({ action }) => [ACTIONS[action].power] },
  policyNames: { all: Object.values(POLICY_NAMES), of: ({ by }) => [POLICY_NAMES[by]] },
  profiles: [],
  role: 'step',
  run({ by, query, action, value, index, name, exact }, context): Promise<Done> {
    const { run, takesValue = false }: Action = ACTIONS[action];
    if (takesValue !== (value !== undefined))
      throw new ReinsError('usage', `\`find … ${action}\` ${takesValue ? 'needs a' : 'takes no'} value.`);
    if (name !== undefined && by !== 'role') throw new ReinsError('usage', '--name goes with `find role`.');
    if ((by === 'nth') !== (index !== undefined))
      throw new ReinsError('usage', 'An index goes with `find nth`, which needs one.');
    const text = `${by} ${index ?? ''}${index === undefined ? '' : ' '}${quote(query)}${name === undefined ? '' : ` named ${quote(name)}`}`;
    const isByPosition = by === 'first' || by === 'last' || by === 'nth';
    const selector = isByPosition
      ? {
          query: parseQuery(query),
          nth: index ?? (by === 'first' ? 0 : -1),
          amongShown: by !== 'nth' && action !== 'text',
        }
      : { query: { by, value: query, name, exact } };
    return run(context, { ...selector, text }, value ?? '');
  },
  render: ({ summary }) => summary,
});

export const finding = { find };

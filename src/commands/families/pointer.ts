import { arg, type ValuesOf } from '../../base/argument.ts';
import { ReinsError } from '../../base/errors.ts';
import { completeUrl, isLocalUrl } from '../../base/urls.ts';
import type { Point } from '../../inpage/protocol.ts';
import { describe } from '../../page/describe.ts';
import { type ClickOptions, clickAt, dispatchMouse, moveMouse } from '../../page/input/mouse.ts';
import { drag as dragTo } from '../../page/input/pointer.ts';
import { navigate } from '../../page/navigation.ts';
import { formatPageHeader } from '../../page/report/report.ts';
import { resolve } from '../../page/targets.ts';
import { checkScheme } from '../../pipeline/checks/index.ts';
import { ACTS_ON_TAB, command, READS_TAB, type TabContext } from '../../pipeline/command.ts';
import { actOn, clickOn, focusOn, hoverOn } from '../shared/element-actions.ts';
import { navigateWith } from '../shared/navigate.ts';

const selector = arg.selector();
const BUTTONS = ['left', 'right', 'middle'] as const;
const human = arg.flag('Move the pointer as a hand would; short for --input-mode human');
const withHand = (context: TabContext, isHuman: boolean): TabContext =>
  isHuman ? { ...context, inputMode: 'human' } : context;

interface Clicked {
  clicked: string;
  element: string;
  dialogOpened?: boolean;
  newTab?: true;
  tabId?: string;
  url?: string;
  title?: string;
  viewport?: { width: number; height: number };
}

const WHERE = {
  x: arg.number('In place of SEL: pixels from the left of a screenshot', { min: 0 }).optional(),
  y: arg.number('Pixels from its top', { min: 0 }).optional(),
  space: arg.choice(['pixels', 'normalized'], 'With normalized, x and y run from 0 to 1').default('pixels'),
};

async function clickPoint(context: TabContext, given: Point, space: string, options: ClickOptions): Promise<Clicked> {
  const { op, page } = context;
  const { width, height } = await page.call(op, page.top, 'viewport');
  const point =
    space === 'normalized'
      ? { x: Math.min(given.x * width, width - 1), y: Math.min(given.y * height, height - 1) }
      : given;
  if (space === 'normalized' ? given.x > 1 || given.y > 1 : given.x >= width || given.y >= height) {
    throw new ReinsError(
      'usage',
      `The point ${given.x}, ${given.y} is outside the viewport, which is ${space === 'normalized' ? '1 by 1' : `${width} by ${height}`}.`,
    );
  }
  const hit = await page.call(op, page.top, 'elementAt', point);
  await context.act(() => clickAt(context, point, options));
  const clicked = `${Math.round(point.x)}, ${Math.round(point.y)}`;
  return {
    clicked,
    element: hit ? `${describe(hit)} at ${clicked}` : `at ${clicked}`,
    viewport: { width, height },
    dialogOpened: page.dialog && true,
  };
}

async function clickWhere(
  context: TabContext,
  { selector: clicked, x, y, space }: ValuesOf<typeof WHERE> & { selector: string | undefined },
  options: ClickOptions,
): Promise<Clicked> {
  if (clicked === undefined && x !== undefined && y !== undefined) return clickPoint(context, { x, y }, space, options);
  if (clicked !== undefined && x === undefined && y === undefined)
    return { clicked, ...(await clickOn(context, clicked, options)) };
  throw new ReinsError('missing_arguments', 'A click takes either SEL, or both --x and --y.');
}

async function openInNewTab(context: TabContext, clicked: string): Promise<Clicked> {
  const { op, page, session } = context;
  const target = await resolve(context, clicked, 'act');
  const href = await page.call(op, target.doc, 'linkUrl', target.id);
  if (!href)
    throw new ReinsError('not_actionable', `Element ${describe(target)} is not a link. Nothing was done.`, {
      hint: 'Click it without --new-tab.',
    });
  const url = completeUrl(href);
  // A click could not have led a web page there either.
  if (isLocalUrl(url) && !isLocalUrl(page.url))
    throw new ReinsError('denied', `A web page may not link to ${new URL(url).protocol} addresses.`);
  checkScheme(url, context);
  const tab = await session.newTab(op);
  const arrived = await context.onTab(tab, (onNew) => navigateWith(onNew, () => navigate(op, onNew.page, url)));
  return { clicked, element: describe(target), newTab: true, tabId: tab.id, ...arrived };
}

const click = command({
  words: 'click',
  summary: 'Click an element, or a point',
  details: 'It waits until the element is visible, enabled, at rest and not covered.',
  examples: [
    'click @e3',
    'click "text=Sign in"',
    'click @e3 --button right',
    'click --x 0.5 --y 0.25 --space normalized',
  ],
  args: { selector: selector.optional() },
  flags: {
    button: arg.choice(BUTTONS, 'The mouse button').default('left'),
    newTab: arg.flag('Open the link in a new tab, and switch to it'),
    ...WHERE,
    human,
  },
  ...ACTS_ON_TAB,
  policy: { all: ['click', 'navigate'], of: ({ newTab }) => (newTab ? ['click', 'navigate'] : ['click']) },
  profiles: ['core'],
  role: 'step',
  async run({ button, newTab, human: isHuman, ...where }, context) {
    if (!newTab) return clickWhere(withHand(context, isHuman), where, { button });
    if (where.selector !== undefined && (where.x ?? where.y) === undefined)
      return openInNewTab(context, where.selector);
    throw new ReinsError('missing_arguments', '--new-tab takes the SEL of a link, and no point.');
  },
  render: ({ element, tabId, url = '', title = '' }, { button }) =>
    tabId
      ? `✓ Opened ${element} in new tab ${tabId}: ${formatPageHeader({ url, title })}`
      : `✓ ${{ left: 'Clicked', right: 'Right-clicked', middle: 'Middle-clicked' }[button]} ${element}`,
});

const dblclick = command({
  words: 'dblclick',
  summary: 'Double-click an element, or a point',
  examples: ['dblclick @e3', 'dblclick --x 200 --y 120'],
  args: { selector: selector.optional() },
  flags: WHERE,
  ...ACTS_ON_TAB,
  policy: ['click'],
  profiles: [],
  role: 'step',
  run: (where, context) => clickWhere(context, where, { clicks: 2 }),
  render: ({ element }) => `✓ Double-clicked ${element}`,
});

const INTERACTS = { ...ACTS_ON_TAB, policy: ['interact' as const], profiles: [] };

const hover = command({
  words: 'hover',
  summary: 'Move the pointer onto an element',
  examples: ['hover @e3'],
  args: { selector },
  ...INTERACTS,
  role: 'step',
  needs: ['mouse'],
  run: async (input, context) => ({ hovered: input.selector, ...(await hoverOn(context, input.selector)) }),
  render: ({ element }) => `✓ Hovering over ${element}`,
});

const focus = command({
  words: 'focus',
  summary: 'Give an element the keyboard focus',
  examples: ['focus @e3'],
  args: { selector },
  ...INTERACTS,
  role: 'step',
  run: async (input, context) => ({ focused: input.selector, ...(await focusOn(context, input.selector)) }),
  render: ({ element }) => `✓ Focused ${element}`,
});

const drag = command({
  words: 'drag',
  summary: 'Drag one element onto another',
  examples: ['drag @e3 @e9'],
  args: { source: arg.selector('What to drag'), target: arg.selector('Where to drop it') },
  flags: { human },
  ...INTERACTS,
  role: 'step',
  needs: ['mouse'],
  async run({ source, target, human: isHuman }, given) {
    const context = withHand(given, isHuman);
    const { element, result } = await actOn(context, source, async (from) => {
      const to = await resolve(context, target, 'act');
      await dragTo(context, from, to);
      return describe(to);
    });
    return { dragged: true, source, target, element, onto: result };
  },
  render: ({ element, onto }) => `✓ Dragged ${element} onto ${onto}`,
});

const highlight = command({
  words: 'highlight',
  summary: 'Outline an element for two seconds',
  examples: ['highlight @e3'],
  args: { selector },
  ...READS_TAB,
  policy: ['get'],
  profiles: ['debug'],
  async run(input, context) {
    const target = await resolve(context, input.selector, 'read');
    await context.page.call(context.op, target.doc, 'highlight', target.id);
    return { highlighted: input.selector, element: describe(target) };
  },
  render: ({ element }) => `✓ Highlighted ${element}`,
});

const MOUSE = { ...ACTS_ON_TAB, profiles: ['mobile' as const] };

const mouseMove = command({
  words: 'mouse move',
  summary: 'Move the pointer to a point of the viewport',
  examples: ['mouse move 200 120', 'mouse move 600 300 --duration 400'],
  args: { x: arg.number('Pixels from the left'), y: arg.number('Pixels from the top') },
  flags: {
    duration: arg.duration('How long the move takes').optional(),
    steps: arg.integer('How many events it sends', { min: 1, max: 10_000 }).optional(),
    seed: arg.integer('Makes a human path repeatable').optional(),
    human,
  },
  ...MOUSE,
  policy: ['interact'],
  role: 'step',
  policyNames: ['mousemove'],
  needs: ['mouse'],
  async run({ x, y, duration, steps, seed, human: isHuman }, context) {
    await context.act(() => moveMouse(withHand(context, isHuman), { x, y }, { durationMs: duration, steps, seed }));
    return { moved: true, x, y };
  },
  render: ({ x, y }) => `✓ The pointer is at ${x}, ${y}`,
});

const mouseButton = <Key extends string>(type: 'down' | 'up', key: Key, summary: string) =>
  command({
    words: `mouse ${type}`,
    summary,
    examples: [`mouse ${type}`],
    args: { button: arg.choice(BUTTONS, 'The button').default('left') },
    ...MOUSE,
    policy: ['interact', 'click'],
    policyNames: [`mouse${type}`],
    needs: ['mouse'],
    role: 'step',
    async run({ button }, { op, page, act }) {
      await act(() => page.send(op, () => dispatchMouse(page, type, { button, clickCount: 1 })));
      return { [key]: true } as Record<Key, true>;
    },
    render: (_, { button }) => `✓ The ${button} button is ${type}`,
  });

const mouseWheel = command({
  words: 'mouse wheel',
  summary: 'Turn the wheel where the pointer is',
  examples: ['mouse wheel 300'],
  args: { dy: arg.number('Pixels down; negative for up'), dx: arg.number('Pixels to the right').default(0) },
  ...MOUSE,
  policy: ['scroll'],
  role: 'step',
  policyNames: ['wheel'],
  needs: ['mouse'],
  async run({ dx, dy }, { op, page, act }) {
    await act(
      async () => {
        await page.send(op, () => dispatchMouse(page, 'wheel', { delta: { x: dx, y: dy } }));
        for (let frame = 0; frame < 2 && !page.dialog; frame++) await page.call(op, page.top, 'nextFrame');
      },
      { kind: 'scroll' },
    );
    return { scrolled: true, deltaX: dx, deltaY: dy };
  },
  render: () => '✓ Turned the wheel',
});

export const pointer = {
  click,
  dblclick,
  hover,
  focus,
  drag,
  highlight,
  mouseMove,
  mouseDown: mouseButton('down', 'pressed', 'Press a mouse button and hold it'),
  mouseUp: mouseButton('up', 'released', 'Let go of a mouse button'),
  mouseWheel,
};

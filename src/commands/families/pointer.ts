import { arg, type ValuesOf } from '../../base/argument.ts';
import { except, ReinsError } from '../../base/errors.ts';
import { completeUrl, isLocalUrl } from '../../base/urls.ts';
import type { Point } from '../../inpage/protocol.ts';
import { describe } from '../../page/describe.ts';
import { drag as dragTo } from '../../page/input/drag.ts';
import { holding } from '../../page/input/keyboard.ts';
import { clickAt, dispatchMouse, moveMouse } from '../../page/input/mouse.ts';
import type { PressOptions } from '../../page/input/pointer.ts';
import { inDoubt, marked, PROVEN, type Proof, sendAndHear } from '../../page/input/proof.ts';
import { navigate } from '../../page/navigation.ts';
import { hasAny } from '../../page/report/observe.ts';
import { formatPageHeader } from '../../page/report/report.ts';
import { parseRef, resolve, type Target } from '../../page/targets.ts';
import { checkScheme } from '../../pipeline/checks/index.ts';
import { ACTS_ON_TAB, command, READS_TAB, type TabContext } from '../../pipeline/command.ts';
import { actOn, clickOn, focusOn, hoverOn } from '../shared/element-actions.ts';
import { navigateWith } from '../shared/navigate.ts';

const selector = arg.selector();
const BUTTONS = ['left', 'right', 'middle'] as const;
const human = arg.flag('Move the pointer as a hand would; short for --input-mode human');
const withHand = (context: TabContext, isHuman: boolean): TabContext =>
  isHuman ? { ...context, inputMode: 'human' } : context;

interface Clicked extends Proof {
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

function parsePosition(text: string | undefined): Point | undefined {
  if (text === undefined) return undefined;
  const [, x, y] = /^\s*(\d+(?:\.\d+)?)\s*[, ]\s*(\d+(?:\.\d+)?)\s*$/.exec(text) ?? [];
  if (!x || !y) throw new ReinsError('usage', '--position takes X,Y, as in --position 10,20.');
  return { x: Number(x), y: Number(y) };
}

async function clickPoint(context: TabContext, given: Point, space: string, options: PressOptions): Promise<Clicked> {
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
  const press = () => holding(context, options.modifiers, () => clickAt(context, point, options));
  const proof = await context.act(() => sendAndHear(context, ['pointerdown'], press));
  const clicked = `${Math.round(point.x)}, ${Math.round(point.y)}`;
  return {
    clicked,
    element: hit ? `${describe(hit)} at ${clicked}` : `at ${clicked}`,
    viewport: { width, height },
    ...proof,
    dialogOpened: page.dialog && true,
  };
}

async function clickWhere(
  context: TabContext,
  { selector: clicked, x, y, space }: ValuesOf<typeof WHERE> & { selector: string | undefined },
  options: PressOptions,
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
  return { clicked, element: describe(target), newTab: true, tabId: tab.id, ...PROVEN, ...arrived };
}

const click = command({
  words: 'click',
  summary: 'Click an element, or a point',
  details: 'It waits until the element is visible, enabled, at rest and not covered.',
  examples: [
    'click e3',
    'click "text=Sign in"',
    'click e3 --button right',
    'click --x 0.5 --y 0.25 --space normalized',
  ],
  args: { selector: selector.optional() },
  flags: {
    button: arg.choice(BUTTONS, 'The mouse button').default('left'),
    newTab: arg.flag('Open the link in a new tab, and switch to it'),
    modifiers: arg.text('Keys to hold, such as Shift or Control,Alt').optional().named('KEYS'),
    position: arg.text("Where to click, in pixels from the element's top left corner").optional().named('X,Y'),
    ...WHERE,
    human,
  },
  ...ACTS_ON_TAB,
  policy: { all: ['click', 'navigate'], of: ({ newTab }) => (newTab ? ['click', 'navigate'] : ['click']) },
  profiles: ['core'],
  role: 'step',
  async run({ button, newTab, human: isHuman, modifiers, position, ...where }, context) {
    if (position !== undefined && where.selector === undefined)
      throw new ReinsError('usage', '--position goes with SEL.');
    if (!newTab)
      return clickWhere(withHand(context, isHuman), where, { button, modifiers, position: parsePosition(position) });
    if (where.selector !== undefined && (where.x ?? where.y) === undefined)
      return openInNewTab(context, where.selector);
    throw new ReinsError('missing_arguments', '--new-tab takes the SEL of a link, and no point.');
  },
  render: ({ element, tabId, url = '', title = '', ...proof }, { button }) =>
    tabId
      ? `✓ Opened ${element} in new tab ${tabId}: ${formatPageHeader({ url, title })}`
      : marked(proof, `${{ left: 'Clicked', right: 'Right-clicked', middle: 'Middle-clicked' }[button]} ${element}`),
});

const dblclick = command({
  words: 'dblclick',
  summary: 'Double-click an element, or a point',
  examples: ['dblclick e3', 'dblclick --x 200 --y 120'],
  args: { selector: selector.optional() },
  flags: WHERE,
  ...ACTS_ON_TAB,
  policy: ['click'],
  profiles: [],
  role: 'step',
  run: (where, context) => clickWhere(context, where, { clicks: 2 }),
  render: (data) => marked(data, `Double-clicked ${data.element}`),
});

const INTERACTS = { ...ACTS_ON_TAB, policy: ['interact' as const], profiles: [] };

const hover = command({
  words: 'hover',
  summary: 'Move the pointer onto an element',
  examples: ['hover e3'],
  args: { selector },
  ...INTERACTS,
  role: 'step',
  needs: ['mouse'],
  run: async (input, context) => ({ hovered: input.selector, ...(await hoverOn(context, input.selector)) }),
  render: (data) => marked(data, `Hovering over ${data.element}`),
});

const focus = command({
  words: 'focus',
  summary: 'Give an element the keyboard focus',
  examples: ['focus e3'],
  args: { selector },
  ...INTERACTS,
  role: 'step',
  run: async (input, context) => ({ focused: input.selector, ...(await focusOn(context, input.selector)) }),
  render: (data) => marked(data, `Focused ${data.element}`),
});

const drag = command({
  words: 'drag',
  summary: 'Drag one element onto another',
  examples: ['drag e3 e9'],
  args: { source: arg.selector('What to drag'), target: arg.selector('Where to drop it') },
  flags: { human },
  ...INTERACTS,
  role: 'step',
  needs: ['mouse'],
  async run({ source, target, human: isHuman }, given) {
    const context = withHand(given, isHuman);
    let onto = '';
    const findZone = async (patienceMs = context.patienceMs) => {
      const zone = await resolve({ ...context, patienceMs }, target, onto ? 'read' : 'act');
      onto ||= describe(zone);
      return zone;
    };
    const carry = async (from: Target) => {
      // A mistake should stop the drag before it begins, but a selector's zone may appear only during it.
      await (parseRef(target) ? findZone() : findZone(0).catch(except('not_found')));
      return dragTo(context, from, findZone);
    };
    return actOn(context, source, carry, {
      compares: true,
      async verify({ element, result }, { effects }) {
        const wasDropped = await sendAndHear(context, ['drop'], async () => {});
        const hasTaken = wasDropped.verified || hasAny(await effects());
        const proof =
          hasTaken || !result.verified ? result : inDoubt('Nothing on the page shows a drop: take a screenshot');
        return { dragged: true, source, target, element, onto, ...proof };
      },
    });
  },
  render: (data) => marked(data, `Dragged ${data.element} onto ${data.onto}`),
});

const highlight = command({
  words: 'highlight',
  summary: 'Outline an element for two seconds',
  examples: ['highlight e3'],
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
    const move = () => moveMouse(withHand(context, isHuman), { x, y }, { durationMs: duration, steps, seed });
    return { moved: true, x, y, ...(await context.act(() => sendAndHear(context, ['pointermove', 'dragover'], move))) };
  },
  render: (data) => marked(data, `The pointer is at ${data.x}, ${data.y}`),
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
    async run({ button }, context) {
      const { op, page } = context;
      const send = () => page.send(op, () => dispatchMouse(page, type, { button, clickCount: 1 }));
      const proof = await context.act(() => sendAndHear(context, [`pointer${type}`, `mouse${type}`, 'dragend'], send));
      return { ...({ [key]: true } as Record<Key, true>), ...proof };
    },
    render: (data, { button }) => marked(data, `The ${button} button is ${type}`),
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
  async run({ dx, dy }, context) {
    const { op, page } = context;
    const proof = await context.act(
      () =>
        sendAndHear(context, ['wheel'], async () => {
          await page.send(op, () => dispatchMouse(page, 'wheel', { delta: { x: dx, y: dy } }));
          for (let frame = 0; frame < 2 && !page.dialog; frame++) await page.call(op, page.top, 'nextFrame');
        }),
      { kind: 'scroll' },
    );
    return { scrolled: true, deltaX: dx, deltaY: dy, ...proof };
  },
  render: (data) => marked(data, 'Turned the wheel'),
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

import { arg } from '../../base/argument.ts';
import { describe } from '../../page/describe.ts';
import { whenReady } from '../../page/input/obstacles.ts';
import { inDoubt, marked, PROVEN } from '../../page/input/proof.ts';
import type { Doc } from '../../page/page.ts';
import { resolve, unlessInterrupted } from '../../page/targets.ts';
import { ACTS_ON_TAB, command, type TabContext } from '../../pipeline/command.ts';

const SCROLLS = { ...ACTS_ON_TAB, policy: ['scroll' as const] };

/** The page hears of a scroll with the next frame, and its observers just after that. */
async function letPageFollow({ op, page }: TabContext, doc: Doc): Promise<void> {
  for (let frame = 0; frame < 2; frame++) await page.call(op, doc, 'nextFrame').catch(unlessInterrupted);
}

const scroll = command({
  words: 'scroll',
  summary: 'Scroll the pane that a person would, and show what came into view',
  examples: ['scroll down', 'scroll down 600 --selector e7', 'scroll bottom'],
  args: {
    direction: arg.choice(['up', 'down', 'left', 'right', 'top', 'bottom'], 'Which way').default('down'),
    amount: arg.number('Pixels', { min: 0 }).default(300).named('PX'),
  },
  flags: { selector: arg.selector('Scroll this element, or the pane in or around it').optional().short('s') },
  ...SCROLLS,
  profiles: ['core'],
  role: 'step',
  async run({ direction, amount, selector }, context) {
    const { op, page } = context;
    const { moved, position, range, pane } = await context.act(
      async () => {
        const within = selector === undefined ? undefined : await resolve(context, selector, 'act');
        const inner = within?.role === 'iframe' ? await page.contentOf(op, within) : undefined;
        let doc = inner ?? within?.doc ?? page.scope;
        let result = await page.call(op, doc, 'scroll', direction, amount, inner ? undefined : within?.id);
        while (result.frame !== undefined) {
          const content = await page.contentOf(op, { doc, id: result.frame });
          if (!content) break;
          doc = content;
          result = await page.call(op, doc, 'scroll', direction, amount);
        }
        await letPageFollow(context, doc);
        return result;
      },
      { kind: 'scroll' },
    );
    return {
      scrolled: moved > 0,
      verified: moved > 0,
      moved,
      position,
      range,
      pane: pane
        ? describe({ ...pane, name: pane.role === 'generic' || pane.name.length > 40 ? '' : pane.name })
        : 'the page',
    };
  },
  render({ scrolled, moved, position, range, pane }, { direction }) {
    if (scrolled) return `✓ Scrolled ${pane} by ${moved} px, to ${position} of ${range}`;
    const edge = { up: 'top', down: 'bottom', left: 'left edge', right: 'right edge', top: 'top', bottom: 'bottom' }[
      direction
    ];
    return `Nothing moved: ${pane} ${range > 0 ? `is already at its ${edge}` : 'has nothing to scroll'}.`;
  },
});

const scrollIntoView = command({
  words: 'scrollintoview',
  aliases: ['scrollinto'],
  summary: 'Scroll an element to the middle of the viewport',
  examples: ['scrollintoview e40'],
  args: { selector: arg.selector() },
  ...SCROLLS,
  profiles: [],
  role: 'step',
  async run({ selector }, context) {
    const { op, page } = context;
    const done = await context.act(
      async () => {
        const target = await resolve(context, selector, 'act');
        await whenReady<{ outcome: 'ready' }>(context, target, async () => ({
          outcome: (await page.call(op, target.doc, 'state', target.id)).visible ? 'ready' : 'hidden',
        }));
        await page.mutate(op, () => page.call(op, target.doc, 'scrollIntoView', target.id));
        await letPageFollow(context, target.doc);
        const box = await page.call(op, target.doc, 'box', target.id).catch(unlessInterrupted);
        const { width = 0, height = 0 } = (await page.call(op, target.doc, 'viewport').catch(unlessInterrupted)) ?? {};
        const isInView = box && box.x < width && box.x + box.width >= 0 && box.y < height && box.y + box.height >= 0;
        return { element: describe(target), ...(isInView ? PROVEN : inDoubt('It is not in the viewport now')) };
      },
      { kind: 'scroll' },
    );
    return { scrolled: selector, ...done };
  },
  render: (data) => marked(data, `Scrolled to ${data.element}`),
});

export const scrolling = { scroll, scrollIntoView };

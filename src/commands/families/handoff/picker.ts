// What a person points at, or draws a box around: its refs, its locators and a picture.
import { except, ignore, ReinsError } from '../../../base/errors.ts';
import { Operation } from '../../../base/operation.ts';
import { Queue } from '../../../base/queue.ts';
import { count } from '../../../base/text.ts';
import type { Box, Point } from '../../../inpage/protocol.ts';
import { personTool } from '../../../live/person-tool.ts';
import { describe } from '../../../page/describe.ts';
import { hasRef } from '../../../page/identity/tracker.ts';
import type { Doc } from '../../../page/page.ts';
import { capture, toPageBoxes } from '../../../page/snapshot/capture.ts';
import type { Target } from '../../../page/targets.ts';
import { commandNamed, type TabContext } from '../../../pipeline/command.ts';

const MARK_LIMIT_MS = 15_000;
const MOST_ELEMENTS = 10;
/** An element's picture shows this much of what is around it. */
const MARGIN_PX = 24;

export interface PickedElement {
  ref: string;
  role: string;
  name: string;
  /** As `get locator` gives them, for a control or a heading. */
  locator?: object;
  playwright?: string;
  /** For any other element. */
  selector?: string;
}

export interface Picked {
  kind: 'element' | 'box';
  /** In the viewport's coordinates. */
  box: Box;
  elements: PickedElement[];
  /** How many more are in the box. */
  more: number;
  png: Buffer;
}

const middleOf = ({ x, y, width, height }: Box): Point => ({ x: x + width / 2, y: y + height / 2 });

const holds = ({ x, y, width, height }: Box, point: Point) =>
  point.x >= x && point.x <= x + width && point.y >= y && point.y <= y + height;

async function elementAt(context: TabContext, point: Point, doc: Doc): Promise<Target | undefined> {
  const { op, page } = context;
  const [unit = { x: 0, y: 0, width: 1, height: 1 }] = await toPageBoxes(op, page, doc, [
    { x: 0, y: 0, width: 1, height: 1 },
  ]);
  const own = { x: (point.x - unit.x) / unit.width, y: (point.y - unit.y) / unit.height };
  const hit = await page.call(op, doc, 'elementAt', own);
  if (!hit) return undefined;
  const inner = hit.role === 'iframe' ? await page.contentOf(op, { doc, id: hit.id }) : undefined;
  return (inner && (await elementAt(context, point, inner))) ?? { doc, ...hit };
}

async function located(
  context: TabContext,
  ref: string,
  { doc, id, role, name = '' }: Pick<Target, 'doc' | 'id' | 'role'> & { name?: string },
): Promise<PickedElement> {
  const getLocator = commandNamed(context.runtime, 'get locator');
  const found = await getLocator.run({ selector: ref }, { ...context, warn: ignore }).catch(except('not_found'));
  if (found) return { ref, role, name, ...found };
  return { ref, role, name, selector: (await personTool(context, doc, 'selectorOf', id)) ?? undefined };
}

async function pictureOf({ op, page }: TabContext, box: Box, margin: number): Promise<Buffer> {
  const { width, height, scrollX, scrollY } = await page.call(op, page.top, 'viewport');
  const [left, top] = [Math.max(0, box.x - margin), Math.max(0, box.y - margin)];
  const [right, bottom] = [Math.min(width, box.x + box.width + margin), Math.min(height, box.y + box.height + margin)];
  const clip = {
    x: left + scrollX,
    y: top + scrollY,
    width: Math.max(1, right - left),
    height: Math.max(1, bottom - top),
  };
  return page.ask(op, () => page.driver.screenshot({ format: 'png', quality: 100, clip }));
}

async function pick(context: TabContext, area: Box): Promise<Picked & { label: string }> {
  const { op, page } = context;
  const kind = area.width && area.height ? 'box' : 'element';
  // This also brings the refs up to date with what the person has changed.
  const { entries } = await capture(op, page, { boxes: kind === 'box' });
  const inside = entries.filter(
    (entry) => hasRef(entry) && !entry.covered && entry.box?.width && holds(area, middleOf(entry.box)),
  );
  if (inside.length) {
    const elements: PickedElement[] = [];
    for (const entry of inside.slice(0, MOST_ELEMENTS))
      elements.push(await located(context, page.refs.refFor(entry), entry));
    const png = await pictureOf(context, area, 0);
    return {
      kind,
      box: area,
      elements,
      more: inside.length - elements.length,
      png,
      label: `a box with ${count(inside.length, 'element')}`,
    };
  }
  const target = await elementAt(context, middleOf(area), page.top);
  if (!target) throw new ReinsError('not_found', 'There is nothing at that place.');
  const own = await page.call(op, target.doc, 'box', target.id);
  const [box = own] = kind === 'box' ? [area] : await toPageBoxes(op, page, target.doc, [own]);
  const elements = [await located(context, page.refFor(target), target)];
  const png = await pictureOf(context, box, kind === 'box' ? 0 : MARGIN_PX);
  return { kind, box, elements, more: 0, png, label: `${kind === 'box' ? 'a box on ' : ''}${describe(target)}` };
}

export class Picker {
  /** The person's latest choice, as it looked when they made it. */
  picked: Picked | undefined;
  readonly #context: TabContext;
  readonly #queue = new Queue();

  constructor(context: TabContext) {
    this.#context = context;
  }

  /** An area with no size is a point. */
  async mark(area: Box): Promise<{ box: Box; label: string }> {
    using op = new Operation(MARK_LIMIT_MS, this.#context.op.signal);
    using _turn = await this.#queue.enter(op);
    this.picked = undefined;
    const { label, ...picked } = await pick({ ...this.#context, op }, area);
    this.picked = picked;
    return { box: picked.box, label };
  }
}

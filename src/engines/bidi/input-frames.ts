// Firefox delivers input only within one process, so it has to be sent to the frame that it is meant for.
import { except } from '../../base/errors.ts';
import type { Point } from '../../inpage/protocol.ts';
import type { PageParts } from './page.ts';
import { callInSandbox, text } from './sandbox.ts';
import { plainOf } from './values.ts';

const FOCUSED = `() => {
  let owner = document.activeElement;
  for (let inner; (inner = owner?.shadowRoot?.activeElement); ) owner = inner;
  return owner?.contentWindow;
}`;

const AT_POINT = `(point) => {
  const { x, y } = JSON.parse(point);
  let owner = document.elementFromPoint(x, y);
  for (let inner; (inner = owner?.shadowRoot?.elementFromPoint(x, y)) && inner !== owner; ) owner = inner;
  if (!owner?.contentWindow) return [];
  const { left, top, width } = owner.getBoundingClientRect();
  const { paddingLeft, paddingTop } = getComputedStyle(owner);
  const scale = width / owner.offsetWidth;
  return [owner.contentWindow, {
    x: left + scale * (owner.clientLeft + parseFloat(paddingLeft)),
    y: top + scale * (owner.clientTop + parseFloat(paddingTop)),
    scale,
  }];
}`;

export interface Placement {
  frameId: string;
  /** From the tab's coordinates to the frame's. */
  convert(point: Point): Point;
}

function askParent({ frames, send }: PageParts, frameId: string, source: string, ...args: string[]) {
  if (!frames.all().some(({ parentId }) => parentId === frameId)) return undefined;
  return callInSandbox(send, frameId, source, args.map(text)).catch(except('document_gone'));
}

export async function focusedFrame(parts: PageParts, frameId = parts.id): Promise<string> {
  const inner = await askParent(parts, frameId, FOCUSED);
  return inner?.type === 'window' ? focusedFrame(parts, inner.value.context) : frameId;
}

export async function frameAt(parts: PageParts, point: Point): Promise<Placement> {
  let placement: Placement = { frameId: parts.id, convert: ({ x, y }) => ({ x, y }) };
  for (;;) {
    const { frameId, convert } = placement;
    const answer = await askParent(parts, frameId, AT_POINT, JSON.stringify(convert(point)));
    const [inner, box] = (answer?.type === 'array' && answer.value) || [];
    if (inner?.type !== 'window' || !box) return placement;
    const origin = plainOf(box) as Point & { scale: number };
    placement = {
      frameId: inner.value.context,
      convert(outer) {
        const { x, y } = convert(outer);
        return { x: (x - origin.x) / origin.scale, y: (y - origin.y) / origin.scale };
      },
    };
  }
}

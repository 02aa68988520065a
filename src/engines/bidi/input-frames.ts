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
  let drawn = new DOMMatrix();
  for (let node = owner; node; node = node.assignedSlot ?? node.parentElement ?? node.parentNode?.host) {
    const { rotate, scale, transform } = getComputedStyle(node);
    const steps = [
      /^[^ ]+deg$/.test(rotate) ? 'rotate(' + rotate + ')' : '',
      scale === 'none' ? '' : 'scale(' + scale.split(' ').slice(0, 2) + ')',
      transform === 'none' ? '' : transform,
    ];
    const { a, b, c, d } = new DOMMatrix(steps.join(' ').trim());
    drawn = new DOMMatrix('matrix(' + [a, b, c, d, 0, 0] + ')').multiply(drawn);
  }
  // However a box is scaled or turned, its middle is the middle of its bounds.
  const { left, top, width, height } = owner.getBoundingClientRect();
  const { paddingLeft, paddingTop } = getComputedStyle(owner);
  const { a, b, c, d, e, f } = new DOMMatrix()
    .translate(
      owner.offsetWidth / 2 - owner.clientLeft - parseFloat(paddingLeft),
      owner.offsetHeight / 2 - owner.clientTop - parseFloat(paddingTop),
    )
    .multiply(drawn.scale(owner.currentCSSZoom ?? 1).inverse())
    .translate(-left - width / 2, -top - height / 2);
  return [owner.contentWindow, { a, b, c, d, e, f }];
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
    const [inner, matrix] = (answer?.type === 'array' && answer.value) || [];
    if (inner?.type !== 'window' || !matrix) return placement;
    const { a, b, c, d, e, f } = plainOf(matrix) as Record<'a' | 'b' | 'c' | 'd' | 'e' | 'f', number>;
    placement = {
      frameId: inner.value.context,
      convert(outer) {
        const { x, y } = convert(outer);
        return { x: a * x + c * y + e, y: b * x + d * y + f };
      },
    };
  }
}

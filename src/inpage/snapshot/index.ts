import { rectOf } from '../dom.ts';
import type { FrameSnapshot, Line, SnapshotRequest } from '../protocol.ts';
import { elementOf, peek } from '../registry.ts';
import { hasSuspects, startSuspecting } from '../revealed.ts';
import { revision } from '../revision.ts';
import { knowingRareStyles } from '../sheets.ts';
import { markCovered } from './modal.ts';
import { intersection, viewportArea } from './scope.ts';
import { Walk } from './walk.ts';

/** The share of the viewport from which a canvas is the page's stage. */
const STAGE_SHARE = 0.6;

function controlsOutsideStage(canvases: Element[], lines: Line[]): number | undefined {
  const stage = canvases.map(rectOf).find((rect) => {
    const { left, top, right, bottom } = intersection(rect, viewportArea());
    return right > left && (right - left) * (bottom - top) >= STAGE_SHARE * innerWidth * innerHeight;
  });
  if (!stage) return undefined;
  return lines.filter(({ kind, id }) => {
    const element = kind === 'control' && peek(id);
    if (!element) return false;
    const { x, y, width, height } = rectOf(element);
    const [midX, midY] = [x + width / 2, y + height / 2];
    return midX < stage.left || midX > stage.right || midY < stage.top || midY > stage.bottom;
  }).length;
}

export function snapshot({ root, boxes = false }: SnapshotRequest): FrameSnapshot {
  startSuspecting();
  const start = root === undefined ? document.documentElement : elementOf(root);
  const { lines, modals, canvases } = start
    ? knowingRareStyles(() => new Walk(start, boxes))
    : { lines: [], modals: [], canvases: [] };
  markCovered(lines, modals);
  return {
    url: location.href,
    title: document.title,
    lines,
    controlsOutsideCanvas: controlsOutsideStage(canvases, lines),
    hasSuspects: hasSuspects(),
    revision: revision(),
  };
}

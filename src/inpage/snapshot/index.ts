import { activeElement, isPdf, rectOf } from '../dom.ts';
import { motion } from '../motion.ts';
import type { ElementId, FrameSnapshot, Line, SnapshotRequest } from '../protocol.ts';
import { elementOf, peek, takeTargets } from '../registry.ts';
import { hasSuspects, startSuspecting } from '../revealed.ts';
import { revision } from '../revision.ts';
import { knowingRareStyles } from '../sheets.ts';
import { isSecret } from '../states.ts';
import { findRecords, markProse, markWholePanes } from './grouping.ts';
import { markCovered } from './modal.ts';
import { intersection, viewportArea } from './scope.ts';
import { Walk } from './walk.ts';

/** The share of the viewport from which a canvas is the page's stage. */
const STAGE_SHARE = 0.6;
const LONGEST_SELECTION = 200;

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

let lastControls: ElementId[] = [];

/** Tells a control that is hidden for now from one that a redraw has replaced. */
function takeHidden(lines: Line[]): ElementId[] {
  const controls = new Set(lines.flatMap(({ kind, id }) => (kind === 'text' || kind === 'region' ? [] : id)));
  const hidden = lastControls.filter((id) => !controls.has(id) && peek(id));
  lastControls = [...controls];
  return hidden;
}

function selectedText(): string | undefined {
  const field = activeElement();
  if (field && isSecret(field)) return undefined;
  const isField = field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement;
  const text = isField
    ? field.value.slice(field.selectionStart ?? 0, field.selectionEnd ?? 0)
    : String(getSelection() ?? '');
  return (text.length > LONGEST_SELECTION ? `${text.slice(0, LONGEST_SELECTION)}…` : text).trim() || undefined;
}

export function snapshot({ root, boxes = false }: SnapshotRequest): FrameSnapshot {
  startSuspecting();
  const start = root === undefined ? document.documentElement : elementOf(root);
  const { lines, modals, canvases } = start
    ? knowingRareStyles(() => new Walk(start, boxes))
    : { lines: [], modals: [], canvases: [] };
  markCovered(lines, modals);
  markProse(lines);
  markWholePanes(lines);
  const isWhole = root === undefined;
  return {
    url: location.href,
    title: document.title,
    lines,
    records: findRecords(lines),
    hidden: isWhole ? takeHidden(lines) : [],
    touched: isWhole ? takeTargets() : [],
    selection: selectedText(),
    scrolls: motion.scrolls,
    controlsOutsideCanvas: controlsOutsideStage(canvases, lines),
    hasSuspects: hasSuspects(),
    isPdf: isPdf(),
    revision: revision(),
  };
}

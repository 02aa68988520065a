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
import { planSkim } from './skim.ts';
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

/** The controls of the last walk, by their stretch. Those in none are under 0. */
let lastControls = new Map<number, ElementId[]>();

/** Tells a control that is hidden for now from one that a redraw has replaced. */
function takeHidden(lines: Line[], stretches: FrameSnapshot['stretches']): ElementId[] {
  const controlsIn = (some: Line[]) =>
    some.flatMap(({ kind, id, kept }) => (kept || /^(text|region)$/.test(kind) ? [] : id));
  const controls = new Set(controlsIn(lines));
  const earlier = lastControls;
  lastControls = new Map(stretches.map(({ id, from, length }) => [id, controlsIn(lines.slice(from, from + length))]));
  const inStretches = new Set([...lastControls.values()].flat());
  lastControls.set(
    0,
    [...controls].filter((id) => !inStretches.has(id)),
  );
  for (const { kept } of lines) {
    if (!kept) continue;
    lastControls.set(kept, earlier.get(kept) ?? []);
    earlier.delete(kept);
  }
  return [...earlier.values()].flat().filter((id) => !controls.has(id) && peek(id));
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

export function snapshot(request: SnapshotRequest): FrameSnapshot {
  const { root } = request;
  startSuspecting();
  const start = root === undefined ? document.documentElement : elementOf(root);
  const skim = request.skims ? planSkim() : undefined;
  const { lines, modals, canvases, stretches } = start
    ? knowingRareStyles(Boolean(skim ?? request.keep?.stretches.length), () => new Walk(start, request, skim?.wanted))
    : { lines: [], modals: [], canvases: [], stretches: undefined };
  markCovered(lines, modals);
  if (stretches && !stretches.holdIn(lines)) return snapshot(request);
  markProse(lines);
  markWholePanes(lines);
  const records = findRecords(lines);
  const remembered = stretches?.finish(lines, records) ?? { walk: 0, stretches: [] };
  const isWhole = root === undefined && !skim;
  return {
    ...remembered,
    skimmedFrom: skim?.elements,
    url: location.href,
    title: document.title,
    lines,
    records,
    hidden: isWhole ? takeHidden(lines, remembered.stretches) : [],
    touched: isWhole ? takeTargets() : [],
    selection: selectedText(),
    scrolls: motion.scrolls,
    controlsOutsideCanvas: controlsOutsideStage(canvases, lines),
    hasSuspects: hasSuspects(),
    isPdf: isPdf(),
    revision: revision(),
  };
}

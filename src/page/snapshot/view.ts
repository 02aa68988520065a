// Chooses which of a capture's lines to print.

import { count } from '../../base/text.ts';
import { hasRef } from '../identity/tracker.ts';
import type { Page } from '../page.ts';
import { BYTES_PER_TOKEN, bytesOf, type Fitted, fit } from './budget.ts';
import type { Capture, Entry } from './capture.ts';
import { keep } from './outline.ts';

export interface ViewOptions {
  interactive?: boolean;
  compact?: boolean;
  depth?: number;
  urls?: boolean;
  maxTokens?: number;
  /** Of one element, which says nothing about the page as a whole. */
  isPart?: boolean;
}

export interface Hints {
  mode: 'a11y' | 'canvas' | 'mixed' | 'sparse';
  reasons: string[];
}

export function hintsOf({ entries, controlsOutsideCanvas: outside }: Capture): Hints {
  if (outside !== undefined) {
    const reason = `a canvas fills most of the viewport, with ${count(outside, 'control')} outside it; use screenshot and click --x --y`;
    return { mode: outside < 3 ? 'canvas' : 'mixed', reasons: [reason] };
  }
  const isSparse = entries.length <= 3 && !entries.some(({ kind }) => kind === 'control');
  return isSparse ? { mode: 'sparse', reasons: ['no controls and little content'] } : { mode: 'a11y', reasons: [] };
}

const isInteractive = (entry: Entry) =>
  hasRef(entry) || entry.urgent || entry.extent || entry.kind === 'note' || /dialog$/.test(entry.role);
const saysSomething = (entry: Entry) => entry.kind !== 'region' || entry.name || entry.value || isInteractive(entry);

function noteLine(after: Entry, value: string): Entry {
  return { key: '', doc: after.doc, id: after.id, depth: 0, kind: 'note', role: 'note', value };
}

/** Says how much a modal keeps from a person, if anything. */
export function coveredNote(entries: Entry[]): Entry[] {
  const covered = entries.filter((entry) => entry.covered);
  const controls = count(covered.filter(({ kind }) => kind === 'control').length, 'control');
  const way = covered.length === entries.length ? '; a snapshot of the whole page shows what is in front' : '';
  return covered[0]
    ? [noteLine(covered[0], `${count(covered.length, 'line')} (${controls}) behind a modal or inert, left out${way}`)]
    : [];
}

export function hintLines(capture: Capture, bytes: number): string[] {
  const { mode, reasons } = hintsOf(capture);
  return mode === 'a11y' ? [] : [bytes < 400 ? `hints: ${mode}` : `hints: ${mode} (${reasons.join('; ')})`];
}

export function view(
  capture: Capture,
  page: Page,
  { interactive, compact, depth, urls, isPart, maxTokens = Number.POSITIVE_INFINITY }: ViewOptions,
): Fitted {
  const note = coveredNote(capture.entries);
  let entries = note.length ? [...keep(capture.entries, (entry) => !entry.covered), ...note] : capture.entries;
  if (interactive || compact) entries = keep(entries, interactive ? isInteractive : saysSomething);
  const deeper = depth === undefined ? [] : entries.filter((entry) => entry.depth > depth);
  if (deeper[0])
    entries = [
      ...entries.filter((entry) => entry.depth <= (depth ?? 0)),
      noteLine(deeper[0], `${count(deeper.length, 'deeper line')} left out`),
    ];

  const bytes = maxTokens * BYTES_PER_TOKEN;
  const hint = isPart ? [] : hintLines(capture, bytes);
  const fitted = fit(entries, page, bytes - bytesOf(hint), { urls });
  const lines = fitted.lines.length
    ? fitted.lines
    : [interactive && capture.entries.length ? '(no interactive elements)' : '(empty page)'];
  return { ...fitted, lines: [...lines, ...hint] };
}

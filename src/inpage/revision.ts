// Tells whether a document may look other than it did, without walking it.
import { rulesOf } from './dom.ts';
import { liveRoots, motion, runningAnimations } from './motion.ts';

let last = { signs: '', revision: 0 };

/** What a script can change and leave no record or event of. */
function silentStateOf(root: Document | ShadowRoot): unknown[] {
  const fields = [...root.querySelectorAll<HTMLInputElement>('input, textarea')];
  return [
    fields.map(({ value, checked, indeterminate, validity }) => [value, checked, indeterminate, validity.valid]),
    [...root.querySelectorAll('option:checked')].map((option) => (option as HTMLOptionElement).index),
    [...root.styleSheets, ...root.adoptedStyleSheets].map((sheet) => !sheet.disabled && rulesOf(sheet)?.length),
    root.querySelectorAll(':not(:defined)').length,
  ];
}

export function revision(): number {
  const { scrollWidth, scrollHeight } = document.scrollingElement ?? {};
  const media = ['print', '(prefers-color-scheme: dark)'].map((query) => matchMedia(query).matches);
  const view = [location.href, innerWidth, innerHeight, scrollX, scrollY, scrollWidth, scrollHeight, media];
  const isMoving = runningAnimations().length > 0;
  const signs = JSON.stringify([motion.allMutations, motion.events, isMoving, view, liveRoots().map(silentStateOf)]);
  if (signs !== last.signs || isMoving) last = { signs, revision: last.revision + 1 };
  return last.revision;
}

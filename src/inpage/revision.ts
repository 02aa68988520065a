// Tells whether a document may look other than it did, without walking it.
import { rulesOf } from './dom.ts';
import { keptQuery } from './kept-query.ts';
import { liveRoots, motion, runningAnimations } from './motion.ts';
import { idOf } from './registry.ts';

const TYPED = 'input:not([type=checkbox], [type=radio]), textarea';
const typedFields = keptQuery(TYPED);

let last = { signs: '', revision: 0 };

/** What a script can change and leave no record or event of. */
function silentStateOf(root: Document | ShadowRoot): unknown[] {
  const marked = [...root.querySelectorAll(':checked, :indeterminate, :user-invalid, :not(:defined)')];
  return [
    (root === document ? typedFields() : [...root.querySelectorAll(TYPED)]).map(
      (field) => (field as HTMLInputElement).value,
    ),
    marked.map((element) => [idOf(element), (element as HTMLInputElement).checked]),
    [...root.styleSheets, ...root.adoptedStyleSheets].map((sheet) => !sheet.disabled && rulesOf(sheet)?.length),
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

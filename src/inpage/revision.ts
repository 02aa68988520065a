// Tells whether a document may look other than it did, without walking it.
import { matches, rulesOf } from './dom.ts';
import { keptQueryByRoot } from './kept-query.ts';
import { liveRoots, motion, runningAnimations } from './motion.ts';
import { type Field, silentValueOf } from './snapshot/stretch-signs.ts';

const UNDEFINED = ':not(:defined)';
const fields = keptQueryByRoot('input, textarea, select');
const undefinedOnce = keptQueryByRoot(UNDEFINED);

let last = { signs: '', revision: 0 };

function stateOf(field: Field): unknown {
  const state = silentValueOf(field);
  return matches(field, ':user-invalid') ? [state] : state;
}

/** What a script can change and leave no record or event of. */
function silentStateOf(root: Document | ShadowRoot): unknown[] {
  return [
    (fields(root) as Field[]).map(stateOf),
    undefinedOnce(root).filter((element) => matches(element, UNDEFINED)).length,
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

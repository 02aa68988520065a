// Signs that a page is still working, for when its work cannot be followed, as when a server answers over a socket.
import { attr, isVisible, rectOf, squash } from './dom.ts';
import { keptQueryByRoot } from './kept-query.ts';
import { liveRoots, runningAnimations } from './motion.ts';
import { overlaps, viewportArea } from './snapshot/scope.ts';

/** What developers call that state, in whatever language the page is. A wrong guess costs only a wait. */
const STATE = /^(is-)?(busy|loading)$/i;
const PLACEHOLDER_CLASS = /(^|[\s_-])(spinner|skeleton|shimmer)($|[\s_-])/i;
const CANDIDATES = `[aria-busy=true], [role=progressbar]:not([aria-valuenow]), progress:not([value]), [data-status],
  [data-state], [class*=busy], [class*=loading], [class*=spinner], [class*=skeleton], [class*=shimmer]`;
const LARGEST_SPINNER_PX = 100;
const LONGEST_LOADING_TEXT = 80;
const MOST_ELEMENTS_IF_BLANK = 200;
const CONTENT = 'a[href], button, input, select, textarea, img, svg, canvas, video, iframe, object, embed, [role]';

const candidates = keptQueryByRoot(CANDIDATES);

function saysBusy(element: Element): boolean {
  const classes = attr(element, 'class') ?? '';
  return (
    attr(element, 'aria-busy') === 'true' ||
    (attr(element, 'role') === 'progressbar' && attr(element, 'aria-valuenow') === null) ||
    (element instanceof HTMLProgressElement && element.position < 0) ||
    [attr(element, 'data-status'), attr(element, 'data-state'), ...classes.split(/\s+/)].some((word) =>
      STATE.test(word ?? ''),
    ) ||
    // A field with buttons to count up and down is called a spinner too.
    (PLACEHOLDER_CLASS.test(classes) && !element.matches('input, :has(input), input ~ *, input ~ * *'))
  );
}

function spinnerOf(animation: Animation): Element[] {
  const effect = animation.effect as KeyframeEffect | null;
  if (!effect?.target || effect.getComputedTiming().iterations !== Number.POSITIVE_INFINITY) return [];
  const turns = effect.getKeyframes().some(({ transform, rotate }) => rotate || /rotate/.test(String(transform)));
  const { width, height } = rectOf(effect.target);
  return turns && Math.max(width, height) <= LARGEST_SPINNER_PX ? [effect.target] : [];
}

/** The spinners, skeletons and other marks of waiting that a person can see. */
export function busyMarks(): Element[] {
  const marked = liveRoots().flatMap((root) => candidates(root).filter(saysBusy));
  return [...marked, ...runningAnimations().flatMap(spinnerOf)].filter(
    (element) =>
      isVisible(element) &&
      element.checkVisibility({ opacityProperty: true }) &&
      overlaps(rectOf(element), viewportArea()),
  );
}

/** Whether a script has yet to draw the page: it shows nothing, or only a few words that trail off. */
export function blankness(): 'empty' | 'loading' | undefined {
  const { body, scripts } = document;
  if (!body || !scripts.length || window !== top || liveRoots().length > 1) return undefined;
  const elements = body.getElementsByTagName('*');
  if (elements[MOST_ELEMENTS_IF_BLANK] || [...elements].some((element) => element.shadowRoot)) return undefined;
  const text = squash(body.innerText);
  if (text) return text.length <= LONGEST_LOADING_TEXT && /(\.\.\.|…)$/.test(text) ? 'loading' : undefined;
  return [...body.querySelectorAll(CONTENT)].some(isVisible) ? undefined : 'empty';
}

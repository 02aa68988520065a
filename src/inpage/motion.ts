// The documents and shadow roots that we know of, and what is changing or moving in them.
import { contains, nextFrame, rectOf } from './dom.ts';
import { askHook } from './hook-client.ts';
import { noteMutation, startNoting } from './kept-query.ts';

/** Transitions of these move and reveal nothing. */
const COSMETIC = /color|shadow|outline|^background|^border|^fill|^stroke|filter|decoration/;
const RECENT_MS = 100;
const SLOWEST_TICK_MS = 5000;
/** On a busy machine a clock's timer comes late. */
const TICK_SLACK_MS = 700;
/** Each of these can change styles, layout or a field with no change to the DOM. */
const QUIET_EVENTS =
  'pointerover pointerout focusin focusout input change scroll toggle load error transitionend animationend';

type Root = Document | ShadowRoot;

const roots = new Set<WeakRef<Root>>();
const knownRoots = new WeakSet<Root>();
/** Counts the changes that an element has had with no action behind them. */
const ownChanges = new WeakMap<Node, { count: number; at: number; gapMs: number }>();
let lastShift = Number.NEGATIVE_INFINITY;

export const motion = {
  watching: false,
  /** DOM changes that an action may have caused. */
  mutations: 0,
  allMutations: 0,
  events: 0,
  scrolls: 0,
  lastMutation: Number.NEGATIVE_INFINITY,
  onMutations: (_records: MutationRecord[]) => {},
  onInvalid: (_event: Event) => {},
  /** Hears of each node that may look other than it did. */
  onChange: (_node: Node, _wasRemoved?: boolean) => {},
};

const observer = new MutationObserver((records) => {
  const byAction = motion.watching && askHook('cause') !== 'background';
  const changed = new Set<Node>();
  for (const record of records) {
    const { type, target, attributeName, removedNodes } = record;
    noteMutation(record);
    motion.onChange(target);
    if (type === 'childList') for (const node of removedNodes) motion.onChange(node, true);
    if (attributeName === 'style') lastShift = performance.now();
    if (type !== 'attributes' || attributeName?.startsWith('aria-value'))
      changed.add(type === 'characterData' ? (target.parentNode ?? target) : target);
  }
  const now = performance.now();
  for (const node of changed) {
    const { count = 0, at = now } = ownChanges.get(node) ?? {};
    if (byAction) ownChanges.delete(node);
    else ownChanges.set(node, { count: count + 1, at: now, gapMs: now - at });
  }
  motion.allMutations++;
  if (!byAction) return;
  motion.mutations++;
  motion.lastMutation = performance.now();
  motion.onMutations(records);
});

function countEvent({ target }: Event): void {
  motion.events++;
  if (target instanceof Node) motion.onChange(target);
}

export function observeRoot(root: Root): void {
  if (knownRoots.has(root)) return;
  if (root === document) startNoting();
  knownRoots.add(root);
  roots.add(new WeakRef(root));
  observer.observe(root, { subtree: true, childList: true, characterData: true, attributes: true });
  root.addEventListener('invalid', (event) => motion.onInvalid(event), true);
  for (const type of QUIET_EVENTS.split(' ')) root.addEventListener(type, countEvent, true);
}

export function liveRoots(): Root[] {
  for (const reference of roots) if (!reference.deref()) roots.delete(reference);
  return [...roots].flatMap((reference) => reference.deref() ?? []);
}

/** Whether an element's text keeps changing by itself, like a clock's. One that has missed its turn has come to rest. */
export function isRestless(element: Element): boolean {
  const changes = ownChanges.get(element);
  if (!changes || changes.count < 3 || changes.gapMs > SLOWEST_TICK_MS) return false;
  return performance.now() - changes.at < 2 * changes.gapMs + TICK_SLACK_MS;
}

export function runningAnimations(): Animation[] {
  return liveRoots()
    .flatMap((root) => root.getAnimations())
    .filter((animation) => {
      const isCosmetic = animation instanceof CSSTransition && COSMETIC.test(animation.transitionProperty);
      return animation.playState === 'running' && !isCosmetic && animation.timeline === document.timeline;
    });
}

/** Waits for frames only if something on the page could be moving. */
export async function isAtRest(element: Element): Promise<boolean> {
  const animations = runningAnimations();
  if (performance.now() - lastShift > RECENT_MS && !animations.length) return true;
  // A transition that has only just begun has moved nothing yet.
  const isCarried = animations.some(
    (animation) =>
      animation instanceof CSSTransition &&
      animation.transitionProperty !== 'opacity' &&
      contains((animation.effect as KeyframeEffect).target ?? element, element),
  );
  if (isCarried) return false;
  const place = () => JSON.stringify(rectOf(element));
  const before = place();
  for (let frame = 0; frame < 2; frame++) {
    await nextFrame();
    if (place() !== before) return false;
  }
  return true;
}

// Watches a frame through one action: what is still under way, and what came and went.
import { attr, closest, isVisible, matches, parentOf, squash, styleOf } from './dom.ts';
import { askHook } from './hook-client.ts';
import { motion, runningAnimations } from './motion.ts';
import type { Activity, Sightings } from './protocol.ts';
import { summarise } from './registry.ts';
import { visibleText } from './text.ts';

/** Long enough for a debounce, and short of the timers that take a toast away. */
const SHORT_MS = 1000;
/** A loading page sets many timers that show nothing, so one that already has content gets less patience. */
const SHORT_ON_LOAD_MS = 350;
const LONG_TIMER_MS = 10_000;
const ENOUGH_TEXT = 200;
const MESSAGES_KEPT = 10;

let acted = false;
let earlierAnimations = new WeakSet<Animation>();
let messages = new Set<string>();
let invalid = new Map<Element, string>();
let mayBeSubmitting = false;
let lastScroll = Number.NEGATIVE_INFINITY;

function isMessage(element: Element): boolean {
  const live = attr(element, 'aria-live');
  return (
    (live !== null && live !== 'off') ||
    /^(alert|status)$/.test(attr(element, 'role') ?? '') ||
    /toast|snackbar|notification|flash/i.test(attr(element, 'class') ?? '')
  );
}

function noteMessages(records: MutationRecord[]): void {
  if (!acted || messages.size >= MESSAGES_KEPT) return;
  const candidates = new Set<Element | undefined>();
  for (const { target, addedNodes } of records.slice(0, 100)) {
    candidates.add(closest(target instanceof Element ? target : parentOf(target), isMessage));
    const [added] = addedNodes;
    if (addedNodes.length !== 1 || !(added instanceof Element)) continue;
    candidates.add(
      isMessage(added) || (target === document.body && styleOf(added).position === 'fixed') ? added : undefined,
    );
  }
  for (const element of candidates) {
    const text =
      element?.isConnected &&
      (element.textContent?.length ?? 0) < 1000 &&
      isVisible(element) &&
      squash(visibleText(element));
    if (text) messages.add(text);
  }
}

export function startWatching(): void {
  // In a document that has just loaded, the navigation is the action.
  motion.watching = true;
  motion.onMutations = noteMessages;
  motion.onInvalid = ({ target }) => {
    if (mayBeSubmitting && target instanceof Element)
      invalid.set(target, (target as HTMLInputElement).validationMessage);
  };
  const onPress = (event: Event) => {
    mayBeSubmitting =
      event instanceof KeyboardEvent
        ? event.key === 'Enter'
        : event
            .composedPath()
            .some((node) => node instanceof Element && matches(node, 'button, [type=submit], [type=image]'));
  };
  addEventListener('click', onPress, true);
  addEventListener('keydown', onPress, true);
  addEventListener(
    'scroll',
    () => {
      lastScroll = performance.now();
    },
    true,
  );
}

export function watch(): void {
  askHook('watch');
  acted = true;
  motion.watching = true;
  motion.mutations = 0;
  earlierAnimations = new WeakSet(runningAnimations());
  messages = new Set();
  invalid = new Map();
  mayBeSubmitting = false;
}

export function unwatch(): Sightings {
  askHook('unwatch');
  motion.watching = false;
  const fields = [...invalid].filter(([element]) => element.isConnected);
  return {
    messages: [...messages],
    invalid: fields.map(([element, message]) => ({ element: summarise(element), message })),
  };
}

function nextTask(): Promise<unknown> {
  const { port1, port2 } = new MessageChannel();
  return new Promise((resolve) => {
    port1.onmessage = () => resolve(port1.close());
    port2.postMessage(0);
  });
}

function isAnimating(): boolean {
  return runningAnimations().some((animation) => {
    const left = Number(animation.effect?.getComputedTiming().endTime) - Number(animation.currentTime);
    return !earlierAnimations.has(animation) && left <= SHORT_MS;
  });
}

export async function activity(): Promise<Activity> {
  // Lets run what the action has queued, such as a form's submission or a framework's render.
  await nextTask();
  await nextTask();
  const answer = askHook('tasks');
  const result: Activity = {
    hooked: answer !== undefined,
    requests: [],
    tasks: [],
    mutations: motion.mutations,
    allMutations: motion.allMutations,
    backgroundUrls: [],
  };
  const tasks = new Set<string>();
  let limitMs: number | undefined;
  for (const line of answer?.split('\n') ?? []) {
    const [, kind, detail = ''] = /^(\w+) ?(.*)/.exec(line) ?? [];
    if (kind === 'request') result.requests.push(detail);
    else if (kind === 'background') result.backgroundUrls.push(detail);
    else if (kind === 'other') tasks.add(detail);
    else if (kind === 'answer') tasks.add('a message');
    else if (kind) {
      const delay = Number(detail);
      if (delay > SHORT_ON_LOAD_MS)
        limitMs ??= acted || (document.body?.innerText.length ?? 0) < ENOUGH_TEXT ? SHORT_MS : SHORT_ON_LOAD_MS;
      // A loop that changes nothing in the DOM, such as one that draws on a canvas, will add nothing to the report.
      const isIdleLoop =
        kind === 'loop' && performance.now() - motion.lastMutation > Math.max(delay, 0) + 50 && delay < 50;
      if (delay <= (limitMs ?? SHORT_ON_LOAD_MS) && !isIdleLoop) tasks.add('a timer');
      else if (delay > SHORT_MS && delay <= LONG_TIMER_MS)
        result.longTimerMs = Math.min(delay, result.longTimerMs ?? delay);
    }
  }
  if (isAnimating()) tasks.add('an animation');
  if (performance.now() - lastScroll < 35) tasks.add('scrolling');
  result.tasks = [...tasks];
  return result;
}

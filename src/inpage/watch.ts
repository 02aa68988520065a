// Watches a frame through one action: what is still under way, and what came and went.
import { buildError } from './build-error.ts';
import { blankness, busyMarks } from './busy.ts';
import { isTextInput } from './controls/fields.ts';
import { attr, closest, isVisible, matches, nextFrame, parentOf, squash, styleOf } from './dom.ts';
import { askHook } from './hook-client.ts';
import { motion, runningAnimations } from './motion.ts';
import type { Activity, Prompt, Sightings } from './protocol.ts';
import { summarise } from './registry.ts';
import { isClippedAway } from './snapshot/scope.ts';
import { visibleText } from './text.ts';

/** Long enough for a debounce, and short of the timers that take a toast away. */
const SHORT_MS = 1000;
/** A loading page sets many timers that show nothing, so one that already has content gets less patience. */
const SHORT_ON_LOAD_MS = 350;
const LONG_TIMER_MS = 10_000;
const ENOUGH_TEXT = 200;
const SOCKET_ANSWER_MS = 500;
/** An answer may come in several messages. */
const SOCKET_QUIET_MS = 150;
const PATIENT_SOCKET_QUIET_MS = 800;
/** A timer this short stands for "after this event", or "in a frame or two". */
const BRIEF_MS = 50;
const REST_POLL_MS = 8;
const MESSAGES_KEPT = 10;

let acted = false;
let earlierAnimations = new WeakSet<Animation>();
let earlierMarks = new WeakSet<Element>();
/** Each text that was shown, with its element. */
let messages = new Map<string, Element>();
let invalid = new Map<Element, string>();
let mayBeSubmitting = false;
let hasOpenedChooser = false;
/** The action's last press was on a plain text field, and no key has followed. */
let isInField = false;
let lastScroll = Number.NEGATIVE_INFINITY;

function isMessage(element: Element): boolean {
  const live = attr(element, 'aria-live');
  return (
    (live !== null && live !== 'off') ||
    /^(alert|status)$/.test(attr(element, 'role') ?? '') ||
    /toast|snackbar|notification|flash/i.test(attr(element, 'class') ?? '')
  );
}

/** What is said only to screen readers, such as "3 options available". An alert may be the only word of a failure. */
function isAnnouncement(element: Element): boolean {
  return attr(element, 'role') !== 'alert' && closest(element, (outer) => isClippedAway(styleOf(outer))) !== undefined;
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
      // A list announces its options, which are no message.
      !matches(element, '[role=listbox], :has([role=option])') &&
      isVisible(element) &&
      !isAnnouncement(element) &&
      squash(visibleText(element));
    if (element && text) messages.set(text, element);
  }
}

const isStillShown = (text: string, element: Element) =>
  element.isConnected && isVisible(element) && squash(visibleText(element)).includes(text);

export function startWatching(): void {
  // In a document that has just loaded, the navigation is the action.
  motion.watching = true;
  motion.onMutations = noteMessages;
  motion.onInvalid = ({ target }) => {
    if (mayBeSubmitting && target instanceof Element)
      invalid.set(target, (target as HTMLInputElement).validationMessage);
  };
  const onPress = (event: Event) => {
    const [target] = event.composedPath();
    isInField = event.type === 'click' && (target instanceof HTMLTextAreaElement || isTextInput(target as Element));
    mayBeSubmitting =
      event instanceof KeyboardEvent
        ? event.key === 'Enter'
        : event
            .composedPath()
            .some((node) => node instanceof Element && matches(node, 'button, [type=submit], [type=image]'));
  };
  addEventListener('click', onPress, true);
  const onClick = (event: Event) => {
    const [target] = event.composedPath();
    hasOpenedChooser ||= target instanceof HTMLInputElement && target.type === 'file';
  };
  addEventListener('click', onClick, true);
  addEventListener('keydown', onPress, true);
  addEventListener(
    'scroll',
    () => {
      lastScroll = performance.now();
      motion.scrolls++;
    },
    true,
  );
}

export function watch(): { hasDeclinedPasskey: boolean } {
  askHook('watch');
  hasOpenedChooser = false;
  acted = true;
  motion.watching = true;
  motion.mutations = 0;
  earlierAnimations = new WeakSet(runningAnimations());
  earlierMarks = new WeakSet(busyMarks());
  messages = new Map();
  invalid = new Map();
  mayBeSubmitting = isInField = false;
  return { hasDeclinedPasskey: Number(askHook('declinePasskeys')) > 0 };
}

export function resume(): undefined {
  askHook('resume');
  acted = true;
  motion.watching = true;
  messages = new Map();
  invalid = new Map();
}

export function forgetPrompts(): void {
  askHook('prompts');
  hasOpenedChooser = false;
}

/** A permission that has been given needs no prompt. */
async function promptsShown(): Promise<Prompt[]> {
  const asked = new Set([...(askHook('prompts') ?? '').split('\n'), hasOpenedChooser ? 'file' : '']);
  hasOpenedChooser = false;
  const prompts: Prompt[] = [];
  for (const prompt of [...asked].filter(Boolean) as Prompt[]) {
    const isPermission = /^(geolocation|camera|notifications)$/.test(prompt);
    const asking = isPermission ? navigator.permissions?.query({ name: prompt as PermissionName }) : undefined;
    if ((await asking?.catch(() => undefined))?.state !== 'granted') prompts.push(prompt);
  }
  return prompts;
}

export async function unwatch(): Promise<Sightings> {
  askHook('unwatch');
  motion.watching = false;
  const fields = [...invalid].filter(([element]) => element.isConnected);
  return {
    messages: [...messages].flatMap(([text, element]) => (isStillShown(text, element) ? [] : text)),
    invalid: fields.map(([element, message]) => ({ element: summarise(element), message })),
    prompts: await promptsShown(),
    buildError: buildError(),
  };
}

/** The page has neither changed nor scheduled anything since the action began. */
const isUnstirred = () => !motion.mutations && askHook('tasks') === '';

/** After a press, Chromium holds the page's tasks back until its next frame, so this can take as long as one. */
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

export async function activity(patient = false): Promise<Activity> {
  // Lets run what the action has queued, such as a form's submission or a framework's render.
  for (let task = 0; task < 2 && !(isInField && isUnstirred()); task++) await nextTask();
  const answer = askHook('tasks');
  const result: Activity = {
    hooked: answer !== undefined,
    requests: [],
    tasks: [],
    mutations: motion.mutations,
    allMutations: motion.allMutations,
    backgroundRequests: [],
  };
  const tasks = new Set<string>();
  let limitMs: number | undefined;
  for (const line of answer?.split('\n') ?? []) {
    const [, kind, detail = ''] = /^(\w+) ?(.*)/.exec(line) ?? [];
    if (kind === 'request') result.requests.push(detail);
    else if (kind === 'background') result.backgroundRequests.push(detail);
    else if (kind === 'other') tasks.add(detail);
    else if (kind === 'passkey') result.asksForPasskey = true;
    else if (kind === 'answer') tasks.add('a message');
    else if (kind === 'sent' || kind === 'received') {
      const quietMs = performance.now() - Number(detail);
      result.socket = kind === 'sent' ? 'unanswered' : 'answered';
      if (quietMs < (kind === 'sent' ? SOCKET_ANSWER_MS : patient ? PATIENT_SOCKET_QUIET_MS : SOCKET_QUIET_MS))
        tasks.add('messages on a socket');
    } else if (kind) {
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
  // These are dearer to look for, and matter only once nothing else is under way.
  if (!tasks.size && !result.requests.length) {
    if (busyMarks().some((mark) => patient || !earlierMarks.has(mark))) tasks.add('work that the page marks as busy');
    result.blank = blankness();
  }
  result.tasks = [...tasks];
  return result;
}

async function isBrieflyBusy(): Promise<boolean> {
  if (isUnstirred()) return false;
  await nextTask();
  const lines = askHook('tasks');
  if (lines !== undefined)
    return [...lines.matchAll(/^timer (-?\d+)/gm)].some(([, delay]) => Number(delay) <= BRIEF_MS);
  for (let frame = 0; frame < 2; frame++) await nextFrame();
  return false;
}

async function isBusy(): Promise<boolean> {
  const { hooked, tasks, requests } = await activity();
  if (!hooked) await new Promise((resolve) => setTimeout(resolve, BRIEF_MS));
  return tasks.length + requests.length > 0;
}

export async function rest(limitMs: number, briefly: boolean): Promise<void> {
  for (const end = performance.now() + limitMs; performance.now() < end; ) {
    const { mutations } = motion;
    if (await (briefly ? isBrieflyBusy() : isBusy())) await new Promise((resolve) => setTimeout(resolve, REST_POLL_MS));
    else if (motion.mutations === mutations) return;
  }
}

// What caused the code that is running now, and which of the action's tasks are pending.
import { listen, safeMap } from '../builtins.ts';

const { queueMicrotask, setTimeout } = window;
const { max } = Math;

export const FRAME_MS = 16;
/** Work that repeats itself for longer than this is a poll or an endless animation. */
const LOOP_LIMIT_MS = 500;
const MOST_TIMERS_IN_A_CHAIN = 60;
/** How many promise steps after a callback still share its cause. */
const PROMISE_STEPS = 30;
const BACKGROUND_REQUESTS_KEPT = 1000;

/** A chain of callbacks that goes back to an action. */
interface Chain {
  /** Which action it was. Once the next has begun, the chain is background work. */
  action: number;
  timers: number;
  lastDelay: number | undefined;
  /** For how long the chain has been setting the same delay again and again. */
  loopedMs: number;
}

/** Null for background work. */
export type Cause = Chain | null;

// A new document is the work of the navigation that led to it, so the first action has already begun.
let action = 1;
let isWatching = true;
/** Undefined outside any callback that the hook knows. */
let current: Cause | undefined;
let promiseStepsLeft = 0;
let backgroundLines = '';
let backgroundCount = 0;

/** The action's pending tasks, each as the line `kind detail` that the agent reads. */
export const tasks = safeMap<unknown, string>();

export const isOfAction = (cause: Cause): cause is Chain => cause?.action === action;

/** The first action is the document's load. */
export const isOfLoad = (cause: Chain) => cause.action === 1;

/** It may go back to an earlier action, whose work nobody waits for any more. */
export function originNow(): Cause {
  if (current === undefined) return isWatching ? { action, timers: 0, lastDelay: undefined, loopedMs: 0 } : null;
  return current;
}

export function causeNow(): Cause {
  const origin = originNow();
  return isOfAction(origin) ? origin : null;
}

/** The cause for the callback of a timer that code with this cause sets. */
export function causeAfterTimer(cause: Cause, delay: number): Cause {
  if (!cause) return null;
  const loopedMs = delay === cause.lastDelay ? cause.loopedMs + max(delay, FRAME_MS) : 0;
  if (loopedMs >= LOOP_LIMIT_MS || cause.timers >= MOST_TIMERS_IN_A_CHAIN) return null;
  return { action: cause.action, timers: cause.timers + 1, lastDelay: delay, loopedMs };
}

/** Between actions, unknown code is background work anyway, so only actions' callbacks need marking. */
const matters = (cause: Cause) => isWatching || current !== undefined || cause !== null;

function leave(): void {
  current = undefined;
}

function countPromiseStep(): void {
  if (--promiseStepsLeft > 0) queueMicrotask(countPromiseStep);
  else leave();
}

/** Makes a cause current for a callback. An `await` cannot be intercepted, so the cause lasts for some steps more. */
export function enter(cause: Cause): void {
  if (!matters(cause)) return;
  current = cause;
  if (promiseStepsLeft <= 0) queueMicrotask(countPromiseStep);
  promiseStepsLeft = PROMISE_STEPS;
}

/** Promise steps run between an event's listeners, so a cause that must reach them all is held until the next task. */
export function enterForEvent(cause: Cause): void {
  if (!matters(cause)) return;
  current = cause;
  setTimeout(leave, 0);
}

/** Input is always the action's, even if it arrives while a background cause is being held. */
export function followInput(): void {
  for (const type of ['pointermove', 'pointerdown', 'pointerup', 'keydown', 'beforeinput', 'input'])
    listen(window, type, leave);
}

/** The daemon sees every request of the page, and needs to be told which are not the action's. */
export function noteBackgroundRequest(request: string): void {
  if (isWatching && backgroundCount++ < BACKGROUND_REQUESTS_KEPT) backgroundLines += `background ${request}\n`;
}

export function listTasks(): string {
  let lines = '';
  tasks.forEach((task) => {
    lines += `${task}\n`;
  });
  return lines + backgroundLines;
}

export function setWatching(shouldWatch: boolean): void {
  isWatching = shouldWatch;
  backgroundLines = '';
  backgroundCount = 0;
  leave();
}

/** Turns all work so far into background work. */
export function beginAction(): void {
  action++;
  tasks.clear();
  setWatching(true);
}

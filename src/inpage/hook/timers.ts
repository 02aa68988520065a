// Carries a cause from the code that sets a timer, or asks for a frame, to its callback.
import { afterCall, apply, attempt, intercept, textOf } from '../builtins.ts';
import { causeAfterTimer, enter, FRAME_MS, isOfAction, originNow, tasks } from './causes.ts';

/** Each kind numbers its ids by itself. */
type Kind = 'timer' | 'frame' | 'idle';

/** Stands for the delay of a frame or an idle callback. */
const NO_DELAY = -1;

const keyOf = (kind: Kind, id: unknown) => `${kind} ${textOf(id)}`;

function followStart(name: string, kind: Kind, repeats = false): void {
  intercept(window, name, (args) => {
    const callback = args[0];
    if (typeof callback !== 'function') return undefined;
    const delay = kind === 'timer' ? +(textOf(args[1]) ?? 0) || 0 : NO_DELAY;
    let cause = causeAfterTimer(originNow(), delay);
    let key = '';

    function updateTask(): void {
      if (isOfAction(cause)) tasks.set(key, `${cause.loopedMs > 2 * FRAME_MS ? 'loop' : 'timer'} ${delay}`);
      else tasks.delete(key);
    }

    function onFire(): void {
      enter(cause);
      cause = repeats ? causeAfterTimer(cause, delay) : null;
      updateTask();
    }

    args[0] = function (this: unknown, ...given: unknown[]) {
      attempt(onFire);
      return apply(callback, this, given);
    };
    return (id) => {
      key = keyOf(kind, id);
      updateTask();
    };
  });
}

function followCancel(name: string, kind: Kind): void {
  afterCall(window, name, (args) => tasks.delete(keyOf(kind, args[0])));
}

export function followTimers(): void {
  followStart('setTimeout', 'timer');
  followStart('setInterval', 'timer', true);
  followStart('requestAnimationFrame', 'frame');
  followStart('requestIdleCallback', 'idle');
  followCancel('clearTimeout', 'timer');
  followCancel('clearInterval', 'timer');
  followCancel('cancelAnimationFrame', 'frame');
  followCancel('cancelIdleCallback', 'idle');
}

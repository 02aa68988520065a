// The hook runs in the page's own world, before its scripts. It tells the work that an action set off from the work
// that was going on anyway, so that a command waits for the first and not for the second.
//
// 1. Before an action, the agent says `watch`. The hook forgets its pending tasks, and a new action begins. Loading a
//    document counts as an action too.
// 2. Code that is running has a cause: the action, or the background. Code that the hook did not see scheduled, such as
//    a click's handler, is put down to the action (hook/causes.ts).
// 3. When that code starts a timer (hook/timers.ts) or a request (hook/requests.ts), the hook stores the cause with it.
//    If the cause is the action, it also lists it as a pending task.
// 4. When the timer fires or the response comes, the task leaves the list, and the stored cause is the current one for
//    the callback and the promise steps after it. What they start inherits it. So a poll that began before the action
//    stays in the background, however often it renews itself.
// 5. A chain of timers that goes on for too long is a poll or an endless animation, and moves to the background.
// 6. A message to a worker or a socket may never be answered, so it is pending only for a short time (hook/messages.ts).
// 7. The agent asks for `tasks` until there are none, and then says `unwatch`. It asks for the `cause` of each change to
//    the DOM, too (hook-client.ts).
// 8. Tasks that were still pending go on being followed until the next action, so that a `wait` can `resume` them.
//
// The page must behave as it would without the hook; builtins.ts has the rules for that. A page that looks can still
// see the hook's frames in a stack, gaps between timer ids, and that a followed promise settles one step later.

import { afterCall, attempt, detailOf, getterOf, listen, printAsNative, send, textOf } from './builtins.ts';
import { beginAction, causeNow, followInput, listTasks, setWatching } from './hook/causes.ts';
import { followInternals, internalsAttached } from './hook/internals.ts';
import { followMessages } from './hook/messages.ts';
import { declinePasskeys, followPrompts, listPasskeys, takePrompts } from './hook/prompts.ts';
import { followPromises, followXhr } from './hook/requests.ts';
import { listSends } from './hook/sends.ts';
import { followTimers } from './hook/timers.ts';
import type { HookQuestion } from './hook-client.ts';

let shadowRoots = 0;
let closedRoots = 0;
let pasteReads = 0;
let copied: unknown;

/** No mutation tells of a new shadow root, so the agent searches for them only when a count has grown. */
function countShadowRoots(): void {
  const modeOf = getterOf(ShadowRoot.prototype, 'mode');
  afterCall(Element.prototype, 'attachShadow', (_args, _host, root) => {
    shadowRoots++;
    if (modeOf(root) === 'closed') closedRoots++;
  });
}

/** A terminal takes a paste without cancelling it, so only its look at the text shows that it has. */
function countPasteReads(): void {
  afterCall(DataTransfer.prototype, 'getData', () => pasteReads++);
}

/** A "Copy" button fires no event, and a person who works the page from afar needs its text. */
function followCopies(): void {
  afterCall(window.Clipboard?.prototype, 'writeText', (args) => {
    copied = textOf(args[0]);
  });
}

function takeCopied(): unknown {
  const text = copied;
  copied = undefined;
  return text;
}

const ANSWERS: Record<HookQuestion, () => unknown> = {
  watch: beginAction,
  resume: () => setWatching(true),
  unwatch: () => setWatching(false),
  cause: () => (causeNow() ? 'action' : 'background'),
  shadowRoots: () => shadowRoots,
  closedRoots: () => closedRoots,
  internals: internalsAttached,
  tasks: () => listPasskeys() + listTasks(),
  sends: listSends,
  copied: takeCopied,
  pasteReads: () => pasteReads,
  prompts: takePrompts,
  declinePasskeys,
};

export function install(channel: string): void {
  attempt(printAsNative);
  // An engine may lack what one part needs, and the others are still of use.
  for (const part of [followInput, followTimers, followPromises, followXhr, followMessages, countShadowRoots])
    attempt(part);
  attempt(countPasteReads);
  attempt(followCopies);
  attempt(followPrompts);
  attempt(() => followInternals(channel));
  listen(window, channel, (event) => {
    send(window, `${channel}:answer`, `${ANSWERS[detailOf(event) as HookQuestion]() ?? ''}`);
  });
}

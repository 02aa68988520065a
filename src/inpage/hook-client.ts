// The agent's line to the hook. The two worlds share only the DOM, so they talk through synchronous events.
// On an engine without isolated worlds this runs in the page's, which is why it keeps to the rules in builtins.ts.
import { detailOf, listen, send, textOf } from './builtins.ts';

export type HookQuestion =
  | 'watch'
  | 'resume'
  | 'unwatch'
  | 'tasks'
  | 'sends'
  | 'copied'
  | 'cause'
  | 'shadowRoots'
  | 'closedRoots'
  | 'internals'
  | 'pasteReads'
  | 'prompts'
  | 'declinePasskeys';

let channel = '';

export function connectToHook(name: string): void {
  channel = name;
}

/** Undefined where the document has no hook. */
export const askHook = (question: HookQuestion): string | undefined => ask(window, channel, question);

/** Undefined for an element that has no ElementInternals. */
export const askInternals = (element: Element): string | undefined => ask(element, `${channel}:internals`);

function ask(target: EventTarget, type: string, question?: HookQuestion): string | undefined {
  let answer: string | undefined;
  const stopListening = listen(window, `${channel}:answer`, (event) => {
    answer = textOf(detailOf(event));
  });
  send(target, type, question, false);
  stopListening();
  return answer;
}

// The agent's line to the hook. The two worlds share only the DOM, so they talk through synchronous events.
// On an engine without isolated worlds this runs in the page's, which is why it keeps to the rules in builtins.ts.
import { detailOf, listen, send, textOf } from './builtins.ts';

export type HookQuestion = 'watch' | 'unwatch' | 'tasks' | 'cause' | 'closedRoots';

let channel = '';

export function connectToHook(name: string): void {
  channel = name;
}

/** Undefined where the document has no hook. */
export function askHook(question: HookQuestion): string | undefined {
  let answer: string | undefined;
  const stopListening = listen(window, `${channel}:answer`, (event) => {
    answer = textOf(detailOf(event));
  });
  send(window, channel, question);
  stopListening();
  return answer;
}

// The agent's line to the hook. The two worlds share only the DOM, so they talk through synchronous events.

export type HookQuestion = 'watch' | 'unwatch' | 'tasks' | 'cause' | 'closedRoots';

let channel = '';

export function connectToHook(name: string): void {
  channel = name;
}

/** Undefined where the document has no hook. */
export function askHook(question: HookQuestion): string | undefined {
  let answer: string | undefined;
  const listen = (event: Event) => {
    answer = String((event as CustomEvent<unknown>).detail);
  };
  addEventListener(`${channel}:answer`, listen);
  dispatchEvent(new CustomEvent(channel, { detail: question }));
  removeEventListener(`${channel}:answer`, listen);
  return answer;
}

// Calls that may or may not be answered. Each is pending until its answer comes, or for a short time at most.
import { afterCall, listen } from '../builtins.ts';
import { causeNow, FRAME_MS, tasks } from './causes.ts';

const { setTimeout } = window;

/** `event` is the answer. It comes to the object that the call returns, or else to the one it was called on. */
function expectAnswer(owner: object | undefined, name: string, limitMs: number, event?: string): void {
  afterCall(owner, name, (_args, self, result) => {
    const source = result ?? self;
    if (!causeNow() || tasks.has(source)) return;
    const finish = () => tasks.delete(source);
    setTimeout(finish, limitMs);
    tasks.set(source, 'answer');
    if (event) listen(source, event, finish, { once: true });
  });
}

export function followMessages(): void {
  expectAnswer(window.WebSocket?.prototype, 'send', 500, 'message');
  expectAnswer(window.Worker?.prototype, 'postMessage', 300, 'message');
  expectAnswer(window.MessagePort?.prototype, 'postMessage', 8);
  expectAnswer(window.IDBFactory?.prototype, 'open', 500, 'success');
  expectAnswer(window.IDBDatabase?.prototype, 'transaction', 500, 'complete');
  expectAnswer(window.IntersectionObserver?.prototype, 'observe', 2 * FRAME_MS);
  expectAnswer(window.ResizeObserver?.prototype, 'observe', 2 * FRAME_MS);
  for (const name of ['readAsText', 'readAsDataURL', 'readAsArrayBuffer'])
    expectAnswer(window.FileReader?.prototype, name, 1000, 'loadend');
  for (const name of ['back', 'forward', 'go']) expectAnswer(window.History?.prototype, name, 100);
}

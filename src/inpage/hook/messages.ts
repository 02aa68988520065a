// Calls that may or may not be answered. Each is pending until its answer comes, or for a short time at most.
import { afterCall, listen, safeWeakMap } from '../builtins.ts';
import { causeNow, FRAME_MS, tasks } from './causes.ts';

const { setTimeout } = window;
const now = performance.now.bind(performance);

const CHATTY_MS = 250;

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

/** Lists when a socket that the action wrote to was last heard from. The agent decides how long that is worth waiting. */
function followSockets(): void {
  const sockets = safeWeakMap<{ heardAt: number; isChatty: boolean }>();
  afterCall(window.WebSocket?.prototype, 'send', (_args, self) => {
    const socket = self as WebSocket;
    const known = sockets.get(socket);
    const state = known ?? { heardAt: Number.NEGATIVE_INFINITY, isChatty: false };
    if (!known) {
      sockets.set(socket, state);
      listen(socket, 'message', () => {
        state.heardAt = now();
        if (state.isChatty) tasks.delete(socket);
        else if (tasks.has(socket)) tasks.set(socket, `received ${state.heardAt}`);
      });
      listen(socket, 'close', () => tasks.delete(socket));
    }
    if (!causeNow()) return;
    // A socket that talks all the time has answered with its next message, as far as anyone can tell.
    if (!tasks.has(socket)) state.isChatty = now() - state.heardAt < CHATTY_MS;
    tasks.set(socket, `sent ${now()}`);
  });
}

export function followMessages(): void {
  followSockets();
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

// Carries a cause from the code that makes a request to the code that gets its response, and then its body.
import {
  afterCall,
  apply,
  attempt,
  getPrototypeOf,
  getterOf,
  intercept,
  listen,
  plainValueOf,
  safeWeakMap,
  setPrototypeOf,
  textOf,
} from '../builtins.ts';
import { type Cause, enter, enterForEvent, isOfAction, noteBackgroundRequest, originNow, tasks } from './causes.ts';
import { forgetSend, noteSend } from './sends.ts';

const { URL, Request } = window;
const { toUpperCase } = String.prototype;
/** Taken from a promise of the browser's, since `Promise` may be a library's where the hook arrives late. */
const PROMISE = getPrototypeOf((async () => {})()) as Promise<unknown>;
const { then } = PROMISE;
const baseUriOf = getterOf(Node.prototype, 'baseURI');
const hrefOf = getterOf(URL?.prototype, 'href');
const urlOfRequest = getterOf(Request?.prototype, 'url');
const methodOfRequest = getterOf(Request?.prototype, 'method');

interface Work {
  cause: Cause;
  /** The line that lists it while it is pending. */
  task: string;
}

function resolveUrl(address: unknown): string | undefined {
  const text = address === location ? location.href : (textOf(address) ?? urlOfRequest(address) ?? hrefOf(address));
  return text === undefined ? undefined : attempt(() => hrefOf(new URL(text, baseUriOf(document))));
}

/** `key` is the promise or the object that stands for the request until it ends. */
function beginRequest(key: unknown, method: unknown, url: string | undefined, body: unknown): Work {
  const cause = originNow();
  if (url === undefined) return { cause, task: 'other a request' };
  const verb: string = apply(toUpperCase, textOf(method) ?? 'GET', []);
  const request = `${verb} ${url}`;
  if (verb !== 'GET') noteSend(key, cause, request, body);
  if (!isOfAction(cause)) noteBackgroundRequest(request);
  return { cause, task: `request ${request}` };
}

/** The work that gave each response, which reading its body continues. */
const responses = safeWeakMap<Work>();

/**
 * Gives the promise for the page to have instead. Listening to the page's own would mark it as handled, and so hide a
 * rejection that the page does not handle.
 */
function follow(promise: unknown, work: Work, onValue?: (value: unknown) => void): unknown {
  if (typeof promise !== 'object' || !promise || getPrototypeOf(promise) !== PROMISE) return undefined;
  const finish = () => {
    tasks.delete(promise);
    forgetSend(promise);
    enter(work.cause);
  };
  const onFulfilled = (value: unknown) => {
    attempt(finish);
    attempt(() => onValue?.(value));
    return value;
  };
  const onRejected = (error: unknown) => {
    attempt(finish);
    throw error;
  };
  // `then` builds its result with the promise's inherited `constructor`, which the page can replace.
  setPrototypeOf(promise, null);
  const followed = attempt(() => apply(then, promise, [onFulfilled, onRejected]));
  setPrototypeOf(promise, PROMISE);
  if (followed && isOfAction(work.cause)) tasks.set(promise, work.task);
  return followed;
}

export function followPromises(): void {
  intercept(window, 'fetch', (args) => (promise) => {
    const methodIn = (source: unknown) => (typeof source === 'object' ? methodOfRequest(source) : undefined);
    const method = plainValueOf(args[1], 'method') ?? methodIn(args[1]) ?? methodIn(args[0]) ?? 'GET';
    const work = beginRequest(promise, method, resolveUrl(args[0]), plainValueOf(args[1], 'body'));
    return follow(promise, work, (response) => responses.set(response as Response, work));
  });

  const followMethod = (owner: object | undefined, name: string, task: string) =>
    intercept(owner, name, (_args, self) => {
      const work = responses.get(self as object) ?? { cause: originNow(), task };
      return (promise) => follow(promise, work);
    });
  for (const name of ['json', 'text', 'blob', 'arrayBuffer', 'formData'])
    followMethod(window.Response?.prototype, name, 'other a response body');
  followMethod(window.ReadableStreamDefaultReader?.prototype, 'read', 'other a streamed response');
  followMethod(window.Scheduler?.prototype, 'postTask', 'other a scheduled task');
}

export function followXhr(): void {
  const { prototype, DONE } = XMLHttpRequest;
  const stateOf = getterOf(prototype, 'readyState');
  const opened = safeWeakMap<{ method: unknown; url: string | undefined; cause: Cause }>();

  function forget(request: XMLHttpRequest): void {
    tasks.delete(request);
    forgetSend(request);
  }

  function listenTo(request: XMLHttpRequest): void {
    const enterIfDone = () => stateOf(request) === DONE && enterForEvent(opened.get(request)?.cause ?? null);
    listen(request, 'readystatechange', enterIfDone);
    listen(request, 'load', enterIfDone);
    listen(request, 'error', enterIfDone);
    listen(request, 'loadend', enterIfDone);
    // A `load` listener may have sent the same object off again.
    listen(request, 'loadend', () => stateOf(request) === DONE && forget(request));
    listen(request, 'abort', () => forget(request));
  }

  // The note is made first, since `open` fires an event from which the page may already call `send`.
  intercept(prototype, 'open', (args, self) => {
    if (stateOf(self) === undefined) return undefined;
    const request = self as XMLHttpRequest;
    if (!opened.has(request)) listenTo(request);
    forget(request);
    opened.set(request, { method: args[0], url: resolveUrl(args[1]), cause: null });
    return undefined;
  });
  afterCall(prototype, 'send', (args, request) => {
    const note = opened.get(request as XMLHttpRequest);
    // A synchronous request is over by now.
    if (!note || stateOf(request) === DONE) return;
    const { cause, task } = beginRequest(request, note.method, note.url, args[0]);
    note.cause = cause;
    if (isOfAction(cause)) tasks.set(request, task);
  });
}

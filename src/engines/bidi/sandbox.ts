// Reins's in-page agent runs in a sandbox, BiDi's isolated world.
//
// 1. The first call for a document installs the agent there, marked with the document's id.
// 2. BiDi addresses a frame, not a document, so each call checks that mark inside the page.
// 3. A call that finds another document fails with `document_gone`.
import { randomUUID } from 'node:crypto';
import type { Script } from 'webdriver-bidi-protocol';
import { hasCode } from '../../base/errors.ts';
import type { FrameInfo } from '../driver.ts';
import { agentFailure, documentGone } from '../errors.ts';
import { BidiError, type ParamsOf, type Plain, type Send } from './connection.ts';
import type { Frames } from './frames.ts';

/** Shares the page's DOM and nothing else. */
export const SANDBOX = `reins-${randomUUID()}`;

const MOVED_ON = 'DocumentGone';
/** Firefox has no one code for a document that went away under a command. */
const DOCUMENT_LOST = /destroyed|discarded|no longer|unloaded|inactive|AbortError|dead object/i;

export type Argument = Plain<Script.LocalValue>;
type Extras = Pick<Plain<ParamsOf<'script.callFunction'>>, 'serializationOptions' | 'userActivation'>;

export const text = (value: string): Argument => ({ type: 'string', value });

export function translateDocumentLoss(error: unknown): never {
  const isLost = error instanceof BidiError && (error.kind === 'no such frame' || DOCUMENT_LOST.test(error.reason));
  throw isLost ? documentGone(error) : error;
}

/** Calls a function in whatever document the frame has, without the agent. */
export async function callInSandbox(
  send: Send,
  frameId: string,
  source: string,
  args: Argument[] = [],
  extras: Extras = {},
): Promise<Script.RemoteValue> {
  const outcome = await send('script.callFunction', {
    functionDeclaration: source,
    arguments: args,
    target: { context: frameId, sandbox: SANDBOX },
    awaitPromise: true,
    ...extras,
  }).catch(translateDocumentLoss);
  if (outcome.type === 'success') return outcome.result;
  const [reason = ''] = outcome.exceptionDetails.text.split('\n');
  throw reason === MOVED_ON ? documentGone() : agentFailure(reason);
}

/** Runs the agent in each document's sandbox. */
export class Sandboxes {
  readonly #send: Send;
  readonly #frames: Frames;
  readonly #agentSource: string;
  readonly #installed = new Map<string, { documentId: string; done: Promise<unknown> }>();

  constructor(send: Send, frames: Frames, agentSource: string) {
    this.#send = send;
    this.#frames = frames;
    this.#agentSource = agentSource;
  }

  check(frame: FrameInfo): void {
    if (!this.#frames.isCurrent(frame)) throw documentGone();
  }

  /** Runs the body of an async function, with the agent as `this` and `args` as its arguments. */
  async withAgent(frame: FrameInfo, body: string, args: Argument[] = [], extras?: Extras): Promise<Script.RemoteValue> {
    await this.#install(frame);
    // A command goes to a frame, which may have another document by the time that it arrives.
    const source = `(documentId, ...args) => {
      const home = globalThis[Symbol.for("agent")];
      if (home?.documentId !== documentId || home.document !== document) throw '${MOVED_ON}';
      return (async function () { ${body}\n}).apply(home.agent, args);
    }`;
    try {
      return await callInSandbox(this.#send, frame.id, source, [text(frame.documentId), ...args], extras);
    } catch (error) {
      const hasMoved = hasCode(error, 'document_gone');
      // The browser has not yet reported the new document. A new id now keeps refs from outliving the old one.
      if (hasMoved && this.#frames.isCurrent(frame)) this.#frames.change(frame.id, { documentId: randomUUID() });
      throw error;
    }
  }

  /** Like `withAgent`. The result travels as one string, which is faster than a tree. */
  async json(frame: FrameInfo, body: string, args: Argument[] = []): Promise<unknown> {
    const wrapped = `return JSON.stringify([await (async () => { ${body}\n})()])`;
    const result = await this.withAgent(frame, wrapped, args);
    return (JSON.parse((result as Script.StringValue).value) as unknown[])[0];
  }

  call(frame: FrameInfo, method: string, args: unknown[]): Promise<unknown> {
    const body = 'return this[arguments[0]](...JSON.parse(arguments[1]).map((value) => value ?? undefined))';
    return this.json(frame, body, [text(method), text(JSON.stringify(args))]);
  }

  async #install(frame: FrameInfo): Promise<void> {
    this.check(frame);
    const { id, documentId } = frame;
    let known = this.#installed.get(id);
    if (known?.documentId !== documentId) {
      for (const other of this.#installed.keys()) if (!this.#frames.get(other)) this.#installed.delete(other);
      const source = `(documentId) => {
        if (globalThis[Symbol.for("agent")]?.document !== document) globalThis[Symbol.for("agent")] = { document, agent: ${this.#agentSource} };
        globalThis[Symbol.for("agent")].documentId = documentId;
      }`;
      const attempt = { documentId, done: callInSandbox(this.#send, id, source, [text(documentId)]) };
      attempt.done.catch(() => this.#installed.get(id) === attempt && this.#installed.delete(id));
      this.#installed.set(id, attempt);
      known = attempt;
    }
    await known.done;
    this.check(frame);
  }
}

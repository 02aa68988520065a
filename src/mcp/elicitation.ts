// Puts a command's question to the person, by elicitation. The command waits in the daemon meanwhile, so a model
// never sees anything that it could answer with.
import { randomUUID } from 'node:crypto';
import {
  acceptedContent,
  type CallToolResult,
  type InputRequiredResult,
  inputRequired,
  ProtocolError,
  ProtocolErrorCode,
  type ServerContext,
} from '@modelcontextprotocol/server';
import { ignore } from '../base/errors.ts';
import type { Caller, Consent } from '../pipeline/command.ts';
import { CONFIRMATION_MS } from '../security/confirmations.ts';

/** How a running tool call is cancelled, reports progress and asks the person. */
export type CallControls = Pick<Caller, 'signal' | 'progress' | 'ask'>;

const FORM = {
  type: 'object' as const,
  properties: { allow: { type: 'boolean' as const, title: 'Allow this action' } },
  required: ['allow'],
};

/** A running tool call. Each question ends one MCP request, and the answer arrives in the next. */
class PendingCall {
  readonly controller = new AbortController();
  readonly result: Promise<CallToolResult>;
  progress: CallControls['progress'];
  onQuestion: (question: string) => void = ignore;
  answer: (consent: Consent) => void = ignore;

  constructor(run: (controls: CallControls) => Promise<CallToolResult>) {
    const ask = (question: string) =>
      new Promise<Consent>((resolve) => {
        this.answer = resolve;
        this.onQuestion(question);
      });
    const controls = { signal: this.controller.signal, progress: (text: string) => this.progress?.(text), ask };
    this.result = Promise.resolve(controls).then(run);
  }
}

export class Elicitations {
  readonly #waiting = new Map<string, PendingCall>();

  /** Starts `run`, or passes the answer in this request to the call that is waiting for it. */
  async serve(
    { mcpReq }: ServerContext,
    progress: CallControls['progress'],
    run: (controls: CallControls) => Promise<CallToolResult>,
  ): Promise<CallToolResult | InputRequiredResult> {
    const key = mcpReq.requestState<string>();
    const call = key === undefined ? new PendingCall(run) : this.#waiting.get(key);
    if (!call) throw new ProtocolError(ProtocolErrorCode.InvalidParams, 'That question is no longer open.');
    const asked = new Promise<string>((resolve) => {
      call.onQuestion = resolve;
    });
    call.progress = progress;
    if (key !== undefined && this.#waiting.delete(key))
      call.answer(acceptedContent(mcpReq.inputResponses, 'confirm')?.allow === true ? 'yes' : 'no');

    const cancel = () => call.controller.abort();
    mcpReq.signal.addEventListener('abort', cancel);
    const next = await Promise.race([call.result, asked]).finally(() => {
      mcpReq.signal.removeEventListener('abort', cancel);
      call.progress = undefined;
    });
    if (typeof next !== 'string') return next;

    const requestState = randomUUID();
    this.#waiting.set(requestState, call);
    // The call is kept for longer than the command waits, so that a late answer gets the command's own error.
    setTimeout(() => this.#waiting.delete(requestState), 10 * CONFIRMATION_MS).unref();
    const confirm = inputRequired.elicit({ message: next, requestedSchema: FORM });
    return inputRequired({ inputRequests: { confirm }, requestState });
  }
}

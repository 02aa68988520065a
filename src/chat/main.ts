// What `reins chat` does: one instruction, or one for each line of standard input.
import { createInterface, type Interface } from 'node:readline';
import { ReinsError } from '../base/errors.ts';
import { printable } from '../base/text.ts';
import { DaemonClient } from '../client/daemon-client.ts';
import { type Chat, type ChatResult, describeUsage } from '../commands/chat-port.ts';
import { COMMAND } from '../commands/registry.ts';
import type { BaseContext, Consent } from '../pipeline/command.ts';
import { failure, print } from '../pipeline/reply.ts';
import { isRecord } from '../store/reading.ts';
import { addUsage, Conversation } from './conversation.ts';
import { Transcript } from './transcript.ts';

/** Undefined where that cannot be asked, as on another machine. */
async function sessionStartOf(daemon: DaemonClient, { caller: { cwd, env }, options }: BaseContext) {
  const call = { command: COMMAND.sessionInfo, input: {}, options };
  const { envelope } = await daemon.send(call, { way: 'library', cwd, env, readStdin: async () => '' });
  if (!envelope.success || !isRecord(envelope.data)) return undefined;
  return isRecord(envelope.data.runtime) ? Number(envelope.data.runtime.startedAt) : null;
}

class Terminal implements Disposable {
  readonly #context: BaseContext;
  readonly #conversation: Conversation;
  readonly #transcript: Transcript;
  readonly #isInteractive = Boolean(process.stdin.isTTY && process.stderr.isTTY);
  #reader: Interface | undefined;
  #isInputClosed = false;
  #running: AbortController | undefined;

  constructor(context: BaseContext) {
    const daemon = new DaemonClient();
    this.#context = context;
    this.#transcript = new Transcript(context.settings);
    this.#conversation = new Conversation({
      ...context,
      send: (call, caller) => daemon.send(call, caller),
      sessionStart: () => sessionStartOf(daemon, context),
      ask: this.#isInteractive ? (question, signal) => this.#ask(question, signal) : undefined,
    });
    process.on('SIGINT', this.#interrupt);
    // The task stops when the program reading stdout, such as `head`, has gone.
    process.stdout.on('error', this.#interrupt);
  }

  readonly #interrupt = () => {
    if (this.#running) this.#running.abort(new ReinsError('cancelled', 'Stopped, with the task unfinished.'));
    else this.#reader?.close();
  };

  #openReader(): Interface {
    const output = this.#isInteractive ? process.stderr : undefined;
    this.#reader ??= createInterface({ input: process.stdin, output })
      .on('SIGINT', this.#interrupt)
      .on('close', () => {
        this.#isInputClosed = true;
      });
    return this.#reader;
  }

  #ask(question: string, signal: AbortSignal): Promise<Consent> {
    this.#transcript.endLine();
    if (this.#isInputClosed) return Promise.resolve('nobody');
    return new Promise((resolve) =>
      this.#openReader().question(`${printable(question)} [y/N] `, { signal }, (answer) =>
        resolve(/^\s*y(es)?\s*$/i.test(answer) ? 'yes' : 'no'),
      ),
    );
  }

  async #runInstruction(instruction: string) {
    const { op, settings } = this.#context;
    this.#running = new AbortController();
    const signal = AbortSignal.any([op.signal, this.#running.signal]);
    const { result, error } = await this.#conversation.run(instruction, signal, this.#transcript.show);
    this.#running = undefined;
    // With --quiet, a successful command's own reply ends the line.
    if (error || !settings.quiet) this.#transcript.endLine();
    if (error && result.usage.steps && !settings.quiet && !settings.json)
      this.#transcript.line(`(${describeUsage(result.usage)})`);
    await this.#transcript.flush();
    const data = { ...result, ...error?.data };
    return { result, error: error && new ReinsError(error.code, error.message, { hint: error.hint, data }) };
  }

  async once(instruction: string): Promise<ChatResult> {
    const { result, error } = await this.#runInstruction(instruction);
    if (error) throw error;
    return result;
  }

  /** Gives the last answer, and the usage of all the instructions. */
  async repeatedly(): Promise<ChatResult> {
    const { json, quiet } = this.#context.settings;
    const total = this.#conversation.emptyResult();
    const reader = this.#openReader();
    const prompt = () => this.#isInteractive && !this.#isInputClosed && reader.prompt();
    if (this.#isInteractive) process.stderr.write(`Chatting with ${total.model}. Ctrl-C stops a task; quit leaves.\n`);
    prompt();
    for await (const line of reader) {
      const instruction = line.trim();
      if (/^\/?(quit|exit)$/i.test(instruction)) break;
      if (instruction) {
        const { result, error } = await this.#runInstruction(instruction);
        // A script's later lines count on the earlier ones, and a key cannot be fixed from this prompt.
        if (error && (!this.#isInteractive || error.code === 'no_credentials')) throw error;
        addUsage(total.usage, result.usage);
        total.text = result.text;
        if (error) {
          const { stdout, stderr } = print(failure(error, json));
          process.stdout.write(stdout);
          process.stderr.write(stderr);
        } else if (json) this.#transcript.line(JSON.stringify({ success: true, data: result, error: null }));
        else if (this.#isInteractive && !quiet) this.#transcript.line(`(${describeUsage(result.usage)})`);
        else if (this.#isInteractive) this.#transcript.endLine();
      }
      prompt();
    }
    // Ctrl-D leaves the cursor after the prompt.
    if (this.#isInteractive && this.#isInputClosed) process.stderr.write('\n');
    await this.#transcript.flush();
    return total;
  }

  [Symbol.dispose](): void {
    process.off('SIGINT', this.#interrupt);
    this.#reader?.close();
  }
}

export const chat: Chat = {
  async converse(instruction, context) {
    using terminal = new Terminal(context);
    return await (instruction === undefined ? terminal.repeatedly() : terminal.once(instruction));
  },
};

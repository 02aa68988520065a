// Sends structured calls to the daemon: the way of the MCP server and of `connect`.
import { toReinsError } from '../base/errors.ts';
import { FAMILIES } from '../commands/registry.ts';
import type { Caller } from '../pipeline/command.ts';
import type { Call } from '../pipeline/execute.ts';
import { type Answer, answerOf, failure } from '../pipeline/reply.ts';
import { Runtime } from '../pipeline/runtime.ts';
import { anotherVersion, deliver } from './deliver.ts';

export type ProgramCaller = Caller & { way: 'mcp' | 'library' };

export class DaemonClient {
  /** For local commands, and for those that find no daemon and start none. */
  readonly #runtime = new Runtime(FAMILIES);
  readonly #names = new Map([...this.#runtime.commands].map(([name, command]) => [command, name]));

  /** Never rejects: a failure is an answer too. */
  send(call: Call, caller: ProgramCaller): Promise<Answer> {
    return this.#dispatch(call, caller).catch((error: unknown) => answerOf(failure(toReinsError(error), false)));
  }

  async #dispatch(call: Call, caller: ProgramCaller): Promise<Answer> {
    const request = { ...call, command: this.#names.get(call.command) ?? '', way: caller.way, asks: !!caller.ask };
    const delivered = await deliver(this.#runtime, { call, caller, request });
    if ('here' in delivered) return answerOf(delivered.here);
    if ('remote' in delivered) return delivered.remote;
    const { stdout, stderr, code, envelope } = delivered.daemon;
    if (!envelope) throw anotherVersion();
    return { stdout, stderr, code, envelope };
  }
}

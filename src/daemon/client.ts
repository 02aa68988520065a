// Sends structured calls to the daemon, starting it if need be: the way of the MCP server and of `connect`.
import { setTimeout as sleep } from 'node:timers/promises';
import { ReinsError, toReinsError } from '../base/errors.ts';
import { daemonAddress } from '../base/home.ts';
import { type Relayed, relay } from '../cli/relay.ts';
import { type Starting, startDaemon } from '../cli/start-daemon.ts';
import type { Caller } from '../commands/command.ts';
import { settingsOf } from '../commands/command-line/run.ts';
import { type Call, execute, needsDaemon } from '../commands/pipeline.ts';
import { FAMILIES } from '../commands/registry.ts';
import { type Answer, answerOf, failure } from '../commands/reply.ts';
import { Runtime } from '../commands/runtime.ts';
import { validate } from '../commands/validate.ts';

const START_LIMIT_MS = 30_000;

export type ProgramCaller = Caller & { way: 'mcp' | 'library' };

async function sendToNewDaemon(namespace: string, caller: Caller, send: () => Promise<Relayed>): Promise<Relayed> {
  let starting: Starting | undefined;
  for (const end = Date.now() + START_LIMIT_MS; Date.now() < end; await sleep(5)) {
    if (starting?.failure) throw starting.failure;
    if (!starting || starting.hasEnded) starting = startDaemon(namespace, caller.env);
    const relayed = await send();
    if (relayed.outcome !== 'absent') return relayed;
  }
  throw new ReinsError('launch_failed', `The daemon did not start within ${START_LIMIT_MS / 1000} s.`);
}

function unanswered({ outcome }: Relayed): ReinsError {
  if (outcome === 'elsewhere' || outcome === 'replied') {
    return new ReinsError('settings_mismatch', 'The running daemon is another version of Reins. Nothing was done.', {
      hint: 'Run `reins close --all`; the next command starts the new version.',
    });
  }
  const [what, hint] =
    outcome === 'silent'
      ? ['is not answering', '`reins close` ends it.']
      : ['ended before it replied', 'Look at the page before you repeat an action.'];
  return new ReinsError('outcome_unknown', `The daemon ${what}, so the command may or may not have run.`, { hint });
}

export class DaemonClient {
  /** For local commands, and for those that find no daemon and start none. */
  readonly #runtime = new Runtime(FAMILIES);
  readonly #names = new Map([...this.#runtime.commands].map(([name, command]) => [command, name]));

  /** Never rejects: a failure is an answer too. */
  send(call: Call, caller: ProgramCaller): Promise<Answer> {
    return this.#dispatch(call, caller).catch((error: unknown) => answerOf(failure(toReinsError(error), false)));
  }

  async #dispatch(call: Call, caller: ProgramCaller): Promise<Answer> {
    const { command, input, options } = call;
    const runHere = async () => answerOf(await execute(this.#runtime, call, caller));
    if (command.scope === 'local') return runHere();

    const settings = settingsOf(call, caller);
    if (settings.remote) return (await import('../remote/client.ts')).sendRemote(call, caller, settings);
    const { namespace } = settings;
    const address = daemonAddress(caller.env, namespace);
    const request = {
      command: this.#names.get(command) ?? '',
      input,
      options,
      way: caller.way,
      asks: Boolean(caller.ask),
    };
    const send = async () => {
      const relayed = caller.signal?.aborted ? undefined : await relay(address, request, caller);
      if (!relayed || caller.signal?.aborted) throw new ReinsError('cancelled', 'The command was cancelled.');
      return relayed;
    };
    let relayed = await send();
    if (relayed.outcome === 'absent') {
      if (!needsDaemon(call, caller)) return runHere();
      validate(command, input, caller);
      relayed = await sendToNewDaemon(namespace, caller, send);
    }
    if (relayed.outcome !== 'replied' || !relayed.envelope) throw unanswered(relayed);
    const { stdout, stderr, code, envelope } = relayed;
    return { stdout, stderr, code, envelope };
  }
}

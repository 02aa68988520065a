// All that is out of the ordinary for the client: no daemon or no answer, a namespace, or a command that runs here.

import { readFileSync, rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { ReinsError, toReinsError } from '../base/errors.ts';
import { type DaemonAddress, daemonAddress } from '../base/home.ts';
import { printable } from '../base/text.ts';
import { parseOrFail, settingsOf, wantsJson } from '../commands/command-line/run.ts';
import { type Call, execute, needsDaemon } from '../commands/pipeline.ts';
import { FAMILIES } from '../commands/registry.ts';
import { failure, type Printed, print } from '../commands/reply.ts';
import { Runtime } from '../commands/runtime.ts';
import { validate } from '../commands/validate.ts';
import { killTree } from '../hosts/browser-process.ts';
import { sweepScratch } from '../hosts/scratch.ts';
import { type Relayed, relay, shellCaller } from './relay.ts';
import { type Starting, startDaemon } from './start-daemon.ts';

const START_LIMIT_MS = 30_000;
/** A browser writes to its profile as it ends, so that is removed only after a pause. */
const BROWSER_EXIT_MS = 1000;

async function relayToNewDaemon(namespace: string, address: DaemonAddress, argv: string[]): Promise<Relayed> {
  let starting: Starting | undefined;
  for (const end = Date.now() + START_LIMIT_MS; Date.now() < end; await sleep(5)) {
    if (starting?.failure) throw starting.failure;
    const relayed = starting && (await relay(address, argv));
    if (relayed && relayed.outcome !== 'absent') return relayed;
    if (!starting || starting.hasEnded) starting = startDaemon(namespace, process.env);
  }
  throw new ReinsError('launch_failed', `The daemon did not start within ${START_LIMIT_MS / 1000} s.`);
}

/** Its browser ends by itself once the pipe to it closes. */
async function finishFrozenDaemon({ stem }: DaemonAddress): Promise<never> {
  killTree(Number(readFileSync(`${stem}.pid`, 'utf8')));
  rmSync(`${stem}.pid`, { force: true });
  await sleep(BROWSER_EXIT_MS);
  await sweepScratch(stem);
  throw new ReinsError(
    'outcome_unknown',
    'The daemon was not answering, so it was ended by force, with all its sessions.',
  );
}

async function dispatch(runtime: Runtime, call: Call, argv: string[], first: Relayed): Promise<Printed> {
  const caller = shellCaller();
  const runHere = async () => print(await execute(runtime, call, caller));
  if (call.command.scope === 'local') return runHere();

  const settings = settingsOf(call, caller);
  if (settings.remote) {
    const { envelope, ...printed } = await (await import('../remote/client.ts')).sendRemote(call, caller, settings);
    return settings.json
      ? { code: printed.code, stdout: `${printable(JSON.stringify(envelope))}\n`, stderr: '' }
      : printed;
  }
  const { namespace } = settings;
  const address = daemonAddress(process.env, namespace);
  let relayed = first.outcome === 'silent' || first.outcome === 'lost' ? first : await relay(address, argv);
  if (relayed.outcome === 'absent') {
    // With no daemon there is no session, and that is the answer.
    if (!needsDaemon(call, caller)) {
      await sweepScratch(address.stem);
      return runHere();
    }
    validate(call.command, call.input, caller);
    relayed = await relayToNewDaemon(namespace, address, argv);
  }
  if (relayed.outcome === 'replied') return relayed;
  if (relayed.outcome === 'silent' && ['close', 'daemon stop'].includes(call.command.words))
    await finishFrozenDaemon(address);
  if (relayed.outcome === 'elsewhere') {
    throw new ReinsError(
      'settings_mismatch',
      'The running daemon is another version of Reins, which lacks this command.',
      { hint: 'Run `reins close --all`; the next command starts the new version.' },
    );
  }
  const [what, hint] =
    relayed.outcome === 'silent'
      ? ['is not answering', '`reins close` ends it.']
      : ['ended before it replied', 'Look at the page before you repeat an action.'];
  throw new ReinsError('outcome_unknown', `The daemon ${what}, so the command may or may not have run.`, { hint });
}

export async function runSlowly(argv: string[], first: Relayed): Promise<Printed> {
  const runtime = new Runtime(FAMILIES);
  const call = parseOrFail(argv, process.env, runtime);
  if (!('command' in call)) return print(call);
  try {
    return await dispatch(runtime, call, argv, first);
  } catch (error) {
    return print(failure(toReinsError(error), wantsJson(argv, process.env)));
  }
}

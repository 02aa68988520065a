// Gets a parsed command to where it belongs: this process, another machine, or a daemon, which is started if need be.

import { readFileSync, rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { ReinsError } from '../base/errors.ts';
import { type DaemonAddress, daemonAddress } from '../base/home.ts';
import { socketDenied } from '../base/sandbox.ts';
import { COMMAND } from '../commands/registry.ts';
import { killTree } from '../hosts/process/browser-process.ts';
import { sweepScratch } from '../hosts/scratch.ts';
import type { Caller } from '../pipeline/command.ts';
import { type Call, execute, needsDaemon, settingsOf } from '../pipeline/execute.ts';
import type { Answer, Reply } from '../pipeline/reply.ts';
import type { Runtime } from '../pipeline/runtime.ts';
import { validate } from '../pipeline/validate.ts';
import { daemonEnvironment } from './daemon-environment.ts';
import type { StructuredCall } from './protocol.ts';
import { type Relayed, type Replied, relay } from './relay.ts';
import { relayToNewDaemon } from './start-daemon.ts';

/** A browser writes to its profile as it ends, so that is removed only after a pause. */
const BROWSER_EXIT_MS = 1000;
const SECOND_CHANCE_MS = 700;

export interface Delivery {
  call: Call;
  caller: Caller;
  /** The call as the daemon is to get it. */
  request: string[] | StructuredCall;
  /** The outcome of an attempt that must not be repeated. */
  earlier?: Relayed;
}

export type Delivered = { here: Reply } | { remote: Answer } | { daemon: Replied };

export const anotherVersion = () =>
  new ReinsError('settings_mismatch', 'The running daemon is another version of Reins. Nothing was done.', {
    hint: 'Run `reins close --all`; the next command starts the new version.',
  });

/** Its browser ends by itself once the pipe to it closes. */
async function finishFrozenDaemon({ stem }: DaemonAddress): Promise<void> {
  killTree(Number(readFileSync(`${stem}.pid`, 'utf8')));
  rmSync(`${stem}.pid`, { force: true });
  await sleep(BROWSER_EXIT_MS);
  await sweepScratch(stem);
}

/** A daemon that was only held up must not be taken for frozen, since ending it would end other callers' sessions too. */
async function answersAgain(address: DaemonAddress, caller: Caller): Promise<boolean> {
  const signal = AbortSignal.timeout(SECOND_CHANCE_MS);
  const { outcome } = await relay(address, ['--version'], { ...caller, signal });
  return outcome === 'replied' || outcome === 'elsewhere';
}

export async function deliver(runtime: Runtime, { call, caller, request, earlier }: Delivery): Promise<Delivered> {
  const runHere = async () => ({ here: await execute(runtime, call, caller) });
  if (call.command.scope === 'local') return runHere();
  const { settings } = await settingsOf(call, caller);
  if (settings.remote) {
    const { sendRemote } = await import('./remote/send.ts');
    return { remote: await sendRemote(call, caller, settings) };
  }

  const address = daemonAddress(caller.env, settings.namespace);
  const send = async () => {
    const relayed = caller.signal?.aborted ? undefined : await relay(address, request, caller);
    if (!relayed || caller.signal?.aborted) throw new ReinsError('cancelled', 'The command was cancelled.');
    return relayed;
  };
  let relayed = earlier ?? (await send());
  if (relayed.outcome === 'outdated')
    relayed = await relayToNewDaemon(settings.namespace, daemonEnvironment(caller.env), send, true);
  if (relayed.outcome === 'absent') {
    // With no daemon there is no session, and that is the answer.
    if (!needsDaemon(call, settings)) {
      await sweepScratch(address.stem);
      return runHere();
    }
    validate(call.command, call.input, caller);
    relayed = await relayToNewDaemon(settings.namespace, daemonEnvironment(caller.env), send);
  }
  if (relayed.outcome === 'replied') return { daemon: relayed };
  if (relayed.outcome === 'denied') throw socketDenied(address.socket, caller.env);
  if (relayed.outcome === 'elsewhere' || relayed.outcome === 'outdated') throw anotherVersion();
  const lookFirst = 'Look at the page before you repeat an action.';
  const unknown = (what: string, hint: string) =>
    new ReinsError('outcome_unknown', `The daemon ${what}, so the command may or may not have run.`, { hint });
  if (relayed.outcome !== 'silent') throw unknown('ended before it replied', lookFirst);
  if (await answersAgain(address, caller)) throw unknown('was held up for a while, and answers again', lookFirst);
  if (caller.way === 'cli' && (call.command === COMMAND.close || call.command === COMMAND.daemonStop)) {
    await finishFrozenDaemon(address);
    const message = 'The daemon was not answering, so it was ended by force, with all its sessions.';
    throw new ReinsError('outcome_unknown', message);
  }
  throw unknown(
    'is not answering',
    'The machine may be overloaded: wait, then try `reins status`. If that never answers, `reins daemon stop` ends the daemon, and every session with it.',
  );
}

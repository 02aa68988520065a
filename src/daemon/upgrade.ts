// What a daemon does about a client of another version. An older client is served, since no command is ever withdrawn.
// A newer one gets a daemon of its own version:
//
// 1. This daemon tells the client that it is outdated, and the client starts a new daemon with `--take-over`.
// 2. The new daemon takes the election's lock, and asks for the sessions (election.ts).
// 3. This one packs and closes them (session/handover.ts), sends them over the socket, and stops. Meanwhile it tells
//    every client that it is outdated, which makes them wait for its successor.
// 4. The new daemon listens, and starts the sessions again. Commands wait for their own.
//
// If anything would be lost that the caller could not easily get back, the client is told so instead.
import { serialize } from 'node:v8';
import { ReinsError } from '../base/errors.ts';
import { isLaterVersion } from '../base/package.ts';
import { stateOf } from '../base/state.ts';
import type { Runtime } from '../pipeline/runtime.ts';
import { obstacleIn } from '../session/handover.ts';

const upgradeOf = stateOf((_: Runtime) => ({ hasBegun: false }));

export const isHandingOver = (runtime: Runtime) => upgradeOf(runtime).hasBegun;

export const servesVersion = (version: string) => version === REINS_VERSION || isLaterVersion(REINS_VERSION, version);

/** Throws unless a client of this version can have the sessions handed over now. */
export function checkHandover({ sessions, running, confirmations }: Runtime, version: string): void {
  const refusal = (reason: string, hint: string) =>
    new ReinsError(
      'settings_mismatch',
      `The running daemon is Reins ${REINS_VERSION}, and this client is ${version}${reason}. Nothing was done.`,
      { hint },
    );
  const closeAll = 'Run `reins close --all`; the next command starts the new version.';
  if (!isLaterVersion(version, REINS_VERSION)) throw refusal('', closeAll);
  const summaries = sessions.summarize();
  if (running.size || confirmations.list().length || summaries.some(({ state }) => state === 'starting'))
    throw refusal('. The sessions move to the new one once no command is under way', 'Try again shortly.');
  for (const { session } of summaries) {
    const obstacle = obstacleIn(session);
    const hint = `Run \`reins --session ${session.name} close\`; the next command moves any others.`;
    if (obstacle) throw refusal(`. Session "${session.name}" cannot move to the new one, since it ${obstacle}`, hint);
  }
}

export async function handOver(runtime: Runtime, version: string): Promise<string> {
  checkHandover(runtime, version);
  upgradeOf(runtime).hasBegun = true;
  return serialize(await runtime.sessions.handOver()).toString('base64');
}

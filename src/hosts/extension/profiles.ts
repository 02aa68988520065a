// Waiting for the extension, and choosing among the browser profiles that have it.
import * as z from 'zod';
import { hasCode, ignore, ReinsError } from '../../base/errors.ts';
import type { Operation } from '../../base/operation.ts';
import { oneLine } from '../../base/text.ts';
import { LOOK_EVERY_MS, WAKE_EVERY_MS } from '../../extension/protocol.ts';
import type { StoredPairing } from './folder.ts';
import { Listener, PROFILE, type Profile, statusToken } from './listener.ts';

/** By then every profile that is awake has looked, so the first to come is not taken for the only one. */
const GATHER_MS = 3 * LOOK_EVERY_MS;
/** By then a profile that was asleep has been woken, and has looked too. */
export const ARRIVAL_LIMIT_MS = 2 * WAKE_EVERY_MS;

export const describeProfile = ({ profile, browser }: Profile) => oneLine(`${browser}, profile ${profile}`);

export function checkVersion({ version, ...rest }: Profile): void {
  if (version === REINS_VERSION) return;
  const where = describeProfile({ version, ...rest });
  throw new ReinsError(
    'no_browser',
    `The extension in ${where} is version ${oneLine(version)}, and Reins is ${REINS_VERSION}.`,
    {
      hint: "Run `reins setup extension`, then press the reload arrow on Reins's card at chrome://extensions.",
    },
  );
}

export function notConnected(listener: Listener, name?: string): ReinsError {
  const others = listener.profiles.map(describeProfile);
  if (name && others.length)
    return new ReinsError('no_browser', `The extension of profile ${oneLine(name)} is not connected.`, {
      hint: ['Open that profile, or choose one of these:', ...others].join('\n'),
    });
  const reason = listener.hasRefused ? 'An extension came that has another secret' : 'The extension did not connect';
  return new ReinsError('no_browser', `${reason}.`, {
    hint: 'Open the browser, and see that Reins is on at chrome://extensions. `reins setup extension` gives the steps.',
  });
}

/** Those that have come, once there is one of that name. Without a name, once all have had the time. */
async function gather(op: Operation, listener: Listener, limitMs: number, name?: string): Promise<Profile[]> {
  const find = () => listener.profiles.filter(({ profile }) => !name || profile === name);
  op.waitingFor = 'the extension to connect';
  const hasCome = await op.poll(async () => find().length || undefined, Math.min(limitMs, op.remainingMs - GATHER_MS));
  if (hasCome && !name) await op.sleep(Math.max(0, listener.openedAt + GATHER_MS - performance.now()));
  op.waitingFor = '';
  return find();
}

export async function chooseProfile(op: Operation, listener: Listener, name: string | undefined): Promise<Profile> {
  const found = await gather(op, listener, ARRIVAL_LIMIT_MS, name);
  const [first, second] = found;
  if (!first) throw notConnected(listener, name);
  if (second) {
    const choices = found.map(
      (each) => `reins connect extension:${oneLine(each.profile)}   # ${oneLine(each.browser)}`,
    );
    throw new ReinsError('ambiguous', `The extension is in ${found.length} browser profiles.`, {
      hint: ["Choose one. The tooltip of the extension's button names its profile.", ...choices].join('\n'),
      data: { profiles: found },
    });
  }
  checkVersion(first);
  return first;
}

/** Asks the process of Reins that has the port. Undefined if some other program has it. */
async function askHolder(op: Operation, pairing: StoredPairing): Promise<Profile[] | undefined> {
  const request = { headers: { authorization: statusToken(pairing) }, signal: AbortSignal.timeout(ARRIVAL_LIMIT_MS) };
  const asked = fetch(`http://127.0.0.1:${pairing.port}`, { ...request, redirect: 'error' });
  return op.race(asked.then(async (response) => z.array(PROFILE).parse(await response.json())).catch(ignore));
}

/** The profiles that are connected within `limitMs`, to this process or to the daemon. */
export async function connectedProfiles(op: Operation, pairing: StoredPairing, limitMs: number): Promise<Profile[]> {
  try {
    using hold = await Listener.hold(pairing);
    return await gather(op, hold.listener, limitMs);
  } catch (error) {
    const profiles = hasCode(error, 'launch_failed') && (await askHolder(op, pairing));
    if (!profiles) throw error;
    return profiles;
  }
}

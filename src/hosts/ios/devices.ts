// The simulators and connected devices that Xcode knows.
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import * as z from 'zod';
import { ignore, messageOf, ReinsError } from '../../base/errors.ts';
import type { Environment } from '../../base/home.ts';
import type { Operation } from '../../base/operation.ts';
import { nearest, oneLine, quote, shorten } from '../../base/text.ts';
import { findOnPath } from '../find-browser.ts';

export interface Device {
  name: string;
  udid: string;
  /** The version of iOS, such as `18.2`. */
  version: string;
  /** `Booted` or `Shutdown` for a simulator, and `Connected` for a real device. */
  state: string;
  isReal: boolean;
}

const simulator = z.object({ udid: z.string(), name: z.string(), state: z.string(), isAvailable: z.boolean() });
const simulatorList = z.object({ devices: z.record(z.string(), z.array(simulator)) });

const LIST_HINT = '`reins device list` shows the devices.';

export async function xcrun(op: Operation, env: Environment, ...args: string[]): Promise<string> {
  const program = await findOnPath('xcrun', env);
  if (!program) {
    throw new ReinsError('unsupported', 'iOS devices need macOS with Xcode, and there is no xcrun on PATH.', {
      hint: 'Use --appium-url for a Mac elsewhere, or `reins set device "iPhone 15"` to emulate a phone in Chromium.',
    });
  }
  const running = promisify(execFile)(program, args, { env, signal: op.signal, maxBuffer: 2 ** 26 });
  const failing = running.catch((error: { stderr?: string }) => {
    const reason = oneLine(shorten(error.stderr?.trim() || messageOf(error), 400));
    throw new ReinsError('failed', `\`xcrun ${args.join(' ')}\` failed: ${reason}`, {
      hint: 'Open Xcode once, and choose it with `sudo xcode-select --switch /Applications/Xcode.app`.',
    });
  });
  return (await op.race(failing)).stdout;
}

function readSimulators(json: string): Device[] {
  try {
    return Object.entries(simulatorList.parse(JSON.parse(json)).devices).flatMap(([runtime, devices]) => {
      const version = /\.iOS-([\d-]+)$/.exec(runtime)?.[1]?.replaceAll('-', '.');
      const usable = devices.filter(({ isAvailable }) => isAvailable);
      return version ? usable.map(({ name, udid, state }) => ({ name, udid, version, state, isReal: false })) : [];
    });
  } catch (cause) {
    throw new ReinsError('failed', '`xcrun simctl list -j` gave no list of devices.', { cause });
  }
}

/** The Mac itself is listed too, but without a version. */
function readRealDevices(listing: string): Device[] {
  const connected = listing.split(/^(?=== )/m).find((section) => section.startsWith('== Devices ==')) ?? '';
  return [...connected.matchAll(/^(.+) \(([\d.]+)\) \(([\da-f-]+)\)$/gim)].map(
    ([, name = '', version = '', udid = '']) => ({ name, udid, version, state: 'Connected', isReal: true }),
  );
}

/** The newest iOS first. */
export async function listDevices(op: Operation, env: Environment): Promise<Device[]> {
  const [simulators, real = ''] = await Promise.all([
    xcrun(op, env, 'simctl', 'list', '-j'),
    xcrun(op, env, 'xctrace', 'list', 'devices').catch(ignore),
  ]);
  return [...readRealDevices(real), ...readSimulators(simulators)].sort((a, b) =>
    b.version.localeCompare(a.version, 'en', { numeric: true }),
  );
}

/** Apple writes a curly apostrophe in a device's name, which nobody types. */
const plain = (name: string) => name.trim().normalize().toLowerCase().replaceAll('’', "'");

/** A real device is used only when named. Among simulators of one name, a running one wins, and then the newest. */
export function chooseDevice(devices: Device[], wanted: string | undefined): Device {
  const matching = (test: (device: Device) => boolean) => {
    const found = devices.filter(test);
    return found.length ? found : undefined;
  };
  const name = plain(wanted ?? '');
  const candidates = name
    ? (matching((device) => plain(device.udid) === name || plain(device.name) === name) ??
      matching((device) => !device.isReal && plain(device.name).startsWith(name)))
    : (matching(({ state }) => state === 'Booted') ??
      matching((device) => !device.isReal && /^iPhone/.test(device.name)));
  if (candidates && candidates.length > 1 && candidates.some(({ isReal }) => isReal))
    throw new ReinsError('ambiguous', `Several devices are called ${quote(name)}.`, {
      hint: `Give the UDID. ${LIST_HINT}`,
    });
  const device = candidates?.find(({ state }) => state === 'Booted') ?? candidates?.[0];
  if (device) return device;
  if (!wanted) throw new ReinsError('not_found', 'There is no iPhone simulator.', { hint: 'Add one in Xcode.' });
  const [guess] = nearest(
    wanted,
    devices.map((each) => each.name),
  );
  const hint = guess ? `Did you mean ${quote(guess)}? ${LIST_HINT}` : LIST_HINT;
  throw new ReinsError('not_found', `There is no device ${quote(wanted)}.`, { hint });
}

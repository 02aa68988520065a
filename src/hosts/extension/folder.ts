// The copy of the extension that a person loads. It holds the pairing, so loading it is what pairs a browser.
import { generateKeyPairSync, hash, randomBytes, randomInt } from 'node:crypto';
import { mkdir, readFile, rename, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { join } from 'node:path';
import * as z from 'zod';
import { ignore, ReinsError, systemCodeOf } from '../../base/errors.ts';
import { type Environment, reinsHome } from '../../base/home.ts';
import { listen } from '../../base/http-server.ts';
import { packagePath } from '../../base/package.ts';
import { PAIRING_FILE } from '../../extension/protocol.ts';

/** Below the ports that systems hand out by themselves, which another program could be given at any time. */
const PORTS = [20_000, 32_000] as const;

const PAIRING = z.object({
  version: z.literal(1),
  port: z.number().int().min(1).max(65_535),
  secret: z.string().min(32),
  /** The manifest's key, from which the browser derives the extension's id. */
  key: z.base64(),
});
export type StoredPairing = z.infer<typeof PAIRING>;

export const extensionFolder = (env: Environment) => join(reinsHome(env), 'extension');

/** The id is the start of the key's hash, with the letters a to p for digits. */
export function originOfExtension({ key }: StoredPairing): string {
  const digits = [...hash('sha256', Buffer.from(key, 'base64')).slice(0, 32)];
  return `chrome-extension://${digits.map((digit) => (Number.parseInt(digit, 16) + 10).toString(26)).join('')}`;
}

/** Undefined if the extension has not been set up. */
export async function readPairing(env: Environment): Promise<StoredPairing | undefined> {
  const path = join(extensionFolder(env), PAIRING_FILE);
  try {
    return PAIRING.parse(JSON.parse(await readFile(path, 'utf8')));
  } catch (cause) {
    if (systemCodeOf(cause) === 'ENOENT') return undefined;
    throw new ReinsError('file_error', `${path} is damaged, or was written by a newer Reins.`, {
      hint: 'Delete it, run `reins setup extension`, and load the extension again.',
      cause,
    });
  }
}

async function freePort(): Promise<number> {
  for (let triesLeft = 20; ; triesLeft--) {
    const server = createServer();
    const listening = listen(server, randomInt(...PORTS));
    const port = await (triesLeft ? listening.catch(ignore) : listening);
    await new Promise((resolve) => server.close(resolve));
    if (port) return port;
  }
}

function newPairing(port: number): StoredPairing {
  const { publicKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const key = publicKey.export({ type: 'spki', format: 'der' }).toString('base64');
  return { version: 1, port, secret: randomBytes(32).toString('base64url'), key };
}

/** Writes this version of the extension. A pairing that is already there is kept, but for a new `port`. */
export async function writeExtension(env: Environment, port: number | undefined) {
  const folder = extensionFolder(env);
  const earlier = await readPairing(env);
  const pairing = earlier ? { ...earlier, port: port ?? earlier.port } : newPairing(port ?? (await freePort()));
  const built = (name: string) => readFile(packagePath(`dist/extension/${name}`), 'utf8');
  const manifest = { ...(JSON.parse(await built('manifest.json')) as object), key: pairing.key };
  const files = {
    'worker.js': await built('worker.js'),
    'manifest.json': JSON.stringify(manifest, null, 2),
    [PAIRING_FILE]: JSON.stringify(pairing),
  };
  await mkdir(folder, { recursive: true, mode: 0o700 });
  for (const [name, text] of Object.entries(files)) {
    // The browser may be reading the file.
    const draft = join(folder, `${name}.${process.pid}`);
    await writeFile(draft, text, { mode: 0o600 });
    await rename(draft, join(folder, name));
  }
  return { folder, pairing };
}

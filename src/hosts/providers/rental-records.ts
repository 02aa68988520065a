// A file for each browser that is yet to be stopped, so that a later process can do what this one could not.
import { hash, randomUUID } from 'node:crypto';
import { mkdir, readdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';
import { ignore } from '../../base/errors.ts';
import { type Environment, reinsHome } from '../../base/home.ts';
import { isRunning } from '../../base/processes.ts';
import type { Provider, RentalHandle } from './provider.ts';

/** No vendor keeps an unused browser for longer. */
const KEPT_MS = 3 * 86_400_000;
const RECORD = z.object({ id: z.string(), place: z.string().optional(), startedAt: z.number() });
/** In a file's name, in place of the id of the process that is using the browser. */
const NOBODY = 0;

export interface RentalRecord {
  handle: RentalHandle;
  /** The browser has been stopped. */
  remove(): Promise<void>;
  /** Leaves it for the next session of this account. */
  abandon(): Promise<void>;
}

export class RentalRecords {
  readonly #folder: string;
  readonly #account: string;

  constructor({ api, account }: Provider, env: Environment) {
    this.#folder = join(reinsHome(env), 'rented');
    this.#account = hash('sha256', `${api.url('')} ${account}`).slice(0, 16);
  }

  #newPath(pid: number): string {
    return join(this.#folder, `${this.#account}.${pid}.${randomUUID()}`);
  }

  #entry(handle: RentalHandle, path: string): RentalRecord {
    return {
      handle,
      remove: () => rm(path, { force: true }).catch(ignore),
      abandon: () => rename(path, this.#newPath(NOBODY)).catch(ignore),
    };
  }

  /** A disk that takes no file is no reason to go without the browser. */
  async add(handle: RentalHandle): Promise<RentalRecord> {
    const path = this.#newPath(process.pid);
    await mkdir(this.#folder, { recursive: true, mode: 0o700 })
      .then(() => writeFile(path, JSON.stringify({ ...handle, startedAt: Date.now() }), { mode: 0o600 }))
      .catch(ignore);
    return this.#entry(handle, path);
  }

  /** Takes over the entries that no running process looks after. */
  async claimAbandoned(): Promise<RentalRecord[]> {
    const names = (await readdir(this.#folder).catch(ignore)) ?? [];
    const entries = await Promise.all(names.map((name) => this.#claim(name).catch(ignore)));
    return entries.filter((entry) => entry !== undefined);
  }

  async #claim(name: string): Promise<RentalRecord | undefined> {
    const [account, pid] = name.split('.');
    if (account !== this.#account || (Number(pid) !== NOBODY && isRunning(Number(pid)))) return undefined;
    const path = this.#newPath(process.pid);
    // Of two sessions that start together, only one can rename it.
    await rename(join(this.#folder, name), path);
    const record = await readFile(path, 'utf8')
      .then((text) => RECORD.parse(JSON.parse(text)))
      .catch(ignore);
    if (record && Date.now() - record.startedAt < KEPT_MS) return this.#entry(record, path);
    await rm(path, { force: true });
  }
}

// A file for each browser that is yet to be stopped, so that a later process can do what this one could not.
import { hash, randomUUID } from 'node:crypto';
import { mkdir, readdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';
import { ignore, systemCodeOf } from '../../base/errors.ts';
import { type Environment, reinsHome } from '../../base/home.ts';
import { logFailure } from '../../base/log.ts';
import { isRunning } from '../../base/processes.ts';
import type { Provider, RentalHandle } from './provider.ts';

/** No vendor keeps an unused browser for longer. */
const KEPT_MS = 3 * 86_400_000;
const RECORD = z.object({ id: z.string(), place: z.string().optional(), startedAt: z.number() });
/** In a file's name, in place of the id of the process that is using the browser. */
const NOBODY = 0;

/** The folder is missing until the first rental, and a record is missing once another session has claimed it. */
function logUnlessMissing(error: unknown): undefined {
  if (systemCodeOf(error) !== 'ENOENT') logFailure('reading the records of rented browsers')(error);
}

export interface RentalRecord {
  handle: RentalHandle;
  /** Deletes the record, once the browser has been stopped. */
  remove(): Promise<void>;
  /** Leaves the record for the next session of this account. */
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

  #record(handle: RentalHandle, path: string): RentalRecord {
    return {
      handle,
      remove: () => rm(path, { force: true }).catch(logFailure("removing a rented browser's record")),
      abandon: () => rename(path, this.#newPath(NOBODY)).catch(logFailure("handing on a rented browser's record")),
    };
  }

  /** Never fails: the browser is still usable if its record cannot be written. */
  async add(handle: RentalHandle): Promise<RentalRecord> {
    const path = this.#newPath(process.pid);
    await mkdir(this.#folder, { recursive: true, mode: 0o700 })
      .then(() => writeFile(path, JSON.stringify({ ...handle, startedAt: Date.now() }), { mode: 0o600 }))
      .catch(logFailure('recording a rented browser'));
    return this.#record(handle, path);
  }

  /** Takes over the records that no running process looks after. */
  async claimAbandoned(): Promise<RentalRecord[]> {
    const names = (await readdir(this.#folder).catch(logUnlessMissing)) ?? [];
    const entries = await Promise.all(names.map((name) => this.#claim(name).catch(logUnlessMissing)));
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
    if (record && Date.now() - record.startedAt < KEPT_MS) return this.#record(record, path);
    await rm(path, { force: true });
  }
}

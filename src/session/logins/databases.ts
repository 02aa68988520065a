// Reads and writes an origin's IndexedDB, through inpage/tools/indexed-db.ts.
import { hash } from 'node:crypto';
import { oneLine, quote, shorten } from '../../base/text.ts';
import type { Database, DatabaseReading } from '../../inpage/tools/protocol.ts';

const DATABASE_LIMIT_MB = 4;
const SESSION_LIMIT_MB = 16;
const MB = 2 ** 20;
/** Routine captures read no database faster than this, so a login's few records are read each time and a cache seldom. */
const CHARACTERS_PER_MS = 100;

/** Runs the body of an async function at an origin. */
export type Script = (body: string) => Promise<unknown>;

async function callTool(script: Script, method: string, ...args: unknown[]): Promise<unknown> {
  const { default: source } = await import('inpage:tools/indexed-db');
  return script(`${source}; return exports.${method}(...${JSON.stringify(args)})`);
}

export async function writeDatabase(script: Script, database: Database, overwrites: boolean): Promise<void> {
  await callTool(script, 'write', JSON.stringify(database), overwrites);
}

interface Seen {
  /** The last whole copy. It stays the same object while the database does, so that states are quick to compare. */
  copy?: { database: Database; digest: string; length: number };
  /** Why the last reading gave no copy. */
  problem?: string;
  dueAt: number;
}

export interface LeftOut {
  origin: string;
  name: string;
  problem: string;
}

export const describeLeftOut = ({ origin, name, problem }: LeftOut) =>
  `The IndexedDB database ${quote(shorten(name, 80))} of ${origin} was left out: ${oneLine(problem)}.`;

/** What one session has seen of its databases. */
export class Databases {
  readonly #seen = new Map<string, Map<string, Seen>>();

  get leftOut(): LeftOut[] {
    return [...this.#seen].flatMap(([origin, byName]) =>
      [...byName].flatMap(([name, { problem }]) => (problem ? { origin, name, problem } : [])),
    );
  }

  /** A database that is skipped or left out is given as it is in `earlier`. */
  async read(script: Script, origin: string, earlier: Database[] = [], isRoutine = false): Promise<Database[]> {
    const names = (await script('return (await indexedDB.databases()).map(({ name }) => name)')) as string[];
    const byName = this.#seen.get(origin) ?? new Map<string, Seen>();
    for (const name of byName.keys()) if (!names.includes(name)) byName.delete(name);
    if (names.length) this.#seen.set(origin, byName);
    else this.#seen.delete(origin);
    const databases: Database[] = [];
    for (const name of names.sort()) {
      let seen = byName.get(name);
      if (!seen || !isRoutine || seen.dueAt <= performance.now()) {
        const reading = (await callTool(script, 'read', name, DATABASE_LIMIT_MB * MB)) as DatabaseReading;
        if ('isGone' in reading) continue;
        seen = this.#judge(reading, seen);
        byName.set(name, seen);
      }
      const database = seen.copy?.database ?? earlier.find((each) => each.name === name);
      if (database) databases.push(database);
    }
    return databases;
  }

  #judge(reading: Exclude<DatabaseReading, { isGone: true }>, before: Seen | undefined): Seen {
    const length = 'json' in reading ? reading.json.length : DATABASE_LIMIT_MB * MB;
    const dueAt = performance.now() + length / CHARACTERS_PER_MS;
    const leftOut = (problem: string) => ({ copy: before?.copy, problem, dueAt });
    if ('unstorable' in reading) return leftOut(`it holds a ${shorten(reading.unstorable, 60)}`);
    if ('isTooLarge' in reading) return leftOut(`it is larger than the limit of ${DATABASE_LIMIT_MB} MB`);
    const digest = hash('sha1', reading.json);
    if (digest === before?.copy?.digest) return { copy: before.copy, dueAt };
    const others = [...this.#seen.values()].flatMap((byName) => [...byName.values()]).filter((each) => each !== before);
    if (others.reduce((sum, { copy }) => sum + (copy?.length ?? 0), length) > SESSION_LIMIT_MB * MB)
      return leftOut(`the session's databases are larger than the limit of ${SESSION_LIMIT_MB} MB`);
    return { copy: { database: JSON.parse(reading.json) as Database, digest, length }, dueAt };
  }
}

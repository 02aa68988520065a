// Three-way merging of logins, so that sessions which share a file do not undo each other's.
import { isDeepStrictEqual } from 'node:util';
import type { Cookie } from '../engines/capabilities.ts';
import type { Database, ObjectStore, StoredRecord } from '../inpage/tools/protocol.ts';
import { identityOf, type LoginState, type OriginState, withoutEmpty, withPasskeys } from './login-state.ts';
import { isRecord } from './reading.ts';

/** What both sides started from, what this session has now, and what the file has now. */
type Sides<T> = [base: T, mine: T, theirs: T];

const across = <T, Part>([base, mine, theirs]: Sides<T>, pick: (side: T) => Part): Sides<Part> => [
  pick(base),
  pick(mine),
  pick(theirs),
];

/** Calls `merge` for each key that any side has. */
function mergeBy<T>(
  sides: Sides<T[] | undefined>,
  keyOf: (item: T) => string,
  merge: (versions: Sides<T | undefined>) => T | undefined = changedOne,
): T[] {
  const maps = across(sides, (items = []) => new Map(items.map((item) => [keyOf(item), item])));
  const keys = new Set([...maps[2].keys(), ...maps[1].keys()]);
  return [...keys].map((key) => merge(across(maps, (map) => map.get(key)))).filter((item) => item !== undefined);
}

/** Where both have changed, mine wins, unless mine is a removal. */
function changedOne<T>([base, mine, theirs]: Sides<T | undefined>, isSame = isDeepStrictEqual): T | undefined {
  if (isSame(base, mine)) return theirs;
  return isSame(base, theirs) ? mine : (mine ?? theirs);
}

function isSameCookie(...pair: unknown[]): boolean {
  const [one, other] = (pair as (Cookie | undefined)[]).map(
    (each) => each && [each.value, Math.round(each.expires), each.httpOnly, each.secure, each.sameSite],
  );
  return isDeepStrictEqual(one, other);
}

/** A field of an object, in either of Playwright's encodings. */
function encodedField(encoded: unknown, name: string): unknown {
  if (Array.isArray(encoded)) return encoded.find((_, at) => at % 2 === 0 && at > 0 && encoded[at - 1] === name);
  const fields: unknown[] = isRecord(encoded) && Array.isArray(encoded.o) ? encoded.o : [];
  return fields.filter(isRecord).find(({ k }) => k === name)?.v;
}

function keyOfRecord({ keyPath, keyPathArray }: ObjectStore, record: StoredRecord): string {
  const paths = keyPathArray ?? (keyPath === undefined ? undefined : [keyPath]);
  if (!paths) return JSON.stringify(record.key ?? record.keyEncoded);
  const fieldOf = 'value' in record ? (value: unknown, name: string) => Object(value)[name] as unknown : encodedField;
  const parts = paths.map((path) => (path.match(/[^.]+/g) ?? []).reduce(fieldOf, record.value ?? record.valueEncoded));
  return JSON.stringify(parts.includes(undefined) ? record : parts);
}

const nameOf = ({ name }: { name: string }) => name;

/** Records are merged only under one version, since another may give them another meaning. */
function mergeDatabase(sides: Sides<Database | undefined>): Database | undefined {
  const [base, mine, theirs] = sides;
  if (!mine || mine.version !== theirs?.version || isDeepStrictEqual(base, mine)) return changedOne(sides);
  const stores = mergeBy(
    across(sides, (side) => side?.stores),
    nameOf,
    (versions) => {
      const store = versions[1] ?? versions[2];
      const records = across(versions, (side) => side?.records);
      return store && { ...store, records: mergeBy(records, (record) => keyOfRecord(store, record)) };
    },
  );
  return { ...mine, stores };
}

function mergeOrigin(sides: Sides<OriginState | undefined>): OriginState | undefined {
  const origin = (sides[1] ?? sides[2])?.origin ?? '';
  const items = (area: 'localStorage' | 'sessionStorage') => across(sides, (side) => side?.[area]);
  const databases = across(sides, (side) => side?.indexedDB);
  return {
    origin,
    localStorage: mergeBy(items('localStorage'), nameOf),
    sessionStorage: mergeBy(items('sessionStorage'), nameOf),
    indexedDB: mergeBy(databases, nameOf, mergeDatabase),
  };
}

/** `theirs` with the changes from `base` to `mine`: cookie by cookie, item by item and record by record. */
export function mergeChanges(...sides: Sides<LoginState>): LoginState {
  const cookies = across(sides, (side) => side.cookies);
  const origins = across(sides, (side) => side.origins);
  return {
    cookies: mergeBy(cookies, identityOf, (versions) => changedOne(versions, isSameCookie)),
    origins: withoutEmpty(mergeBy(origins, ({ origin }) => origin, mergeOrigin)),
    ...withPasskeys(
      mergeBy(
        across(sides, (side) => side.credentials),
        ({ id }) => id,
      ),
    ),
  };
}

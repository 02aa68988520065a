// Copies an IndexedDB database out of an origin, and into one.
import { decode, encode, isPlain, TooLarge, Unstorable } from './indexed-db/values.ts';
import type { Database, DatabaseTool, KeyPaths, ObjectStore, StoredRecord } from './protocol.ts';

/** Few enough that a database of large records is found too large before much of it has been read. */
const BATCH = 50;
/** No record's text is shorter than this. */
const SHORTEST_RECORD = 16;

function resultOf<T>(request: IDBRequest<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

function pathsOf({ keyPath }: IDBObjectStore | IDBIndex): KeyPaths {
  if (keyPath === null) return {};
  return typeof keyPath === 'string' ? { keyPath } : { keyPathArray: [...keyPath] };
}

/** A lower bound on the length of a value's text, which can be had without leaving the transaction. */
function leastLengthOf(value: unknown, seen = new Set<unknown>()): number {
  if (typeof value === 'string') return value.length;
  if (typeof value !== 'object' || !value || seen.has(value)) return 1;
  seen.add(value);
  const { byteLength, size } = value as { byteLength?: number; size?: number };
  if (/Array\]|Object\]/.test(Object.prototype.toString.call(value)) && !ArrayBuffer.isView(value))
    return Object.values(value).reduce<number>((sum, each) => sum + leastLengthOf(each, seen), 1);
  return byteLength ?? size ?? 1;
}

/** All in one transaction, so that the stores agree with each other. */
async function readStores(database: IDBDatabase, limit: number) {
  const names = Array.from(database.objectStoreNames);
  if (!names.length) return [];
  const transaction = database.transaction(names, 'readonly');
  const stores = [];
  let length = 0;
  for (const name of names) {
    const store = transaction.objectStore(name);
    if ((await resultOf(store.count())) * SHORTEST_RECORD > limit) throw new TooLarge();
    const keys = Array.from(await resultOf(store.getAllKeys()));
    const values: unknown[] = [];
    while (values.length < keys.length) {
      for (const value of await resultOf(store.getAll(IDBKeyRange.lowerBound(keys[values.length]), BATCH))) {
        values.push(value);
        length += leastLengthOf(value);
      }
      if (length > limit) throw new TooLarge();
    }
    const indexes = Array.from(store.indexNames, (indexName) => {
      const index = store.index(indexName);
      return { name: indexName, ...pathsOf(index), multiEntry: index.multiEntry, unique: index.unique };
    });
    const shape = { name, autoIncrement: store.autoIncrement, ...pathsOf(store), indexes };
    stores.push({ shape, keys: store.keyPath === null ? keys : undefined, values });
  }
  return stores;
}

async function copyOf(database: IDBDatabase, limit: number): Promise<Database> {
  const field = async (name: 'key' | 'value', value: unknown): Promise<StoredRecord> =>
    isPlain(value) ? { [name]: value } : { [`${name}Encoded`]: await encode(value, limit) };
  const stores: ObjectStore[] = [];
  for (const { shape, keys, values } of await readStores(database, limit)) {
    const records: StoredRecord[] = [];
    for (const [at, value] of values.entries())
      records.push({ ...(keys && (await field('key', keys[at]))), ...(await field('value', value)) });
    stores.push({ ...shape, records });
  }
  return { name: database.name, version: database.version, stores };
}

export const read: DatabaseTool['read'] = async (name, limit) => {
  const request = indexedDB.open(name);
  let isGone = false;
  // The page has deleted it since it was listed, and opening it must not make it again.
  request.onupgradeneeded = () => {
    isGone = true;
    request.transaction?.abort();
  };
  try {
    const database = await resultOf(request);
    // It closes once its transaction has ended, and so holds up no upgrade of the page's.
    const copying = copyOf(database, limit);
    database.close();
    const json = JSON.stringify(await copying);
    return json.length > limit ? { isTooLarge: true } : { json };
  } catch (error) {
    if (isGone) return { isGone: true };
    if (error instanceof TooLarge) return { isTooLarge: true };
    if (error instanceof Unstorable) return { unstorable: error.message };
    throw error;
  }
};

function openFor({ name, version, stores }: Database, presentVersion: number): Promise<IDBDatabase> {
  const request = indexedDB.open(name, Math.max(version, presentVersion));
  return new Promise((resolve, reject) => {
    let isBlocked = false;
    request.onblocked = () => {
      isBlocked = true;
      reject(new Error('An open page holds an older version of the database.'));
    };
    request.onupgradeneeded = () => {
      const { result: database, transaction } = request;
      if (isBlocked || !transaction) return transaction?.abort();
      for (const { name, autoIncrement, indexes, keyPath, keyPathArray } of stores) {
        const store = database.objectStoreNames.contains(name)
          ? transaction.objectStore(name)
          : database.createObjectStore(name, { autoIncrement, keyPath: keyPathArray ?? keyPath });
        for (const index of indexes.filter((each) => !store.indexNames.contains(each.name)))
          store.createIndex(index.name, index.keyPathArray ?? index.keyPath ?? '', index);
      }
    };
    resultOf(request).then(resolve, reject);
  });
}

export const write: DatabaseTool['write'] = async (json, overwrites) => {
  const wanted = JSON.parse(json) as Database;
  const present = (await indexedDB.databases()).find(({ name }) => name === wanted.name);
  if (present && !overwrites) return;
  // Decoded first, since a transaction ends as soon as anything else is awaited.
  const rows: { store: string; key: unknown; value: unknown }[] = [];
  for (const { name: store, records } of wanted.stores) {
    for (const record of records) {
      const key = 'key' in record ? record.key : await decode(record.keyEncoded);
      rows.push({ store, key, value: 'value' in record ? record.value : await decode(record.valueEncoded) });
    }
  }
  const database = await openFor(wanted, present?.version ?? 0);
  try {
    if (!rows.length) return;
    const transaction = database.transaction([...new Set(rows.map(({ store }) => store))], 'readwrite');
    await new Promise((resolve, reject) => {
      transaction.oncomplete = resolve;
      transaction.onabort = () => reject(transaction.error);
      try {
        for (const { store, key, value } of rows) transaction.objectStore(store).put(value, key as IDBValidKey);
      } catch (error) {
        reject(error);
        transaction.abort();
      }
    });
  } catch (error) {
    // An empty database would be taken for the real one, and saved in its place.
    if (!present) indexedDB.deleteDatabase(wanted.name);
    throw error;
  } finally {
    database.close();
  }
};

// State files: Playwright's storage state, and agent-browser's plain and encrypted ones.
import { ReinsError } from '../base/errors.ts';
import { exists } from '../base/named-file.ts';
import { quote, shorten } from '../base/text.ts';
import { originOf } from '../base/urls.ts';
import type { StorageItem } from '../engines/capabilities.ts';
import { keyOf, NONCE_BYTES, seal, TAG_BYTES, unseal } from './cipher.ts';
import { toCookie } from './cookie-record.ts';
import { toDatabase } from './database-record.ts';
import { writePrivate } from './files.ts';
import { type LoginState, type OriginState, withDerivedFields, withPasskeys } from './login-state.ts';
import { toPasskey, withPublicKey } from './passkey-record.ts';
import { decodeText, isRecord, LARGEST_FILE_MB, parseJson, parsing, readBytes, Unreadable } from './reading.ts';

const SHAPE = 'A state file is {"cookies": […], "origins": […]}, as `reins state save` and Playwright write it.';

export interface StateFile {
  path: string;
  state: LoginState;
  /** The keys of what the file holds beyond cookies, web storage, IndexedDB and passkeys, such as Playwright's `opfs`. */
  leftOut: string[];
}

const isEncrypted = (path: string) => path.endsWith('.enc');

function listAt(holder: Record<string, unknown>, key: string, owner: string): unknown[] {
  const list = holder[key] ?? [];
  if (!Array.isArray(list)) throw new Unreadable(`${owner} "${key}" is not a list`, SHAPE);
  return list;
}

function toOrigin(entry: unknown, index: number): OriginState {
  const given = isRecord(entry) && typeof entry.origin === 'string' ? entry.origin.trim() : '';
  if (!isRecord(entry) || !URL.canParse(given))
    throw new Unreadable(`origin ${index + 1} has no "origin" such as https://example.com`, SHAPE);
  const owner = `${quote(shorten(given, 60))}'s`;
  const itemsOf = (area: string) =>
    listAt(entry, area, owner).map((item, at): StorageItem => {
      if (isRecord(item) && typeof item.name === 'string' && typeof item.value === 'string')
        return { name: item.name, value: item.value };
      throw new Unreadable(`item ${at + 1} of ${owner} ${area} needs a "name" and a "value", both text in quotes`);
    });
  const indexedDB = listAt(entry, 'indexedDB', owner).map((each, at) =>
    toDatabase(each, `${owner} database ${at + 1}`),
  );
  return {
    origin: originOf(given) ?? given,
    localStorage: itemsOf('localStorage'),
    sessionStorage: itemsOf('sessionStorage'),
    ...(indexedDB.length > 0 && { indexedDB }),
  };
}

function otherLists(holder: unknown, known: string[]): string[] {
  const holdsData = (value: unknown) => typeof value === 'object' && Object.keys(value ?? {}).length > 0;
  return Object.entries(holder ?? {}).flatMap(([key, value]) => (!known.includes(key) && holdsData(value) ? key : []));
}

export function parseState(text: string): Omit<StateFile, 'path'> {
  const file = parseJson(text);
  if (Array.isArray(file))
    throw new Unreadable('it is a list, not a state', 'Load a list of cookies with `reins cookies load`.');
  if (!isRecord(file) || !('cookies' in file || 'origins' in file))
    throw new Unreadable('it has neither "cookies" nor "origins"', SHAPE);
  const cookies = listAt(file, 'cookies', 'its').map((record, index) => toCookie(record, `cookie ${index + 1}`));
  const entries = listAt(file, 'origins', 'its');
  const origins = new Map<string, OriginState>();
  for (const entry of entries.map(toOrigin)) {
    const earlier = origins.get(entry.origin);
    earlier?.localStorage.push(...entry.localStorage);
    earlier?.sessionStorage.push(...entry.sessionStorage);
    if (earlier && entry.indexedDB) earlier.indexedDB = [...(earlier.indexedDB ?? []), ...entry.indexedDB];
    origins.set(entry.origin, earlier ?? entry);
  }
  const leftOut = [
    ...otherLists(file, ['cookies', 'origins', 'credentials']),
    ...entries.flatMap((entry) => otherLists(entry, ['localStorage', 'sessionStorage', 'indexedDB'])),
  ];
  const passkeys = listAt(file, 'credentials', 'its').map((record, index) => toPasskey(record, `passkey ${index + 1}`));
  const state = { cookies, origins: [...origins.values()], ...withPasskeys(passkeys) };
  return { state, leftOut: [...new Set(leftOut)] };
}

/** The text of a file, decrypted if its name ends in `.enc`. A missing `a.json` stands for `a.json.enc`. */
export async function readLoginFile(
  wanted: string,
  secret: string | undefined,
): Promise<{ path: string; text: string }> {
  const path = !(await exists(wanted)) && (await exists(`${wanted}.enc`)) ? `${wanted}.enc` : wanted;
  const bytes = await readBytes(path);
  if (!isEncrypted(path)) return { path, text: parsing(path, () => decodeText(bytes)) };
  const hint = 'Set REINS_ENCRYPTION_KEY to the key that it was saved with.';
  if (!secret) throw new ReinsError('no_credentials', `${path} is encrypted, and no key is set.`, { hint });
  const plain = unseal(keyOf(secret), {
    nonce: bytes.subarray(0, NONCE_BYTES),
    data: bytes.subarray(NONCE_BYTES, -TAG_BYTES),
    tag: bytes.subarray(-TAG_BYTES),
  });
  if (!plain)
    throw new ReinsError('no_credentials', `Cannot decrypt ${path}: the key is wrong or the file is damaged.`, {
      hint,
    });
  return { path, text: parsing(path, () => decodeText(plain)) };
}

export async function readStateFile(wanted: string, secret: string | undefined): Promise<StateFile> {
  const { path, text } = await readLoginFile(wanted, secret);
  return { path, ...parsing(path, () => parseState(text)) };
}

/** With a secret, the file is encrypted and its name ends in `.enc`. Gives the path that was written. */
export async function writeStateFile(wanted: string, state: LoginState, secret: string | undefined): Promise<string> {
  const cookies = state.cookies.map(withDerivedFields);
  // Indenting would make nested records several times as long.
  const indent = state.origins.some(({ indexedDB }) => indexedDB) ? 0 : 2;
  const credentials = state.credentials?.map(withPublicKey);
  const text = `${JSON.stringify({ cookies, origins: state.origins, credentials }, null, indent)}\n`;
  if (Buffer.byteLength(text) + NONCE_BYTES + TAG_BYTES > LARGEST_FILE_MB * 2 ** 20)
    throw new ReinsError(
      'limit_reached',
      `The state is larger than the limit of ${LARGEST_FILE_MB} MB. Nothing was written.`,
    );
  if (!secret && isEncrypted(wanted))
    throw new ReinsError('no_credentials', `${wanted} is the name of an encrypted file, and no key is set.`, {
      hint: 'Set REINS_ENCRYPTION_KEY, or choose a name without .enc.',
    });
  const path = secret && !isEncrypted(wanted) ? `${wanted}.enc` : wanted;
  const sealed = secret ? seal(keyOf(secret), text) : undefined;
  await writePrivate(path, sealed ? Buffer.concat([sealed.nonce, sealed.data, sealed.tag]) : text);
  return path;
}

// Structured values as JSON, in the encoding of Playwright's state files.
//
// A container is a list that starts with a letter: a(rray), o(bject), m(ap) or s(et). Containers are numbered from 1 as
// they are met, and one that is met again is `{ ref }`. Any other value is an object with one field that names its kind.
// `blob`, `view` and `key` are Reins's own kinds, which Playwright loads as plain objects.

const TYPED_ARRAYS = {
  i8: Int8Array,
  ui8: Uint8Array,
  ui8c: Uint8ClampedArray,
  i16: Int16Array,
  ui16: Uint16Array,
  i32: Int32Array,
  ui32: Uint32Array,
  f32: Float32Array,
  f64: Float64Array,
  bi64: BigInt64Array,
  bui64: BigUint64Array,
};
const CONSTANTS = Object.entries({ undefined, null: null, NaN, Infinity, '-Infinity': -Infinity, '-0': -0 });

/** The message names the kind of value. */
export class Unstorable extends Error {}
export class TooLarge extends Error {}

/** By its tag, since in Firefox a stored value's classes are not this script's. */
const kindOf = (value: unknown) => Object.prototype.toString.call(value).slice(8, -1);

/** Firefox does not let this script use the page's iterators. */
function membersOf(collection: Map<unknown, unknown> | Set<unknown>, withKeys: boolean): unknown[] {
  const members: unknown[] = [];
  collection.forEach((member, key) => void members.push(...(withKeys ? [key, member] : [member])));
  return members;
}

function fromBase64(text: string): ArrayBuffer {
  return Uint8Array.from(atob(text), (character) => character.charCodeAt(0)).buffer;
}

/** Whether JSON gives the value back as it is. */
export function isPlain(value: unknown, seen = new Set<unknown>()): boolean {
  if (typeof value === 'number') return Number.isFinite(value) && !Object.is(value, -0);
  if (value === null || typeof value === 'string' || typeof value === 'boolean') return true;
  if (seen.has(value) || !/^(Array|Object)$/.test(kindOf(value))) return false;
  seen.add(value);
  return (Array.isArray(value) ? Array.from(value) : Object.values(value as object)).every((each) =>
    isPlain(each, seen),
  );
}

/** Throws `TooLarge` rather than read more than `limit` bytes of one value. */
export function encode(root: unknown, limit: number): Promise<unknown> {
  const numbers = new Map<unknown, number>();

  // Firefox lets this script read the page's bytes only through a Blob.
  async function toBase64(part: unknown): Promise<string> {
    const blob = new Blob([part as BlobPart]);
    if (blob.size > limit) throw new TooLarge();
    const reader = new FileReader();
    await new Promise((resolve, reject) => {
      reader.onload = resolve;
      reader.onerror = () => reject(reader.error);
      reader.readAsDataURL(blob);
    });
    return String(reader.result).split(',')[1] ?? '';
  }

  async function container(value: unknown, letter: string, members: unknown[]): Promise<unknown> {
    if (numbers.has(value)) return { ref: numbers.get(value) };
    numbers.set(value, numbers.size + 1);
    const list: unknown[] = [letter];
    for (const member of members) list.push(await any(member));
    return list;
  }

  async function cryptoKey(key: CryptoKey): Promise<unknown> {
    if (!key.extractable) throw new Unstorable('CryptoKey that cannot be exported');
    const [jwk, algorithm] = [await crypto.subtle.exportKey('jwk', key), await encode(key.algorithm, limit)];
    return { key: { jwk, algorithm, usages: [...key.usages] } };
  }

  async function any(value: unknown): Promise<unknown> {
    const constant = CONSTANTS.find(([, each]) => Object.is(each, value));
    if (constant) return { v: constant[0] };
    if (typeof value === 'bigint') return { bi: String(value) };
    if (typeof value !== 'object') return value;
    const kind = kindOf(value);
    switch (kind) {
      case 'Array':
        return container(value, 'a', Array.from(value as unknown[]));
      case 'Object':
        return container(value, 'o', Object.entries(value as object).flat());
      case 'Map':
        return container(value, 'm', membersOf(value as Map<unknown, unknown>, true));
      case 'Set':
        return container(value, 's', membersOf(value as Set<unknown>, false));
      case 'Date':
        return { d: (value as Date).toJSON() };
      case 'RegExp':
        return { r: { p: (value as RegExp).source, f: (value as RegExp).flags } };
      case 'Error':
        return { e: { n: (value as Error).name, m: (value as Error).message, s: (value as Error).stack } };
      case 'ArrayBuffer':
        return { ab: { b: await toBase64(value) } };
      case 'DataView':
        return { view: { b: await toBase64(value) } };
      case 'Blob':
      case 'File': {
        const { type, name, lastModified } = value as File;
        return { blob: { b: await toBase64(value), type, name, lastModified } };
      }
      case 'CryptoKey':
        return cryptoKey(value as CryptoKey);
    }
    const [k] = Object.entries(TYPED_ARRAYS).find(([, { name }]) => name === kind) ?? [];
    if (!k) throw new Unstorable(kind);
    return { ta: { b: await toBase64(value), k } };
  }

  return any(root);
}

interface Tagged {
  ref?: number;
  v?: string;
  bi?: string;
  d?: string | null;
  u?: string;
  r?: { p: string; f: string };
  e?: { n: string; m: string; s?: string };
  ab?: { b: string };
  view?: { b: string };
  ta?: { b: string; k: keyof typeof TYPED_ARRAYS };
  blob?: { b: string; type: string; name?: string; lastModified?: number };
  key?: { jwk: JsonWebKey; algorithm: unknown; usages: KeyUsage[] };
  /** Older versions of Playwright wrote containers so, and numbered them in the same order. */
  a?: unknown[];
  o?: { k: string; v: unknown }[];
}

export function decode(root: unknown): Promise<unknown> {
  const containers: unknown[] = [];

  async function container([letter, ...members]: unknown[]): Promise<unknown> {
    const made = letter === 'a' ? [] : letter === 'm' ? new Map() : letter === 's' ? new Set() : {};
    containers.push(made);
    for (let at = 0; at < members.length; ) {
      const first = await any(members[at++]);
      if (Array.isArray(made)) made.push(first);
      else if (made instanceof Set) made.add(first);
      else if (made instanceof Map) made.set(first, await any(members[at++]));
      // An assignment would take `__proto__` for the prototype.
      else Object.defineProperty(made, String(first), { value: await any(members[at++]), enumerable: true });
    }
    return made;
  }

  async function any(encoded: unknown): Promise<unknown> {
    if (Array.isArray(encoded)) return container(encoded);
    if (typeof encoded !== 'object' || !encoded) return encoded;
    const { ref, v, bi, d, u, r, e, ab, view, ta, blob, key, a, o } = encoded as Tagged;
    if (a) return container(['a', ...a]);
    if (o) return container(['o', ...o.flatMap((field) => [field.k, field.v])]);
    if (ref) return containers[ref - 1];
    if (v) return CONSTANTS.find(([name]) => name === v)?.[1];
    if (bi) return BigInt(bi);
    if (d !== undefined) return new Date(d ?? Number.NaN);
    if (r) return new RegExp(r.p, r.f);
    if (e) return Object.assign(new Error(e.m), { name: e.n, stack: e.s });
    if (ab) return fromBase64(ab.b);
    if (view) return new DataView(fromBase64(view.b));
    if (ta) return new TYPED_ARRAYS[ta.k](fromBase64(ta.b));
    if (blob?.name !== undefined) return new File([fromBase64(blob.b)], blob.name, blob);
    if (blob) return new Blob([fromBase64(blob.b)], blob);
    if (key)
      return crypto.subtle.importKey('jwk', key.jwk, (await decode(key.algorithm)) as Algorithm, true, key.usages);
    if (u) return u;
    throw new Error('A value is in an unknown encoding.');
  }

  return any(root);
}

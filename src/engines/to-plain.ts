// The source of a function that copies a script's result, its `this`, into data that JSON can hold.
// It runs in the page, so it relies on no builtin that a page is likely to have replaced.
export const TO_PLAIN = `function () {
  const plain = (value, parents) => {
    if (typeof value === 'bigint' || typeof value === 'symbol') return value.toString();
    if (typeof value === 'function') return '[function ' + value.name + ']';
    if (typeof value !== 'object' || value === null) return value;
    for (let parent = parents; parent; parent = parent.next) if (parent.value === value) return '[circular]';
    const inner = (child) => plain(child, { value, next: parents });
    const kind = {}.toString.call(value).slice(8, -1);
    if (kind === 'Window') return '[Window]';
    if (value instanceof Node) return value.outerHTML ? value.cloneNode(false).outerHTML : value.nodeValue ?? '[' + kind + ']';
    if (kind === 'Error' || kind === 'RegExp' || kind === 'DOMException') return '' + value;
    if (typeof value.toJSON === 'function' && kind !== 'Array') return inner(value.toJSON());
    const isList = kind !== 'Object' && value[Symbol.iterator];
    const copy = isList ? [] : {};
    if (isList) for (const item of value) copy[copy.length] = inner(item) ?? null;
    else for (const key in value) if (value[key] !== undefined && (kind === 'Object' || typeof value[key] !== 'function')) copy[key] = inner(value[key]);
    return copy;
  };
  return plain(this);
}`;

/** The same, for a protocol that would sort the keys. A list becomes `[false, item, …]`, and an object `[true, key, value, …]`. */
export const TO_LISTS = `function () {
  const pack = (value) => {
    if (typeof value !== 'object' || value === null) return value;
    const isObject = {}.toString.call(value) !== '[object Array]';
    const list = [isObject];
    for (const key in value) {
      if (!{}.hasOwnProperty.call(value, key)) continue;
      if (isObject) list[list.length] = key;
      list[list.length] = pack(value[key]);
    }
    return list;
  };
  return pack((${TO_PLAIN}).call(this));
}`;

export function fromLists(packed: unknown): unknown {
  if (!Array.isArray(packed)) return packed;
  const [isObject, ...items] = packed.map(fromLists);
  return isObject ? Object.fromEntries(items.flatMap((key, at) => (at % 2 ? [] : [[key, items[at + 1]]]))) : items;
}

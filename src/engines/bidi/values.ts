// The protocol's description of a script's value, as data and as a console would print it.
import type { Script } from 'webdriver-bidi-protocol';

type RemoteValue = Script.RemoteValue;

const isKey = (key: RemoteValue | string): key is string => typeof key === 'string';

/** For a value that JSON could hold. */
export function plainOf(remote: RemoteValue): unknown {
  if (remote.type === 'array') return remote.value?.map(plainOf);
  if (remote.type === 'object')
    return Object.fromEntries((remote.value ?? []).map(([key, value]) => [key, plainOf(value)]));
  if (remote.type === 'number') return Number(remote.value);
  return 'value' in remote ? remote.value : null;
}

export function describe(remote: RemoteValue, isInner = false): string {
  const inner = (value: RemoteValue) => describe(value, true);
  switch (remote.type) {
    case 'string':
      return isInner ? JSON.stringify(remote.value) : remote.value;
    case 'number':
    case 'boolean':
    case 'date':
      return String(remote.value);
    case 'bigint':
      return `${remote.value}n`;
    case 'regexp':
      return `/${remote.value.pattern}/${remote.value.flags ?? ''}`;
    case 'array':
    case 'set':
      return `[${remote.value?.map(inner).join(', ') ?? '…'}]`;
    case 'object':
    case 'map': {
      const entries = remote.value?.map(
        ([key, value]) => `${isKey(key) ? `${key}:` : `${inner(key)} =>`} ${inner(value)}`,
      );
      return `{${entries?.join(', ') ?? '…'}}`;
    }
    case 'node':
      return remote.value?.localName ?? 'node';
    default:
      return remote.type;
  }
}

/** As a console prints its arguments: the first may hold `%s` and its kin, and `%c` takes a style. */
export function formatArguments([first, ...rest]: RemoteValue[]): string {
  if (!first) return '';
  const fill = (specifier: string) => {
    if (specifier === '%%') return '%';
    const next = rest.shift();
    return next ? (specifier === '%c' ? '' : describe(next)) : specifier;
  };
  const head = first.type === 'string' && rest.length ? first.value.replace(/%[sdifoOc%]/g, fill) : describe(first);
  return [head, ...rest.map((value) => describe(value))].join(' ');
}

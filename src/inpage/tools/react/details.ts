// One component's props, state and hooks, as plain data of a bounded size.
import { descendantsOf } from '../../dom.ts';
import { isSecret } from '../../states.ts';
import type { ReactDetails } from '../protocol.ts';
import { contextsOf, type Fiber, type Hook, hooksOf, idOf, nameOf, parentsOf, TAG } from './fibers.ts';

const DEEPEST = 5;
const MOST_ITEMS = 30;
const MOST_VALUES = 2000;
const LONGEST_TEXT = 500;
const SECRET_NAME = /passw|secret|token|api.?key|authorization/i;

/** Gives a function that copies values. Unless `raw`, what is in a password field or named like a secret is hidden. */
function copier(raw: boolean): (value: unknown) => unknown {
  const fields = descendantsOf(document).filter((field) => field instanceof HTMLInputElement && isSecret(field));
  const passwords = (fields as HTMLInputElement[]).map(({ value }) => value).filter(Boolean);
  let valuesLeft = MOST_VALUES;

  function copy(value: unknown, parents: object[], name = ''): unknown {
    if (typeof value === 'string') {
      const isHidden = !raw && value && (SECRET_NAME.test(name) || passwords.some((typed) => value.includes(typed)));
      if (isHidden) return '[hidden]';
      return value.length > LONGEST_TEXT ? `${value.slice(0, LONGEST_TEXT)}…` : value;
    }
    if (typeof value === 'function') return `[function ${value.name || 'anonymous'}]`;
    if (value === null || typeof value === 'boolean' || Number.isFinite(value)) return value;
    if (typeof value !== 'object') return `[${String(value)}]`;
    if (parents.includes(value)) return '[circular]';
    if (value instanceof Node) return `[${value.nodeName.toLowerCase()} node]`;
    if ('$$typeof' in value && 'props' in value && 'type' in value) {
      const { type } = value as { type: { displayName?: string; name?: string } | string };
      return `<${typeof type === 'string' ? type : type?.displayName || type?.name || '…'} />`;
    }
    if (value instanceof Date || value instanceof RegExp || value instanceof Error) return copy(String(value), []);
    if (parents.length >= DEEPEST || valuesLeft <= 0) return '[…]';
    const isList = Array.isArray(value) || value instanceof Set;
    const all: [unknown, unknown][] = isList || value instanceof Map ? [...value.entries()] : Object.entries(value);
    const more = all.length - MOST_ITEMS;
    valuesLeft -= Math.min(all.length, MOST_ITEMS);
    const entries = all
      .slice(0, MOST_ITEMS)
      .map(([key, inner]) => [String(key), copy(inner, [...parents, value], isList ? name : String(key))]);
    if (more > 0) entries.push(['…', `[${more} more]`]);
    return isList ? entries.map(([, inner]) => inner) : Object.fromEntries(entries);
  }

  return (value) => {
    try {
      return copy(value, []);
    } catch {
      return '[unreadable]';
    }
  };
}

/** A production build does not name its hooks, but each kind stores something different. */
function describeHook({ memoizedState: stored, queue }: Hook): { kind: string; value?: unknown } {
  if (queue) return { kind: queue.getSnapshot ? 'store' : 'state', value: stored };
  if (Array.isArray(stored)) return { kind: typeof stored[0] === 'function' ? 'callback' : 'memo', value: stored[0] };
  if (typeof stored === 'object' && stored) {
    if ('create' in stored && 'deps' in stored) return { kind: 'effect', value: { deps: stored.deps } };
    if ('current' in stored) return { kind: 'ref', value: stored.current };
  }
  return { kind: 'other', value: stored };
}

function sourceOf({ _debugSource: source, _debugStack: made }: Fiber): ReactDetails['source'] {
  if (source) return { url: source.fileName, line: source.lineNumber, column: source.columnNumber };
  // The first call is React's own function that makes elements.
  const [, caller] = made?.stack?.matchAll(/([a-z][\w+.-]*:\/\/\S+):(\d+):(\d+)\)?$/gm) ?? [];
  return caller ? { url: caller[1] ?? '', line: Number(caller[2]), column: Number(caller[3]) } : null;
}

export function detailsOf(fiber: Fiber, raw: boolean): ReactDetails {
  const copy = copier(raw);
  return {
    id: idOf(fiber),
    name: nameOf(fiber),
    key: fiber.key,
    props: copy(fiber.memoizedProps),
    state: fiber.tag === TAG.class ? copy(fiber.memoizedState) : undefined,
    hooks: hooksOf(fiber)
      .map(describeHook)
      .map(({ kind, value }) => ({ kind, value: copy(value) })),
    context: contextsOf(fiber).map(({ name, value }) => ({ name, value: copy(value) })),
    parents: parentsOf(fiber).map(nameOf),
    source: sourceOf(fiber),
  };
}

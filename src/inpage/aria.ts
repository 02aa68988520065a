import { attr, tagOf } from './dom.ts';
import { askHook, askInternals } from './hook-client.ts';

/** Lasts until the page can next run. Null if no element of the page has internals. */
let known: Map<Element, Map<string, string>> | null | undefined;

function internalsOf(element: Element): Map<string, string> | undefined {
  if (known === undefined) {
    known = Number(askHook('internals')) > 0 ? new Map() : null;
    queueMicrotask(() => (known = undefined));
  }
  if (!known || !tagOf(element).includes('-')) return undefined;
  let values = known.get(element);
  if (!values) {
    const pairs = (askInternals(element) ?? '').matchAll(/(\w+)=([^\0]*)\0/g);
    values = new Map(
      [...pairs].map(([, name = '', value = '']) => [name.toLowerCase().replace(/^aria/, 'aria-'), value]),
    );
    known.set(element, values);
  }
  return values;
}

/** `role` or an ARIA attribute, or else what a custom element has set for it through its ElementInternals. */
export function aria(element: Element, name: string): string | null {
  return attr(element, name) ?? internalsOf(element)?.get(name) ?? null;
}

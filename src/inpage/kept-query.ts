// Searching a long document takes longer than an action on it should. So the matches are kept, and only what has
// mutated since is searched again.

/** After more mutations than this, the whole document is searched. */
const MOST_NOTED = 1000;

interface Mutated {
  element: Element;
  /** It is new, and so is all that it holds. */
  isAdded: boolean;
}

/** Undefined in a script that observes no mutations, such as a tool's, where nothing can be kept. */
let noted: Mutated[] | undefined;

export function startNoting(): void {
  noted = [];
}

export function noteMutation({ type, target, addedNodes }: MutationRecord): void {
  if (!noted || noted.length > MOST_NOTED) noted = [];
  if (type === 'attributes') noted.push({ element: target as Element, isAdded: false });
  else if (type === 'childList')
    for (const node of addedNodes) if (node instanceof Element) noted.push({ element: node, isAdded: true });
}

const { matches, querySelectorAll } = Element.prototype;

/**
 * Gives a function for the document's elements that match, in no order. `selector` and `test` must depend on nothing but
 * an element's own markup, or else on the `state` that the function is given.
 */
export function keptQuery(selector: string, test: (element: Element) => unknown = () => true) {
  let kept: { found: Set<Element>; log: Mutated[]; seen: number; state: unknown } | undefined;
  return (state?: unknown): Element[] => {
    const search = () => [...document.querySelectorAll(selector)].filter(test);
    // The parser's additions are not told at once.
    if (!noted || document.readyState === 'loading') return search();
    if (kept?.log !== noted || kept.state !== state)
      kept = { found: new Set(search()), log: noted, seen: noted.length, state };
    const { found } = kept;
    for (const { element, isAdded } of noted.slice(kept.seen)) {
      found[matches.call(element, selector) && test(element) ? 'add' : 'delete'](element);
      if (isAdded) for (const inner of querySelectorAll.call(element, selector)) if (test(inner)) found.add(inner);
    }
    kept.seen = noted.length;
    for (const element of found) if (!document.contains(element)) found.delete(element);
    return [...found];
  };
}

/** The same for any root. Only the document's matches are kept, since a shadow root is short. */
export function keptQueryByRoot(selector: string): (root: ParentNode) => Element[] {
  const inDocument = keptQuery(selector);
  return (root) => (root === document ? inDocument() : [...root.querySelectorAll(selector)]);
}

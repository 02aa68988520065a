// What the engine has shown us that a script could not find by itself.
import { closedRoots, rectOf, shadowRootOf } from './dom.ts';
import { askHook } from './hook-client.ts';
import { motion } from './motion.ts';

const POSSIBLE_HOSTS = /^(div|span|section|article|aside|header|footer|main|nav|p|h[1-6]|blockquote|body)$/;

export const listened = new WeakSet<Element>();
let examined = new WeakSet<Element>();
let suspects: Element[] = [];
let closedRootsMade = 0;
let rootsRevealed = 0;

export const revealedRoots = () => rootsRevealed;

export function reveal(...nodes: Node[]): void {
  for (const node of nodes) {
    if (node instanceof Element) listened.add(node);
    motion.onChange(node instanceof ShadowRoot ? node.host : node);
    const root = node.getRootNode();
    // The parts of a built-in control live in a shadow root too, whose host is none of the possible ones.
    if (root instanceof ShadowRoot && (POSSIBLE_HOSTS.test(root.host.localName) || root.host.localName.includes('-'))) {
      closedRoots.set(root.host, root);
      rootsRevealed++;
    }
  }
}

/** Starts a new list of suspects. Once a script has made a closed root, any possible host is one. */
export function startSuspecting(): void {
  suspects = [];
  const made = Number(askHook('closedRoots') ?? 0);
  if (made !== closedRootsMade) examined = new WeakSet();
  closedRootsMade = made;
}

/** Otherwise only custom elements are, and elements that take up room with nothing in them. */
export function suspect(element: Element, tag: string, isInline: boolean): void {
  const isCustom = tag.includes('-');
  const isEmpty = () =>
    isInline ? !element.hasChildNodes() : !element.firstElementChild && !element.textContent?.trim();
  if (
    !(isCustom || closedRootsMade > 0 || isEmpty()) ||
    !(isCustom || POSSIBLE_HOSTS.test(tag)) ||
    examined.has(element)
  )
    return;
  if (!shadowRootOf(element) && (isCustom || closedRootsMade > 0 || rectOf(element).width * rectOf(element).height > 0))
    suspects.push(element);
}

export const hasSuspects = () => suspects.length > 0;

export function takeSuspects(): Element[] {
  for (const element of suspects) examined.add(element);
  return suspects.splice(0);
}

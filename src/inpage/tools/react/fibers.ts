// The parts of React's fiber tree that have kept their shape from version 17 to 19.

export interface Fiber {
  tag: number;
  key: string | null;
  type: FiberType | null;
  elementType: FiberType | null;
  flags: number;
  child: Fiber | null;
  sibling: Fiber | null;
  return: Fiber | null;
  alternate: Fiber | null;
  memoizedProps: Record<string, unknown> | null;
  memoizedState: unknown;
  dependencies: { firstContext: ContextRead | null } | null;
  /** Development and profiling builds only. */
  actualDuration?: number;
  actualStartTime?: number;
  _debugSource?: { fileName: string; lineNumber: number; columnNumber: number } | null;
  _debugStack?: Error | null;
}

export interface FiberRoot {
  current: Fiber;
}

interface FiberType {
  displayName?: string;
  name?: string;
  render?: FiberType;
  _context?: FiberType;
}

interface ContextRead {
  context: FiberType;
  memoizedValue: unknown;
  next: ContextRead | null;
}

export interface Hook {
  memoizedState: unknown;
  queue: { getSnapshot?: unknown } | null;
  next: Hook | null;
}

export const TAG = { function: 0, class: 1, provider: 10, forwardRef: 11, suspense: 13, memo: 14, simpleMemo: 15 };
const COMPONENT_TAGS = [TAG.function, TAG.class, TAG.forwardRef, TAG.simpleMemo];

export const isComponent = ({ tag }: Fiber) => COMPONENT_TAGS.includes(tag);
export const isListed = (fiber: Fiber) =>
  isComponent(fiber) || fiber.tag === TAG.provider || fiber.tag === TAG.suspense;

const text = (value: unknown) => (typeof value === 'string' ? value.slice(0, 200) : '');

export function nameOf({ tag, type, elementType, return: parent }: Fiber): string {
  if (tag === TAG.suspense) return 'Suspense';
  if (tag === TAG.provider) return `${text((type?._context ?? type)?.displayName) || 'Context'}.Provider`;
  const wrapper = parent?.tag === TAG.memo ? parent.type : elementType;
  const own = tag === TAG.forwardRef ? type?.render : type;
  return [wrapper?.displayName, type?.displayName, own?.displayName, own?.name].map(text).find(Boolean) ?? 'Anonymous';
}

const ids = new WeakMap<Fiber, number>();
let lastId = 0;

/** React keeps two fibers for each component, and swaps them. */
export function idOf(fiber: Fiber): number {
  const id = ids.get(fiber) ?? (fiber.alternate && ids.get(fiber.alternate)) ?? ++lastId;
  ids.set(fiber, id);
  return id;
}

export function childrenOf(fiber: Fiber): Fiber[] {
  const children = [];
  for (let child = fiber.child; child; child = child.sibling) children.push(child);
  return children;
}

/** A boundary that shows its fallback keeps its hidden content as its first child. */
export function shownChildrenOf(fiber: Fiber): Fiber[] {
  return childrenOf(fiber).slice(fiber.tag === TAG.suspense && fiber.memoizedState ? 1 : 0);
}

/** Depth first, without recursion, since trees can be deep. `visit` gives what to visit inside. */
export function walk<Step>(first: Step[], visit: (step: Step) => Step[]): void {
  const left = [...first].reverse();
  for (let step = left.pop(); step; step = left.pop()) for (const next of visit(step).reverse()) left.push(next);
}

/** The children that the last commit worked on. A subtree that React skipped is shared by both versions. */
export const workedChildrenOf = (fiber: Fiber) => (fiber.child === fiber.alternate?.child ? [] : childrenOf(fiber));

export function parentsOf(fiber: Fiber): Fiber[] {
  const parents = [];
  for (let parent = fiber.return; parent; parent = parent.return) if (isListed(parent)) parents.push(parent);
  return parents;
}

export function hooksOf(fiber: Fiber): Hook[] {
  const hooks = [];
  if (isComponent(fiber) && fiber.tag !== TAG.class)
    for (let hook = fiber.memoizedState as Hook | null; hook; hook = hook.next) hooks.push(hook);
  return hooks;
}

export function contextsOf(fiber: Fiber): { name: string; value: unknown }[] {
  const reads = new Map<FiberType, unknown>();
  for (let read = fiber.dependencies?.firstContext; read; read = read.next) reads.set(read.context, read.memoizedValue);
  return [...reads].map(([context, value]) => ({ name: text(context.displayName) || 'Context', value }));
}

export const round = (ms: number) => Math.round(10 * ms) / 10;

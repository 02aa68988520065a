// Runs in the page's own world before its scripts, and takes the place where React reports to its DevTools.
import type { ReactNode, ReactRenderer, ReactTool } from './protocol.ts';
import { describeBoundary, hydration, noteBoundary } from './react/boundaries.ts';
import { detailsOf } from './react/details.ts';
import {
  type Fiber,
  type FiberRoot,
  idOf,
  isListed,
  nameOf,
  shownChildrenOf,
  TAG,
  walk,
  workedChildrenOf,
} from './react/fibers.ts';
import { RenderRecording } from './react/renders.ts';

interface Renderer {
  version?: string;
  bundleType?: number;
}

interface DevToolsHook {
  renderers: Map<number, Renderer>;
  inject(renderer: Renderer): number;
  onCommitFiberRoot(rendererId: number, root: FiberRoot, ...rest: unknown[]): void;
  onCommitFiberUnmount(): void;
  onScheduleFiberRoot(): void;
  supportsFiber: boolean;
}

/** Fast Refresh wraps these members, so they must all exist. */
function plainHook(): DevToolsHook {
  const renderers = new Map<number, Renderer>();

  const inject = (renderer: Renderer) => renderers.set(renderers.size + 1, renderer).size;
  return {
    renderers,
    inject,
    supportsFiber: true,
    onCommitFiberRoot() {},
    onCommitFiberUnmount() {},
    onScheduleFiberRoot() {},
  };
}

export function install(): void {
  const key = Symbol.for('reins.react');
  if (key in window) return;
  const roots = new Set<FiberRoot>();
  let recording: RenderRecording | undefined;

  function noteCommit(root: FiberRoot): void {
    const { element } = root.current.memoizedState as { element: unknown };
    roots[element == null ? 'delete' : 'add'](root);
    if (recording) recording.commits++;
    walk([root.current], (fiber) => {
      noteBoundary(fiber);
      recording?.note(fiber);
      return workedChildrenOf(fiber);
    });
  }

  function listed(): (ReactNode & { fiber: Fiber })[] {
    const nodes: (ReactNode & { fiber: Fiber })[] = [];
    const tops = [...roots].map(({ current }) => ({ fiber: current, depth: 0, parentId: null as number | null }));
    walk(tops, ({ fiber, ...place }) => {
      const id = isListed(fiber) ? idOf(fiber) : undefined;
      if (id) nodes.push({ id, name: nameOf(fiber), key: fiber.key, ...place, fiber });
      const inside = id ? { depth: place.depth + 1, parentId: id } : place;
      return shownChildrenOf(fiber).map((child) => ({ fiber: child, ...inside }));
    });
    return nodes;
  }

  // The real extension may have come first; then both listen.
  const holder = window as { __REACT_DEVTOOLS_GLOBAL_HOOK__?: DevToolsHook };
  holder.__REACT_DEVTOOLS_GLOBAL_HOOK__ ??= plainHook();
  const hook = holder.__REACT_DEVTOOLS_GLOBAL_HOOK__;
  const { onCommitFiberRoot } = hook;
  hook.onCommitFiberRoot = (rendererId, root, ...rest) => {
    onCommitFiberRoot.call(hook, rendererId, root, ...rest);
    noteCommit(root);
  };

  const tool: ReactTool = {
    renderers: () =>
      [...hook.renderers.values()].map(
        ({ version = '', bundleType }): ReactRenderer => ({
          version,
          build: bundleType ? 'development' : 'production',
        }),
      ),
    tree: () => listed().map(({ fiber: _, ...node }) => node),
    inspect(id, raw) {
      const found = listed().find((node) => node.id === id);
      return found ? detailsOf(found.fiber, raw) : null;
    },
    startRenders() {
      if (recording) return false;
      recording = new RenderRecording();
      return true;
    },
    stopRenders() {
      const profile = recording?.profile() ?? null;
      recording = undefined;
      return profile;
    },
    suspense: () => listed().flatMap(({ fiber }) => (fiber.tag === TAG.suspense ? describeBoundary(fiber) : [])),
    hydration,
  };
  Object.defineProperty(window, key, { value: tool });
}

import type { RenderCounts, RenderProfile } from '../protocol.ts';
import { contextsOf, type Fiber, hooksOf, isComponent, nameOf, round, TAG, workedChildrenOf } from './fibers.ts';

/** React's flag on a component whose function ran. */
const PERFORMED_WORK = 1;

function causesOf(now: Fiber, before: Fiber): string[] {
  const [props, oldProps] = [now.memoizedProps ?? {}, before.memoizedProps ?? {}];
  const [oldHooks, oldContexts] = [hooksOf(before), contextsOf(before)];
  const hasNewState =
    now.tag === TAG.class
      ? now.memoizedState !== before.memoizedState
      : hooksOf(now).some((hook, at) => hook.queue && !Object.is(hook.memoizedState, oldHooks[at]?.memoizedState));
  const causes = [
    ...(hasNewState ? ['state'] : []),
    ...Object.keys({ ...oldProps, ...props })
      .filter((key) => !Object.is(props[key], oldProps[key]))
      .map((key) => `props.${key}`),
    ...contextsOf(now)
      .filter(({ value }, at) => !Object.is(value, oldContexts[at]?.value))
      .map(({ name }) => `context.${name}`),
  ];
  if (causes.length) return causes;
  return [now.memoizedProps === before.memoizedProps ? 'forced' : 'parent'];
}

export function selfTimeOf(fiber: Fiber): number | null {
  if (fiber.actualDuration === undefined) return null;
  const inChildren = workedChildrenOf(fiber).reduce((sum, { actualDuration = 0 }) => sum + actualDuration, 0);
  return Math.max(0, fiber.actualDuration - inChildren);
}

export class RenderRecording {
  commits = 0;
  readonly #started = performance.now();
  /** By type, since a production build gives many components one name. */
  readonly #components = new Map<unknown, RenderCounts>();

  note(fiber: Fiber): void {
    const before = fiber.alternate;
    if (!isComponent(fiber) || (before && !(fiber.flags & PERFORMED_WORK))) return;
    const known = this.#components.get(fiber.type);
    const counts: RenderCounts = known ?? { name: nameOf(fiber), mounts: 0, updates: 0, selfMs: null, causes: {} };
    this.#components.set(fiber.type, counts);
    counts[before ? 'updates' : 'mounts']++;
    const ms = selfTimeOf(fiber);
    if (ms !== null) counts.selfMs = (counts.selfMs ?? 0) + ms;
    if (before) for (const cause of causesOf(fiber, before)) counts.causes[cause] = (counts.causes[cause] ?? 0) + 1;
  }

  profile(): RenderProfile {
    const components = [...this.#components.values()]
      .map((counts) => ({ ...counts, selfMs: counts.selfMs && round(counts.selfMs) }))
      .sort((a, b) => b.mounts + b.updates - a.mounts - a.updates);
    return { durationMs: round(performance.now() - this.#started), commits: this.commits, components };
  }
}

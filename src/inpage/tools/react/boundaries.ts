// What only shows as it happens: Suspense boundaries that wait, and hydration.
import type { Hydration, SuspenseBoundary } from '../protocol.ts';
import { childrenOf, type Fiber, idOf, isComponent, nameOf, parentsOf, round, TAG, walk } from './fibers.ts';
import { selfTimeOf } from './renders.ts';

const MOST_PHASES = 100;
const MOST_COMPONENTS = 30;

type BoundaryState = { dehydrated?: Comment | null; isDehydrated?: boolean } | null | undefined;

const stateOf = (fiber: Fiber | null) => fiber?.memoizedState as BoundaryState;

function statusOf(boundary: Fiber): SuspenseBoundary['status'] {
  const state = stateOf(boundary);
  if (!state) return 'resolved';
  // The server marks content that it has sent with `$`, and a fallback with `$?` or `$!`.
  return state.dehydrated?.data === '$' ? 'dehydrated' : 'suspended';
}

const waits = new Map<number, { since?: number; totalMs: number }>();
const phases: Hydration['phases'] = [];
let hydrated: Hydration['hydratedComponents'] = [];

function noteHydration(fiber: Fiber, label: string): void {
  if (phases.length >= MOST_PHASES) return;
  const endTime = round(performance.now());
  const start = fiber.actualStartTime ?? -1;
  const startTime = start < 0 ? null : round(start);
  phases.push({ label, startTime, endTime, duration: startTime && round(endTime - startTime) });
  walk([fiber], (inner) => {
    const ms = selfTimeOf(inner);
    if (isComponent(inner)) hydrated.push({ name: nameOf(inner), duration: ms && round(ms) });
    return childrenOf(inner);
  });
  hydrated = hydrated.sort((a, b) => (b.duration ?? 0) - (a.duration ?? 0)).slice(0, MOST_COMPONENTS);
}

const parentNameOf = (fiber: Fiber) => parentsOf(fiber).filter(isComponent).map(nameOf)[0] ?? null;

export function noteBoundary(fiber: Fiber): void {
  if (!fiber.return && stateOf(fiber.alternate)?.isDehydrated) noteHydration(fiber, 'root');
  if (fiber.tag !== TAG.suspense) return;
  if (stateOf(fiber.alternate)?.dehydrated && !stateOf(fiber))
    noteHydration(fiber, `Suspense in ${parentNameOf(fiber) ?? 'the root'}`);
  const id = idOf(fiber);
  const wait = waits.get(id);
  if (statusOf(fiber) === 'suspended') waits.set(id, { totalMs: 0, since: performance.now(), ...wait });
  else if (wait?.since !== undefined) waits.set(id, { totalMs: wait.totalMs + performance.now() - wait.since });
}

export function describeBoundary(fiber: Fiber): SuspenseBoundary {
  const wait = waits.get(idOf(fiber));
  const children: string[] = [];
  walk(childrenOf(fiber).slice(0, 1), (inner) => {
    if (!isComponent(inner)) return childrenOf(inner);
    children.push(nameOf(inner));
    return [];
  });
  return {
    id: idOf(fiber),
    parent: parentNameOf(fiber),
    status: statusOf(fiber),
    dynamic: wait !== undefined,
    suspendedMs: round((wait?.totalMs ?? 0) + (wait?.since === undefined ? 0 : performance.now() - wait.since)),
    children: [...new Set(children)].slice(0, MOST_COMPONENTS),
  };
}

export function hydration(): Hydration {
  const [startTime = null, endTime] = [phases[0]?.startTime, phases.at(-1)?.endTime];
  return {
    hydration: endTime === undefined ? null : { startTime, endTime, duration: startTime && round(endTime - startTime) },
    phases,
    hydratedComponents: hydrated,
  };
}

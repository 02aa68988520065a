import type { MouseButton, MouseInput } from '../../engines/driver.ts';
import type { Point } from '../../inpage/protocol.ts';
import type { Page } from '../page.ts';
import type { PageCall } from '../targets.ts';

const STEP_MS = 16;

export interface Travel {
  steps?: number;
  durationMs?: number;
  /** Makes a human path repeatable. */
  seed?: number;
}

/** Sends one event at the pointer's place, or at `to`. */
export function dispatchMouse(
  page: Page,
  type: MouseInput['type'],
  { to, button, ...rest }: { to?: Point } & Pick<MouseInput, 'button' | 'clickCount' | 'delta'> = {},
): Promise<void> {
  const { held } = page;
  held.pointer = to ?? held.pointer;
  if (button) held.buttons[type === 'down' ? 'add' : 'delete'](button);
  return page.driver.mouse({
    type,
    button,
    ...held.pointer,
    ...rest,
    buttons: [...held.buttons],
    modifiers: [...held.modifiers],
  });
}

/** The points on the way. A human's path bows to one side, and is slow at both ends. */
function pathBetween(from: Point, to: Point, steps: number, bow: number): Point[] {
  const [dx, dy] = [to.x - from.x, to.y - from.y];
  return Array.from({ length: steps }, (_, step) => {
    const time = (step + 1) / steps;
    const along = bow ? time * time * (3 - 2 * time) : time;
    const aside = bow * along * (1 - along);
    return { x: from.x + dx * along - dy * aside, y: from.y + dy * along + dx * aside };
  });
}

export async function moveMouse({ op, page, inputMode }: PageCall, to: Point, travel: Travel = {}): Promise<void> {
  const from = page.held.pointer;
  const natural = inputMode === 'instant' ? 0 : Math.min(600, 120 + Math.hypot(to.x - from.x, to.y - from.y) / 2);
  const {
    durationMs = natural,
    steps = Math.max(1, Math.round(durationMs / STEP_MS)),
    seed = 1000 * Math.random(),
  } = travel;
  const bow = inputMode === 'human' ? 0.4 * Math.sin(12.9898 * seed + 1) : 0;
  const started = performance.now();
  for (const [step, point] of pathBetween(from, to, steps, bow).entries()) {
    await page.send(op, () => dispatchMouse(page, 'move', { to: point }));
    const ahead = started + (durationMs * (step + 1)) / steps - performance.now();
    if (ahead > 1) await op.sleep(ahead);
  }
}

export interface ClickOptions {
  button?: MouseButton;
  clicks?: number;
}

/** The events go out together: a move that is awaited by itself costs a whole frame. */
export async function clickAt(call: PageCall, to: Point, { button = 'left', clicks = 1 }: ClickOptions): Promise<void> {
  const { op, page } = call;
  if (call.inputMode !== 'instant') await moveMouse(call, to);
  await page.send(op, () => {
    const events = [dispatchMouse(page, 'move', { to })];
    for (let clickCount = 1; clickCount <= clicks; clickCount++) {
      events.push(
        dispatchMouse(page, 'down', { button, clickCount }),
        dispatchMouse(page, 'up', { button, clickCount }),
      );
    }
    return Promise.all(events);
  });
}

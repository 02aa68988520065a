// Finds a point at which a real click reaches an element, and makes sure that it does.
import {
  attr,
  boxesOf,
  closest,
  contains,
  elementAtPoint,
  isFirefox,
  isVisible,
  labelsOf,
  parentOf,
  rectOf,
  styleOf,
} from './dom.ts';
import { isAtRest } from './motion.ts';
import type { Agent, Aim, AimRequest, ElementId, Point } from './protocol.ts';
import { elementOf, noteTarget, peek, summarise } from './registry.ts';
import { CONTROL_ROLES, roleOf } from './roles.ts';
import { intersection, viewportArea } from './snapshot/scope.ts';
import { isInsideDisabled } from './states.ts';

const ALIGNMENTS: ScrollLogicalPosition[] = ['center', 'end', 'start'];
/** The middle first, then around it, as fractions of a box. */
const SPOTS = [
  [0.5, 0.5],
  [0.2, 0.5],
  [0.8, 0.5],
  [0.5, 0.2],
  [0.5, 0.8],
  [0.05, 0.1],
  [0.95, 0.9],
] as const;
const PRESS_EVENTS = [
  'pointerdown',
  'mousedown',
  'pointerup',
  'mouseup',
  'click',
  'auxclick',
  'dblclick',
  'contextmenu',
];

const isControl = (element: Element) => CONTROL_ROLES.has(roleOf(element));

/** The elements on which a press counts as one on `element`: itself, its labels, and the control that it is the text of. */
function surfacesOf(element: Element): Element[] {
  const owner = isControl(element)
    ? undefined
    : closest(element, (outer) => /^(button|link)$/.test(roleOf(outer)) || outer instanceof HTMLLabelElement);
  const isHiddenInput = element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement;
  // Styled fields lay their own parts over a transparent or read-only input, inside one small wrapper.
  const wrapper = isHiddenInput ? parentOf(element) : undefined;
  const isAlone = () =>
    wrapper?.querySelectorAll('input, textarea, button, a').length === 1 && styleOf(element).opacity === '0';
  const isWidget =
    wrapper &&
    wrapper !== document.body &&
    (attr(element, 'role') === 'combobox' || isAlone()) &&
    rectOf(wrapper).height < 80;
  return [element, ...labelsOf(element), ...(owner ? [owner] : []), ...(isWidget ? [wrapper] : [])];
}

function lands(surfaces: Element[], hit: Element | undefined): boolean {
  return surfaces.some((surface) => contains(surface, hit));
}

/** A link inside a label or a button inside a card would take the click for itself. */
function isTakenByInnerControl(surfaces: Element[], hit: Element | undefined): boolean {
  const taker = closest(hit, (element) => surfaces.includes(element) || isControl(element));
  return taker !== undefined && !surfaces.includes(taker);
}

function findPoint(surfaces: Element[]): { point: Point } | { cover: Element | undefined } {
  let cover: Element | undefined;
  let fallback: Point | undefined;
  for (const surface of surfaces.filter(isVisible)) {
    for (const box of boxesOf(surface).slice(0, 6)) {
      const { left, top, right, bottom } = intersection(box, viewportArea());
      if (right - left < 0.99 || bottom - top < 0.99) continue;
      for (const [across, down] of SPOTS) {
        // Hit tests cover a whole pixel from the point on, so on a one-pixel target only its corner will do.
        const point = { x: left + (right - left - 1) * across, y: top + (bottom - top - 1) * down };
        const hit = elementAtPoint(point.x, point.y);
        if (!lands(surfaces, hit)) cover ??= hit;
        else if (!isTakenByInnerControl(surfaces, hit)) return { point };
        else if (surface === surfaces[0]) fallback ??= point;
      }
    }
  }
  return fallback ? { point: fallback } : { cover };
}

/** The outermost floating part of a cover says more than the bit of it that was hit. */
function describeCover(hit: Element, target: Element): Aim {
  const panel = closest(
    hit,
    (element) => /fixed|sticky/.test(styleOf(element).position) || /dialog/.test(roleOf(element)),
  );
  return { outcome: 'covered', cover: summarise(panel && !contains(panel, target) ? panel : hit) };
}

let guard: { surfaces: Element[]; hovered: boolean; press: 'none' | 'hit' | 'swallowed' } | undefined;

/** The layout can shift between aiming and pressing, so the press itself is checked, and swallowed if it misses. */
export function installGuard(): void {
  const isOnTarget = (surfaces: Element[], event: MouseEvent) =>
    event.composedPath().some((node) => surfaces.includes(node as Element)) ||
    lands(surfaces, elementAtPoint(event.clientX, event.clientY));
  addEventListener(
    'pointermove',
    (event) => {
      if (guard && event.isTrusted) guard.hovered = isOnTarget(guard.surfaces, event);
    },
    true,
  );
  for (const type of PRESS_EVENTS) {
    addEventListener(
      type,
      (event) => {
        if (!guard || !event.isTrusted) return;
        if (guard.press === 'none') guard.press = isOnTarget(guard.surfaces, event as MouseEvent) ? 'hit' : 'swallowed';
        if (guard.press !== 'swallowed') return;
        event.preventDefault();
        event.stopImmediatePropagation();
      },
      true,
    );
  }
}

export function releaseGuard(): void {
  guard = undefined;
}

export const guardStatus: Agent['guardStatus'] = (release) => {
  const { hovered = false, press = 'none' } = guard ?? {};
  if (release) releaseGuard();
  return { hovered, press };
};

export async function aim(
  id: ElementId,
  { attempt, allowDisabled, allowMoving, guard: guarded }: AimRequest,
): Promise<Aim> {
  const element = peek(id);
  if (!element) return { outcome: 'gone' };
  const surfaces = surfacesOf(element);
  const shown =
    surfaces.filter(isVisible).find((surface) => rectOf(surface).right > 0 && rectOf(surface).width > 1) ??
    surfaces.find(isVisible);
  if (!shown) return { outcome: 'hidden' };
  if (!allowDisabled && isInsideDisabled(element)) return { outcome: 'disabled' };

  let found = findPoint(surfaces);
  // A frame cannot tell whether it is itself in view, so after a miss it scrolls regardless.
  const scrolled = !('point' in found) || (attempt > 0 && window !== top);
  if (scrolled)
    shown.scrollIntoView({
      block: ALIGNMENTS[(attempt >> (window === top ? 0 : 1)) % ALIGNMENTS.length],
      inline: 'center',
      behavior: 'instant',
    });
  if (!allowMoving && !(await isAtRest(shown))) return { outcome: 'moving' };
  found = findPoint(surfaces);
  if (!('point' in found))
    return found.cover && !contains(found.cover, shown) ? describeCover(found.cover, shown) : { outcome: 'offscreen' };
  noteTarget(element);
  guard = guarded ? { surfaces, hovered: false, press: 'none' } : undefined;
  return { outcome: 'ready', point: found.point, scrolled };
}

/** The scaling and turning that an element gets from its own transforms and its ancestors'. */
function linearTransformOf(element: Element): DOMMatrix {
  const matrix = new DOMMatrix();
  for (let current: Element | undefined = element; current; current = parentOf(current)) {
    const { transform, rotate, scale, zoom } = styleOf(current);
    const parts = [
      /^\S+$/.test(rotate) && rotate !== 'none' && `rotate(${rotate})`,
      scale !== 'none' && `scale(${scale.split(' ').slice(0, 2)})`,
      transform !== 'none' && transform,
      `scale(${zoom || 1})`,
    ];
    const { a, b, c, d } = new DOMMatrix(parts.filter(Boolean).join(' '));
    matrix.preMultiplySelf(new DOMMatrix([a, b, c, d, 0, 0]));
  }
  return matrix;
}

export function outOfFrame(id: ElementId, points: Point[]): Point[] {
  const frame = elementOf(id) as HTMLElement;
  const { paddingLeft, paddingTop } = styleOf(frame);
  const { x, y, width, height } = rectOf(frame);
  const matrix = linearTransformOf(frame);
  // Whatever the transform, the middle of the element is the middle of its bounding box.
  const fromMiddle = {
    x: frame.clientLeft + Number.parseFloat(paddingLeft) - frame.offsetWidth / 2,
    y: frame.clientTop + Number.parseFloat(paddingTop) - frame.offsetHeight / 2,
  };
  return points.map((point) => {
    const offset = matrix.transformPoint({ x: point.x + fromMiddle.x, y: point.y + fromMiddle.y });
    return { x: x + width / 2 + offset.x, y: y + height / 2 + offset.y };
  });
}

export function aimThroughFrame(id: ElementId, inner: Point): Aim {
  const frame = peek(id);
  if (!frame) return { outcome: 'gone' };
  if (!isVisible(frame)) return { outcome: 'hidden' };
  const locate = () => {
    const [point = inner] = outOfFrame(id, [inner]);
    return { point, hit: elementAtPoint(point.x, point.y) };
  };
  let { point, hit } = locate();
  // A scroll that starts in another site's frame may stop short in Firefox.
  if (!hit && isFirefox()) {
    frame.scrollIntoView({ block: 'nearest', inline: 'nearest', behavior: 'instant' });
    ({ point, hit } = locate());
  }
  if (hit === frame) return { outcome: 'ready', point, scrolled: false };
  return hit && !contains(hit, frame) ? describeCover(hit, frame) : { outcome: 'offscreen' };
}

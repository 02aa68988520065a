// Finds a point at which a real click reaches an element, and makes sure that it does.
import { opensList } from './controls/dropdown.ts';
import { isEditorInput, isField, isNative, notePlace } from './controls/fields.ts';
import { ancestryOf } from './controls/shown.ts';
import { captionsOn, isControl, isFloating, isPopupOf, isPutAway, widgetOf } from './controls/widget.ts';
import {
  activeElement,
  boxesOf,
  closest,
  contains,
  elementAtPoint,
  imageOf,
  isFirefox,
  isVisible,
  labelsOf,
  matches,
  parentOf,
  rectOf,
  styleOf,
} from './dom.ts';
import { isAtRest } from './motion.ts';
import type { Agent, Aim, AimRequest, ElementId, Point } from './protocol.ts';
import { elementOf, idOf, noteTarget, peek, summarise } from './registry.ts';
import { roleOf } from './roles.ts';
import { intersection, overlaps, viewportArea } from './snapshot/scope.ts';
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
/** For shapes that fill little of their box. */
const GRID = Array.from({ length: 81 }, (_, at) => [((at % 9) + 0.5) / 9, (Math.floor(at / 9) + 0.5) / 9] as const);
const TALLEST_HOLDER_PX = 160;
const ICON_PX = 28;
const SLIVER_PX = 12;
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

/** The elements on which a press counts as one on `element`: itself, its labels, and the control that it is a part of. */
function surfacesOf(element: Element): Element[] {
  const isPartOf = (outer: Element) => /^(button|link)$/.test(roleOf(outer)) || outer instanceof HTMLLabelElement;
  const owners = isControl(element) ? [] : ancestryOf(element).filter(isPartOf).slice(0, 2);
  // Styled fields lay their own parts over a transparent or borderless input.
  const isStyled = isNative(element) ? !matches(element, '[type=button], [type=submit]') : opensList(element);
  const styling = isStyled ? [widgetOf(element), ...captionsOn(element)] : [];
  return [...new Set([element, ...labelsOf(element), ...owners, ...styling])];
}

function lands(surfaces: Element[], hit: Element | undefined): boolean {
  return surfaces.some((surface) => contains(surface, hit));
}

/** A link in a label, a button in a card, another control's label, or the cross on a dropdown's chip would take the click for itself. */
function isTakenByInnerControl(surfaces: Element[], hit: Element | undefined): boolean {
  const takes = (element: Element) => isControl(element) || (element instanceof HTMLLabelElement && element.control);
  const taker = closest(hit, (element) => surfaces.includes(element) || takes(element));
  if (!taker || !hit || !surfaces[0]) return false;
  const isIcon = hit !== taker && Math.max(rectOf(hit).width, rectOf(hit).height) < ICON_PX;
  // A control that fills the element is how the element takes its clicks.
  const [inner, outer] = [rectOf(taker), rectOf(surfaces[0])];
  const fillsIt = inner.width * inner.height > 0.8 * outer.width * outer.height && contains(surfaces[0], taker);
  return (
    (!surfaces.includes(taker) && !fillsIt) || (isIcon && opensList(surfaces[0]) && rectOf(taker).width > 3 * ICON_PX)
  );
}

function* spotsIn(surface: Element, spots: readonly (readonly [number, number])[]): Generator<Point> {
  for (const box of boxesOf(surface).slice(0, 6)) {
    const { left, top, right, bottom } = intersection(box, viewportArea());
    if (right - left < 0.99 || bottom - top < 0.99) continue;
    // Hit tests cover a whole pixel from the point on, so on a one-pixel target only its corner will do.
    for (const [across, down] of spots)
      yield { x: left + (right - left - 1) * across, y: top + (bottom - top - 1) * down };
  }
}

/** A line or a ring takes presses only on its stroke. */
function* spotsOnStrokes(surface: Element): Generator<Point> {
  for (const shape of [surface, ...surface.querySelectorAll('path, line, polyline, circle')].slice(0, 6)) {
    if (!(shape instanceof SVGGeometryElement)) continue;
    for (const along of [0.5, 0.3, 0.7, 0.1, 0.9, 0.4, 0.6]) {
      const { x, y } = shape
        .getPointAtLength(along * shape.getTotalLength())
        .matrixTransform(shape.getScreenCTM() ?? undefined);
      yield { x, y };
    }
  }
}

function* spotsOf(surfaces: Element[], position: Point | undefined): Generator<Point> {
  const [element] = surfaces;
  if (position && element) {
    const { x, y } = boxesOf(element)[0] ?? rectOf(element);
    yield { x: x + position.x, y: y + position.y };
    return;
  }
  const visible = surfaces.filter(isVisible);
  for (const surface of visible) yield* spotsIn(surface, SPOTS);
  for (const surface of visible) if (surface instanceof SVGElement) yield* spotsOnStrokes(surface);
  if (element instanceof HTMLAreaElement || element instanceof SVGElement) yield* spotsIn(element, GRID);
}

function findPoint(surfaces: Element[], position?: Point): { point: Point } | { cover: Element | undefined } {
  let cover: Element | undefined;
  let fallback: Point | undefined;
  for (const point of spotsOf(surfaces, position)) {
    const hit = elementAtPoint(point.x, point.y);
    if (!lands(surfaces, hit)) cover ??= hit;
    else if (!isTakenByInnerControl(surfaces, hit)) return { point };
    else if (lands(surfaces.slice(0, 1), hit)) fallback ??= point;
  }
  return fallback ? { point: fallback } : { cover };
}

const isPanel = (element: Element) => /fixed|sticky/.test(styleOf(element).position) || /dialog/.test(roleOf(element));

/** The outermost floating part of a cover says more than the bit of it that was hit. */
function describeCover(hit: Element, target: Element): Aim {
  const panel = closest(hit, isPanel);
  return { outcome: 'covered', cover: summarise(panel && !contains(panel, target) ? panel : hit) };
}

/** Coarse, since a button may sink a little under the press. */
function placeOf(element: Element): string {
  const { x, y, width, height } = rectOf(element);
  return `${Math.round((x + width / 2) / 4)} ${Math.round((y + height / 2) / 4)}`;
}

let guard: { surfaces: Element[]; place: string; hovered: boolean; press: 'none' | 'hit' | 'swallowed' } | undefined;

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
  const { hovered = false, press = 'none', surfaces = [] } = guard ?? {};
  // A press on a frame is heard only inside it, and gives it the focus.
  const isInFrame = press === 'none' && surfaces.some((each) => roleOf(each) === 'iframe' && each === activeElement());
  const hasSlipped = surfaces[0] !== undefined && placeOf(surfaces[0]) !== guard?.place;
  if (release) releaseGuard();
  return { hovered, hasSlipped, press: isInFrame ? 'hit' : press };
};

/** The nearest thing around a hidden element that the pointer can rest on, as the head of a hover menu. */
function hiddenIn(element: Element): Aim {
  const isOnPage = (outer: Element) =>
    isVisible(outer) && overlaps(rectOf(outer), pageArea()) && outer.checkVisibility({ opacityProperty: true });
  const holder = ancestryOf(element)
    .slice(1)
    .find((outer) => isOnPage(outer) && rectOf(outer).height > 1);
  const isItem = holder && !matches(holder, 'html, body, main, form') && rectOf(holder).height < TALLEST_HOLDER_PX;
  return isItem ? { outcome: 'hidden', holder: idOf(holder) } : { outcome: 'hidden' };
}

const pageArea = () => ({ left: -scrollX, top: -scrollY, right: Infinity, bottom: Infinity });

/** The keyboard gets past the popup of the field before, and reaches an input that has no room for a press. */
function yieldsToKeys(field: Element, cover: Element | undefined): boolean {
  const panel = closest(cover, (outer) => isPanel(outer) && !contains(outer, field));
  if (!cover || contains(cover, field) || (!panel && (isPutAway(field) || isEditorInput(field)))) return true;
  const active = activeElement();
  return active !== undefined && active !== field && isField(active) && isPopupOf(active, cover);
}

/** An app's whole window may be placed as a popup is. */
const isPopup = (element: Element) => isFloating(element) && rectOf(element).height < 0.95 * innerHeight;

/** A widget may take a press at the viewport's very edge for one that has left it. */
function isSliver(element: Element): boolean {
  const rect = rectOf(element);
  const { top, bottom } = intersection(rect, viewportArea());
  return bottom - top < Math.min(rect.height / 2, SLIVER_PX) && !closest(element, isPopup);
}

export async function aim(id: ElementId, request: AimRequest): Promise<Aim> {
  const { attempt, purpose, position } = request;
  const element = peek(id);
  if (!element) return { outcome: 'gone' };
  const surfaces = surfacesOf(element);
  const isFolded = purpose === 'enter' ? !element.checkVisibility({ visibilityProperty: true }) : false;
  const shown =
    surfaces
      .filter(isVisible)
      .find((surface) => rectOf(surface).right > 0 && rectOf(surface).width > 1 && !isPutAway(surface)) ??
    surfaces.find(isVisible) ??
    (purpose === 'enter' && isEditorInput(element) ? element : undefined);
  if (!shown || isFolded) return hiddenIn(element);
  if (/press|enter/.test(purpose) && isInsideDisabled(element)) return { outcome: 'disabled' };

  let found = findPoint(surfaces, position);
  const middle = () => spotsIn(shown, SPOTS).next().value as Point | undefined;
  // A frame cannot tell whether it is itself in view, so after a miss it scrolls regardless.
  const isOutOfView = !('point' in found) || (attempt > 0 && window !== top) || isSliver(shown);
  const scrolled = purpose === 'drop' ? !middle() || isScrolledOut(shown) : isOutOfView;
  // A scroll of the page closes many popups, so one of their items first scrolls no further than it must.
  const isInPopup = !attempt && closest(shown, isPopup) !== undefined;
  if (scrolled)
    ((shown instanceof HTMLAreaElement && imageOf(shown)) || shown).scrollIntoView({
      block: isInPopup ? 'nearest' : ALIGNMENTS[(attempt >> (window === top ? 0 : 1)) % ALIGNMENTS.length],
      inline: isInPopup ? 'nearest' : 'center',
      behavior: 'instant',
    });
  if (!request.allowMoving && !(await isAtRest(shown))) return { outcome: 'moving' };
  found = findPoint(surfaces, position);
  const point = purpose === 'drop' ? middle() : 'point' in found ? found.point : undefined;
  const cover = 'cover' in found ? found.cover : undefined;
  if (!point && purpose === 'enter' && yieldsToKeys(element, cover))
    return { outcome: 'ready', point: middle() ?? { x: 0, y: 0 }, scrolled, isOutOfReach: true };
  if (!point && cover && !contains(cover, shown) && shown.checkVisibility({ opacityProperty: true }))
    return describeCover(cover, shown);
  if (!point)
    return cover && closest(cover, isPanel) && !contains(cover, shown)
      ? describeCover(cover, shown)
      : outOfReach(shown);
  if (purpose === 'drop') return { outcome: 'ready', point, scrolled };
  noteTarget(element);
  notePlace(id, element);
  if (request.guard) guard = { surfaces, place: placeOf(element), hovered: false, press: 'none' };
  return { outcome: 'ready', point, scrolled };
}

function outOfReach(element: Element): Aim {
  const hidden = hiddenIn(element);
  return 'holder' in hidden ? { ...hidden, isBeyondScrolling: true } : { outcome: 'offscreen' };
}

function isScrolledOut(element: Element): boolean {
  const pane = closest(
    parentOf(element),
    (outer) => outer !== document.body && /auto|scroll/.test(styleOf(outer).overflow),
  );
  return pane !== undefined && pane !== document.documentElement && !overlaps(rectOf(element), rectOf(pane));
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

// Controls that a person cannot press: something lies over them wherever the page is scrolled, or they are too small.
import { boxesOf, closest, contains, elementAtPoint, labelsOf, matches, rectOf } from '../../dom.ts';
import { CONTROL_ROLES, roleOf } from '../../roles.ts';
import type { Fault } from './fault.ts';
import { whileInView } from './reach.ts';
import { type Drawn, heightOf, isClear, lineageOf, type Scene, shownPartOf, widthOf } from './scene.ts';

/** A browser's own checkbox is 13 pixels wide. */
const SMALLEST_PX = 13;
const THINNEST_PX = 6;
const MOST_CONTROLS = 3000;
const POPUPS =
  'dialog[open], [popover], [aria-modal=true], [role=dialog], [role=alertdialog], [role=menu], [role=listbox], [role=tooltip]';
const SAMPLES = [0.5, 0.2, 0.8];

function isControl({ element, style, rect, clippers }: Drawn): boolean {
  if (!CONTROL_ROLES.has(roleOf(element)) || style.pointerEvents === 'none') return false;
  const cutting = clippers.filter((clipper) => !/auto|scroll/.test(clipper.style.overflow));
  const shown = shownPartOf(rect, cutting.length === clippers.length ? clippers : []);
  const isPutAway = widthOf(shown) <= 1 || heightOf(shown) <= 1;
  return (
    !isPutAway &&
    !matches(element, ':disabled, [aria-disabled=true]') &&
    !element.closest('[inert], [aria-hidden=true]')
  );
}

const addressOf = (element: Element | undefined) =>
  (closest(element, (outer) => outer instanceof HTMLAnchorElement) as HTMLAnchorElement | undefined)?.href;

/** A press there works the control. */
function reaches(hit: Element, control: Element): boolean {
  return (
    contains(control, hit) ||
    labelsOf(control).some((label) => contains(label, hit)) ||
    (Boolean(addressOf(control)) && addressOf(control) === addressOf(hit))
  );
}

/** What is in the way at every point that was tried. An ancestor is hit where the control is scrolled or cut away. */
function coverNow(control: Element): Element | 'none' | 'unseen' {
  let cover: Element | undefined;
  for (const box of boxesOf(control).slice(0, 2)) {
    for (const [x, y] of SAMPLES.flatMap((down) => SAMPLES.map((across) => [across, down] as const))) {
      const hit = elementAtPoint(box.left + x * box.width, box.top + y * box.height);
      if (hit && reaches(hit, control)) return 'none';
      if (hit && !contains(hit, control)) cover ??= hit;
    }
  }
  return cover ?? 'unseen';
}

/** A dialog, a menu and the backdrop of either are meant to be in the way. */
function isMeantToCover(scene: Scene, cover: Element, control: Element): boolean {
  const around = [...lineageOf(scene.of.get(closest(cover, (outer) => scene.of.has(outer)) ?? cover))].filter(
    ({ element }) => !contains(element, control),
  );
  if (closest(cover, (outer) => matches(outer, POPUPS) && !contains(outer, control))) return true;
  const { clientWidth, clientHeight } = document.documentElement;
  const fillsWindow = ({ rect }: Drawn) =>
    rect.width >= 0.9 * clientWidth && rect.height >= 0.9 * Math.min(clientHeight, innerHeight);
  // A menu that has no role still floats, casts a shadow and lists several things. A bar spans the window.
  const isPanel = ({ element, style, rect }: Drawn) =>
    /absolute|fixed/.test(style.position) &&
    style.boxShadow !== 'none' &&
    rect.width < 0.9 * clientWidth &&
    scene.texts.filter(({ owner }) => contains(element, owner.element)).length > 1;
  if (around.some(isPanel)) return true;
  const backdrop = around.find((each) => each.style.position !== 'static' && fillsWindow(each));
  if (!backdrop) return false;
  const isBare =
    isClear(backdrop.style.backgroundColor) &&
    !scene.texts.some(({ owner }) => contains(backdrop.element, owner.element));
  return !isBare || scene.elements.some(({ element, rect }) => rect.height > 0 && matches(element, POPUPS));
}

/** A control may have a larger area to press than its box, as generated content gives it. */
function isTiny({ element, style, rect }: Drawn): boolean {
  const isSmall =
    Math.max(rect.width, rect.height) < SMALLEST_PX - 0.5 || Math.min(rect.width, rect.height) < THINNEST_PX;
  if (!isSmall || labelsOf(element).length) return false;
  // A link in a sentence is as large as its words, and a slider's track is meant to be thin.
  if ((style.display === 'inline' && element.textContent?.trim()) || roleOf(element) === 'slider') return false;
  // A field that grows as it is typed in starts out narrow.
  if (/box$/.test(roleOf(element)) && roleOf(element) !== 'checkbox' && rect.height >= SMALLEST_PX) return false;
  const { left, top, width, height } = rectOf(element);
  const reach = SMALLEST_PX / 2 + 1;
  const sides = [-reach, reach].map((by) => (width < height ? [by, 0] : [0, by]) as [number, number]);
  return !sides.some(([x, y]) => contains(element, elementAtPoint(left + width / 2 + x, top + height / 2 + y)));
}

export function findUnusable(scene: Scene): { faults: Fault[]; unchecked: number } {
  const controls = scene.elements.filter(isControl);
  const faults: Fault[] = [];
  for (const drawn of controls.slice(0, MOST_CONTROLS)) {
    const { element, rect } = drawn;
    const middle = { x: rect.width / 2, y: rect.height / 2 };
    const look = () => ({ cover: coverNow(element), isTiny: isTiny(drawn) });
    const looks = [whileInView(drawn, middle, 0.5, look)];
    for (const place of [0.15, 0.85])
      if (looks.every(({ cover }) => cover !== 'none')) looks.push(whileInView(drawn, middle, place, look));
    const free = looks.find(({ cover }) => cover === 'none');
    const cover = looks[0]?.cover;
    if (free?.isTiny) faults.push({ kind: 'tiny', element, sizes: [rect.width, rect.height] });
    if (!free && cover instanceof Element && !isMeantToCover(scene, cover, element))
      faults.push({ kind: 'covered', element, other: cover });
  }
  return { faults, unchecked: Math.max(0, controls.length - MOST_CONTROLS) };
}

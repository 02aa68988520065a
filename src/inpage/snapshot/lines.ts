import { aria } from '../aria.ts';
import { attr, boxOf, matches, rectOf, squash, styleOf } from '../dom.ts';
import { isRestless } from '../motion.ts';
import { nameOf } from '../names.ts';
import type { Line } from '../protocol.ts';
import { idOf, present } from '../registry.ts';
import { RowLabels } from '../row-labels.ts';
import { currentValue, isSecret, statesOf } from '../states.ts';
import { switchStateWithin } from '../switches.ts';
import { Choices } from './chosen.ts';
import { virtualExtent } from './extent.ts';
import { iconHint } from './icons.ts';
import { isOutOfSight, overlaps, type Scope, type Visit, viewportArea } from './scope.ts';

const TEXT_ROLES = /^(textbox|searchbox|combobox|spinbutton)$/;

const isChecked = (state: string) => state.startsWith('checked=');

/** Not one that only says the name again, as "Enter your name" does. */
function placeholderHint(element: Element, name: string): Line['hint'] {
  const text = squash(attr(element, 'placeholder') ?? aria(element, 'aria-placeholder') ?? '');
  const fold = (words: string) =>
    words
      .toLowerCase()
      .replace(/[^\p{L}\p{N}]+/gu, ' ')
      .trim();
  const isEcho = fold(name).includes(fold(text)) || (fold(text).endsWith(fold(name)) && !/[\d@]/.test(text));
  return isEcho ? undefined : { kind: 'placeholder', text };
}

/** A field that is there for robots to fill. The transparent input of an editor or a picker lies where it is used. */
function isTrap({ element, style, outer, inner }: Visit): boolean {
  const { right, bottom, width, height } = rectOf(element);
  const isOffPage = !outer.scroller && (right + scrollX <= 0 || bottom + scrollY <= 0) && style.direction === 'ltr';
  if (outer.unseen || (inner.unseen && right < 0) || (isOffPage && width > 0)) return true;
  const isSkipped = attr(element, 'tabindex') === '-1' || element.closest('[aria-hidden=true]') !== null;
  return (
    isSkipped && (inner.unseen || width <= 2 || height <= 2 || !element.checkVisibility({ opacityProperty: true }))
  );
}

/** Makes the line of one element. */
export class LineMaker {
  readonly #records = new RowLabels();
  readonly #choices = new Choices();
  readonly #viewport = viewportArea();
  readonly #wantsBoxes: boolean;

  constructor(wantsBoxes: boolean) {
    this.#wantsBoxes = wantsBoxes;
  }

  /** `shownAs` is the element that is drawn in its place. */
  line(element: Element, role: string, kind: Line['kind'], name: string, scope: Scope, shownAs = element): Line {
    const isTarget = kind === 'control' || kind === 'heading';
    const { id, row } = isTarget ? present(element, role, name, this.#records) : { id: idOf(element), row: undefined };
    const line: Line = { depth: scope.depth, kind, role, id, row, name: name || undefined };
    if (!scope.concealed && this.#isInView(shownAs, scope)) line.inView = true;
    if (scope.covered) line.covered = true;
    if (isRestless(element)) line.restless = true;
    if (this.#wantsBoxes && kind !== 'region' && kind !== 'text') line.box = boxOf(rectOf(shownAs));
    return line;
  }

  #isInView(element: Element, { clip }: Scope): boolean {
    const floats = () => /fixed|absolute/.test(styleOf(element).position);
    if (isOutOfSight(clip) && !floats()) return false;
    const rect = rectOf(element);
    return overlaps(rect, clip) || (overlaps(rect, this.#viewport) && floats());
  }

  control(element: Element, role: string, name: string, scope: Scope, shownAs = element): Line {
    const line = this.line(element, role, 'control', name, scope, shownAs);
    const states = statesOf(element, role);
    if (scope.concealed) states.push('hidden');
    const value = role === 'link' ? '' : currentValue(element, role);
    if (value && isSecret(element)) states.push('filled');
    else if (value) line.value = value;
    if (states.length) line.states = states;
    if (role === 'link')
      line.url = element instanceof HTMLAnchorElement ? element.href : (attr(element, 'href') ?? undefined);
    line.testId = attr(element, 'data-testid') ?? undefined;
    if (!name && !states.some(isChecked)) line.hint = iconHint(element, role);
    if (name && !value && TEXT_ROLES.test(role)) line.hint = placeholderHint(element, name);
    if (role === 'listbox') line.extent = virtualExtent(element, role);
    return line;
  }

  /** Adds the states that only the control's looks tell. */
  addLooks(line: Line, visit: Visit): void {
    const { element } = visit;
    const states = line.states ?? [];
    if (line.role === 'textbox' || line.role === 'spinbutton') {
      if (!states.includes('hidden') && isTrap(visit)) states.push('hidden');
    } else if (/^(generic|button|link|listitem|tab|option|menuitem|treeitem|row|(grid)?cell)$/.test(line.role)) {
      if (states.some((state) => /^(checked=|selected|pressed|current|expanded)/.test(state))) return;
      const isOn = line.role === 'generic' ? switchStateWithin(element) : null;
      const state = isOn === null ? this.#choices.stateOf(element) : `checked=${isOn}`;
      // Where ARIA says that it is not chosen, a class may only mark the cursor's place.
      if (state && !aria(element, 'aria-selected') && !aria(element, 'aria-pressed')) states.unshift(state);
    }
    if (states.length) line.states = states;
  }

  option(option: HTMLOptionElement, select: Line): Line {
    const states = matches(option, ':disabled') && !select.states?.includes('disabled') ? ['disabled'] : undefined;
    return {
      depth: select.depth + 1,
      kind: 'control',
      role: 'option',
      id: idOf(option),
      name: nameOf(option, 'option'),
      states,
      covered: select.covered,
    };
  }
}

import { attr, boxOf, matches, rectOf, styleOf } from '../dom.ts';
import { RecordReader } from '../identity.ts';
import { isRestless } from '../motion.ts';
import { nameOf } from '../names.ts';
import type { Line } from '../protocol.ts';
import { idOf, present } from '../registry.ts';
import { currentValue, isSecret, statesOf } from '../states.ts';
import { virtualExtent } from './extent.ts';
import { iconHint } from './icons.ts';
import { isOutOfSight, overlaps, type Scope, viewportArea } from './scope.ts';

/** Makes the line of one element. */
export class LineMaker {
  readonly #records = new RecordReader();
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
    if (!name) line.hint = iconHint(element, role);
    if (role === 'listbox') line.extent = virtualExtent(element, role);
    return line;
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

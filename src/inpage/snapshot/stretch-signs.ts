// What shows that a stretch has changed with no mutation in it, as through a style sheet or a class further up.
import { matches, rectOf } from '../dom.ts';
import { isInsideDisabled } from '../states.ts';
import type { Scope, Visit } from './scope.ts';

/** Far down a page, positions are rounded. */
const SLACK_PX = 1;
const FLOATING = /^(absolute|fixed|sticky)$/;
const AS_SEEN = { visibilityProperty: true, opacityProperty: true };

export type Field = HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement;

/** With a viewport to spare, as for the walk's own measuring. */
const isFar = (top: number, bottom: number) => top > 2 * innerHeight || bottom < -innerHeight;

/** All that a large element hands down to the lines of its children. */
export function settingOf({ element, style }: Visit, scope: Scope): string {
  const { depth, pointer, concealed, placed, unseen, struck, isFlex, urgent, restless } = scope;
  const inherited = [style.visibility, style.textTransform, style.whiteSpace, style.pointerEvents, style.listStyleType];
  const isEditable = element instanceof HTMLElement && element.isContentEditable;
  const flags = [pointer, concealed, placed.concealed, unseen, struck, isFlex, urgent, restless, isEditable];
  return [depth, ...inherited, ...flags, isInsideDisabled(element)].join();
}

function lookOf(element: Element): 'none' | 'unseen' | 'far' | 'near' {
  if (!element.checkVisibility()) return 'none';
  if (!element.checkVisibility(AS_SEEN)) return 'unseen';
  const { top, bottom } = rectOf(element);
  return isFar(top, bottom) ? 'far' : 'near';
}

/** A script can set it and leave no mutation or event. */
export function silentValueOf(field: Field): unknown {
  if (field instanceof HTMLSelectElement) return [...field.selectedOptions].map(({ index }) => index).join();
  const isBox = field instanceof HTMLInputElement && (field.type === 'checkbox' || field.type === 'radio');
  return isBox ? Number(field.checked) + 2 * Number(field.indeterminate) : field.value;
}

export class Signs {
  /** Something in the stretch can change and leave no sign. */
  areBlind = false;
  /** What is hidden or floats, and so can come into the viewport from anywhere in the document. */
  readonly #loose: Element[] = [];
  readonly #fields: Field[] = [];
  #looks: string[] = [];
  #states: unknown[] = [];
  #box: { highest: Element; lowest: Element; span: number; width: number; overflow: number } | undefined;

  /** Is shown each element that the walk meets in the stretch. */
  see(element: Element, style: CSSStyleDeclaration, display: string, tag: string): void {
    if (tag === 'input' || tag === 'textarea' || tag === 'select') this.#fields.push(element as Field);
    else if (tag.includes('-') && !matches(element, ':defined')) this.areBlind = true;
    const isHidden = display === 'none' ? tag !== 'script' && tag !== 'style' : style.visibility !== 'visible';
    if (isHidden || (display !== 'inline' && FLOATING.test(style.position))) this.#loose.push(element);
  }

  /** Takes the signs as they are now. False if the stretch is not one to pass over. */
  measure(nodes: Node[]): boolean {
    if (this.areBlind) return false;
    const boxes = nodes.flatMap((node) => {
      const rect = node instanceof Element && rectOf(node);
      return rect && rect.width + rect.height > 0 ? { element: node, rect, end: rect.top + node.scrollHeight } : [];
    });
    const [first] = boxes;
    if (!first) return false;
    const highest = boxes.reduce((best, box) => (box.rect.top < best.rect.top ? box : best));
    const lowest = boxes.reduce((best, box) => (box.rect.bottom >= best.rect.bottom ? box : best));
    const { top, width } = highest.rect;
    const { bottom } = lowest.rect;
    const overflow = boxes.reduce((most, { end }) => Math.max(most, end - bottom), 0);
    this.#box = { highest: highest.element, lowest: lowest.element, span: bottom - top, width, overflow };
    this.#looks = this.#loose.map(lookOf);
    this.#states = this.#fields.map(silentValueOf);
    return isFar(top, bottom + overflow) && !this.#looks.includes('near');
  }

  /** Also false once the stretch is near the viewport. */
  areUnchanged(): boolean {
    if (!this.#box) return false;
    const { highest, lowest, span, width, overflow } = this.#box;
    const [high, low] = [rectOf(highest), rectOf(lowest)];
    return (
      isFar(high.top, low.bottom + overflow) &&
      Math.abs(low.bottom - high.top - span) <= SLACK_PX &&
      Math.abs(high.width - width) <= SLACK_PX &&
      this.#loose.every((element, at) => lookOf(element) === this.#looks[at]) &&
      this.#fields.every((field, at) => silentValueOf(field) === this.#states[at])
    );
  }
}

// The buttons that could send a field's form, by the form's structure alone.
import { closest, descendantsOf, isVisible, matches, rectOf } from '../dom.ts';
import type { ElementId, ElementSummary } from '../protocol.ts';
import { elementOf, summarise } from '../registry.ts';
import { roleOf } from '../roles.ts';

const SUBMIT = 'button:not([type=button], [type=reset]), input[type=submit], input[type=image]';
const FURTHEST_PX = 300;

/** Each test narrows the buttons down, unless it would leave none. */
const narrowed = (buttons: Element[], tests: ((button: Element) => boolean)[]) =>
  tests.reduce((left, test) => (left.some(test) ? left.filter(test) : left), buttons);

export function submittersOf(id: ElementId): { buttons: ElementSummary[]; areSubmitButtons: boolean } {
  const field = elementOf(id) as HTMLInputElement;
  const own = rectOf(field);
  const isAfter = (button: Element) => rectOf(button).top >= own.bottom - 2 || rectOf(button).left >= own.right - 2;
  const submitting = descendantsOf(field.getRootNode() as Document).filter(
    (element) =>
      matches(element, SUBMIT) &&
      field.form &&
      (element as HTMLButtonElement).form === field.form &&
      isVisible(element),
  );
  // A button that sends the form elsewhere, or unchecked, is another way in.
  const isPlain = (button: Element) => !matches(button, '[formaction], [formnovalidate]');
  const isNearby = (element: Element) =>
    roleOf(element) === 'button' &&
    isVisible(element) &&
    isAfter(element) &&
    rectOf(element).top < own.bottom + FURTHEST_PX &&
    /\p{L}/u.test((element as HTMLInputElement).value || (element.textContent ?? ''));
  const around = closest(field, (outer) => matches(outer, 'form, body') || descendantsOf(outer).some(isNearby));
  const buttons = submitting.length
    ? narrowed(submitting, [isPlain, isAfter])
    : descendantsOf(around ?? field).filter(isNearby);
  return { buttons: buttons.map((button) => summarise(button)), areSubmitButtons: submitting.length > 0 };
}

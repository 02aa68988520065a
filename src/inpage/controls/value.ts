// What `get value` prints for a control that can be read without touching it.
import { aria } from '../aria.ts';
import { descendantsOf, matches, squash } from '../dom.ts';
import type { ElementId } from '../protocol.ts';
import { elementOf } from '../registry.ts';
import { isEditingHost, roleOf } from '../roles.ts';
import { checkedState } from '../states.ts';
import { visibleText } from '../text.ts';
import { face, isOption } from './dropdown.ts';
import { readField } from './fields.ts';
import { choiceOf } from './list.ts';
import { controls } from './recognise.ts';
import { controlFor } from './widget.ts';

const NATIVE = 'input, textarea, select, option, button:not([role], [aria-haspopup]), output, progress, meter';

function dropdownValue(id: ElementId): string {
  const { texts, input, native } = face(id);
  if (native) return (elementOf(native.id) as HTMLSelectElement).value;
  const element = elementOf(id);
  if (roleOf(element) !== 'listbox') return input?.value || texts.join(', ');
  const choices = descendantsOf(element).filter(isOption).map(choiceOf);
  return choices.flatMap(({ label, selected }) => (selected ? label : [])).join(', ');
}

export function value(id: ElementId): string | null {
  const element = elementOf(id);
  const found = controls(id);
  const own = found.at(-1);
  if (own?.kind === 'choice' || found[0]?.kind === 'tags' || (own?.kind === 'text' && own.list === 'filter'))
    return dropdownValue(id);
  if (own?.kind === 'editor' || own?.kind === 'text') return readField(own.id);
  if (own?.kind === 'code') return own.boxes.map(readField).join('');
  if (own?.kind === 'radios') return own.choices.find(({ selected }) => selected)?.label ?? '';
  if (own?.kind === 'segments' && !matches(element, NATIVE))
    return visibleText(element).replace(/\s*\n\s*|\p{Cf}/gu, '');
  const part = own && 'id' in own ? elementOf(own.id) : element;
  const native = matches(part, NATIVE) ? part : !own && controlFor(element, (each) => matches(each, NATIVE));
  if (native) return String((native as HTMLInputElement).value);
  if (own?.kind === 'toggle') return String(checkedState(part, roleOf(part)));
  const isText = own?.kind === 'cell' || /box$/.test(roleOf(part)) || isEditingHost(part);
  return aria(part, 'aria-valuenow') ?? (isText ? squash(visibleText(part)) : null);
}

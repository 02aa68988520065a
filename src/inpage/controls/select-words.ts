import { activeElement, closest, isVisible, parentOf } from '../dom.ts';
import type { ElementId } from '../protocol.ts';
import { elementOf } from '../registry.ts';
import { isEditingHost } from '../roles.ts';
import { isSecret } from '../states.ts';
import { isField, isNative } from './fields.ts';
import { controlFor } from './widget.ts';

/** Where the words occur, with any white space or invisible marks between their letters. */
function placesOf(words: string, text: string): [number, number][] {
  const letters = [...words.replace(/\s+/g, '')].map((letter) => letter.replace(/[\\^$.*+?()[\]{}|]/, '\\$&'));
  const pattern = new RegExp(letters.join('[\\s\\p{Cf}]*'), 'gu');
  return [...text.matchAll(pattern)].map(({ 0: found, index }) => [index, index + found.length]);
}

/** A way to select each place where the words occur. */
function selectorsOf(id: ElementId, words: string): (() => void)[] {
  const element = elementOf(id);
  const field = controlFor(element, isField);
  if (field && isNative(field))
    return placesOf(words, field.value).map((place) => () => {
      field.focus();
      field.setSelectionRange(...place);
    });
  const root = field ?? element;
  const nodes: Text[] = [];
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) if (isVisible(parentOf(walker.currentNode) ?? root)) nodes.push(walker.currentNode as Text);
  const locate = (offset: number, isEnd: boolean): [Node, number] => {
    let left = offset;
    for (const node of nodes) {
      if (left < node.length + Number(isEnd)) return [node, left];
      left -= node.length;
    }
    return [root, 0];
  };
  return placesOf(words, nodes.map(({ data }) => data).join('')).map(([start, end]) => () => {
    (closest(root, isEditingHost) as HTMLElement | undefined)?.focus();
    getSelection()?.setBaseAndExtent(...locate(start, false), ...locate(end, true));
  });
}

/** A secret's words are not counted, which would give them away. */
export const countWords = (id: ElementId, words: string) =>
  isSecret(controlFor(elementOf(id), isField) ?? elementOf(id)) ? 0 : selectorsOf(id, words).length;

export const selectWords = (id: ElementId, words: string, nth: number) => selectorsOf(id, words)[nth]?.();

export function selectedText(): string {
  const active = activeElement();
  return active && isNative(active)
    ? active.value.slice(active.selectionStart ?? 0, active.selectionEnd ?? 0)
    : String(getSelection());
}

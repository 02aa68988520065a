// A phone's keyboard names no keys, and only edits a text. This finds the keys that make the same edit.

const keyPress = (key: string, text: string) =>
  ['keyDown', 'keyUp'].map((eventType) => ({ type: 'input_keyboard', eventType, key, text }));

const graphemesOf = (text: string) => [...new Intl.Segmenter().segment(text)].map(({ segment }) => segment);

/** The keys that turn one text into another, with the caret at the end. */
export function editMessages(before: string, after: string): object[] {
  const [old, fresh] = [graphemesOf(before), graphemesOf(after)];
  let kept = 0;
  while (kept < old.length && old[kept] === fresh[kept]) kept++;
  const added = fresh.slice(kept).join('');
  // Many fields listen for keys, such as the boxes of a code, so what has a key is sent as one.
  const typing = /^[ -~]*$/.test(added)
    ? [...added].flatMap((key) => keyPress(key, key))
    : [{ type: 'input_keyboard', eventType: 'char', text: added }];
  return [...old.slice(kept).flatMap(() => keyPress('Backspace', '')), ...typing];
}

// Keys go through an unseen text field, which is what brings pasting, input methods and a phone's keyboard.
import type { RefObject } from 'preact';
import { useRef } from 'preact/hooks';
import { editMessages } from './edits.ts';
import { IS_TOUCH, keyMessage } from './input.ts';

/** A phone's Backspace shows only as a change to the text, so there is always some to delete. */
const PADDING = '\u200b\u200b';

/** The text that the page has been sent the keys for. */
const sentTexts = new WeakMap<HTMLInputElement, string>();

/** For when the page's caret may have moved, after which the keyboard must not correct what came before. */
export function startAfresh(field: HTMLInputElement | null): void {
  if (!field) return;
  field.value = PADDING;
  field.setSelectionRange(PADDING.length, PADDING.length);
  sentTexts.set(field, PADDING);
}

interface Props {
  field: RefObject<HTMLInputElement | null>;
  send(message: object): void;
  onPaste(text: string): void;
  onLeave(): void;
}

export function Keyboard({ field, send, onPaste, onLeave }: Props) {
  const held = useRef(new Map<string, object>());
  const key = (event: KeyboardEvent) => {
    if (event.key === 'Escape' && event.shiftKey) return onLeave();
    const message = keyMessage(event);
    if (!message) return;
    event.preventDefault();
    if (event.type === 'keydown') held.current.set(event.code, message);
    else if (!held.current.delete(event.code)) return;
    if (event.type === 'keydown' && event.key !== 'Shift') startAfresh(field.current);
    send(message);
  };
  const releaseKeys = () => {
    for (const message of held.current.values()) send({ ...message, eventType: 'keyUp', modifiers: 0 });
    held.current.clear();
  };
  const edit = (event: Event) => {
    const own = field.current;
    const isComposing = event instanceof InputEvent && event.isComposing;
    // A phone composes every word, and shows it nowhere but in the page.
    if (!own || (isComposing && !IS_TOUCH)) return;
    const sent = sentTexts.get(own) ?? PADDING;
    const [before = '', after = ''] = [sent, own.value].map((text) => text.replaceAll('\u200b', ''));
    const isPaddingDeleted = !before && !after && own.value.length < sent.length;
    for (const message of editMessages(isPaddingDeleted ? ' ' : before, after)) send(message);
    sentTexts.set(own, own.value);
    if (!isComposing && !(IS_TOUCH && after)) startAfresh(own);
  };
  return (
    <input
      ref={field}
      class="unseen"
      aria-label="Type into the page. Shift and Escape leaves it."
      autocapitalize="off"
      autocomplete="off"
      autocorrect="off"
      spellcheck={false}
      onFocus={({ currentTarget }) => startAfresh(currentTarget)}
      onKeyDown={key}
      onKeyUp={key}
      onBlur={releaseKeys}
      onInput={edit}
      onCompositionEnd={edit}
      onPaste={(event) => {
        event.preventDefault();
        onPaste(event.clipboardData?.getData('text/plain') ?? '');
      }}
    />
  );
}

import { activeElement, descendantsOf } from '../dom.ts';
import type { Agent, NodeAgent } from '../protocol.ts';
import type { FocusedField, NativeList, PersonTool } from './protocol.ts';

const NOT_TYPED_IN = /^(button|checkbox|color|file|image|radio|range|reset|submit)$/;
const INPUT_MODES: Record<string, string> = { email: 'email', number: 'decimal', tel: 'tel', url: 'url' };
const CARD_DETAILS = /\bcc-(number|csc)\b/;
/** A press that has had no release by then belongs to a viewer who has gone. */
const CATCHING_MS = 2000;
const MOST_OPTIONS = 5000;

const isField = (element: unknown) => element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement;

const hasNativeList = (target: unknown): target is HTMLSelectElement =>
  target instanceof HTMLSelectElement &&
  !target.multiple &&
  !target.disabled &&
  target.size <= 1 &&
  getComputedStyle(target).appearance !== 'base-select';

function selectedText(): string {
  const active = activeElement();
  if (!isField(active)) return String(getSelection());
  return active.type === 'password'
    ? ''
    : active.value.slice(active.selectionStart ?? 0, active.selectionEnd ?? undefined);
}

function selectorOf(element: Element): string {
  const { id, localName, parentElement: parent } = element;
  const byId = id && `#${CSS.escape(id)}`;
  if (byId && document.querySelectorAll(byId).length === 1) return byId;
  const like = [...(parent?.children ?? [])].filter((child) => child.localName === localName);
  const own = CSS.escape(localName) + (like.length > 1 ? `:nth-of-type(${like.indexOf(element) + 1})` : '');
  return parent && element !== document.body ? `${selectorOf(parent)} > ${own}` : own;
}

export function create(agent: Agent & NodeAgent<Node>): PersonTool {
  const idOf = (element: Element) => agent.identify(element).id;
  let catchesUntil = 0;
  let opened: HTMLSelectElement | undefined;
  let copied: string | undefined;

  function catchList(event: Event): void {
    const target = event.composedPath()[0];
    if (performance.now() > catchesUntil || !event.isTrusted || !hasNativeList(target)) return;
    event.preventDefault();
    target.focus();
    opened = target;
  }
  addEventListener('mousedown', (event) => event.button === 0 && catchList(event), true);
  addEventListener(
    'keydown',
    (event) => (/^( |Enter|F4)$/.test(event.key) || (event.altKey && /^Arrow/.test(event.key))) && catchList(event),
    true,
  );
  for (const type of ['copy', 'cut'] as const) {
    addEventListener(type, () => (copied = selectedText()), true);
    // The page may have put something else in the selection's place.
    addEventListener(type, (event) => {
      if (event.defaultPrevented) copied = event.clipboardData?.getData('text/plain');
    });
  }

  function describeField(active: Element): FocusedField | undefined {
    if (!isField(active))
      return active instanceof HTMLElement && active.isContentEditable
        ? { id: idOf(active), inputMode: 'text' }
        : undefined;
    if (NOT_TYPED_IN.test(active.type) || active.readOnly) return undefined;
    const id = idOf(active);
    if (CARD_DETAILS.test(active.autocomplete)) agent.keepSecret(id);
    const { value, selectionStart, selectionEnd } = active;
    const secret = { value, start: selectionStart ?? value.length, end: selectionEnd ?? value.length };
    const inputMode = active.inputMode || INPUT_MODES[active.type] || 'text';
    return { id, inputMode, secret: agent.holdsSecret(id) ? secret : undefined };
  }

  const describeList = (select: HTMLSelectElement): NativeList => ({
    id: idOf(select),
    label: agent.identify(select).name,
    options: [...select.options].slice(0, MOST_OPTIONS).map((option) => ({
      text: option.label,
      group: option.parentElement instanceof HTMLOptGroupElement ? option.parentElement.label : '',
      isDisabled: option.matches(':disabled, [hidden]'),
      isSelected: option.selected,
    })),
  });

  return {
    prepare(catchesLists) {
      for (const each of descendantsOf(document))
        if (each instanceof HTMLInputElement && each.type === 'password') agent.keepSecret(idOf(each));
      catchesUntil = catchesLists ? performance.now() + CATCHING_MS : 0;
      // What an agent copied earlier is not the person's.
      agent.askHook('copied');
      copied = undefined;
    },
    focus() {
      const active = activeElement();
      if (!active) return {};
      return /^i?frame$/.test(active.localName) ? { frame: idOf(active) } : { field: describeField(active) };
    },
    take() {
      const taken = { copied: agent.askHook('copied') || copied || undefined, list: opened && describeList(opened) };
      [opened, copied, catchesUntil] = [undefined, undefined, 0];
      return taken;
    },
    paste: (text) => agent.offerPaste(idOf(activeElement() ?? document.body), text) === 'handled',
    choose(list, index) {
      const option = (agent.node(list) as HTMLSelectElement).options[index];
      if (option && !option.selected && !option.matches(':disabled')) agent.selectNative(list, [idOf(option)]);
    },
    selectorOf(id) {
      const element = agent.node(id) as Element;
      return element.getRootNode() === document ? selectorOf(element) : null;
    },
  };
}

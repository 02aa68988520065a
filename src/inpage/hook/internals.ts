// A custom element can give itself a role, a name and states through its ElementInternals. Only the code that attached
// them can read them, so the hook keeps them and answers for the element (aria.ts).
import { afterCall, bare, getterOf, listen, send, textOf } from '../builtins.ts';

const PROPERTIES = [
  'role',
  'ariaLabel',
  'ariaChecked',
  'ariaPressed',
  'ariaSelected',
  'ariaExpanded',
  'ariaCurrent',
  'ariaDisabled',
  'ariaReadOnly',
  'ariaRequired',
  'ariaInvalid',
  'ariaLevel',
  'ariaSort',
  'ariaValueNow',
  'ariaValueText',
  'ariaPlaceholder',
] as const;

let attached = 0;

export const internalsAttached = () => attached;

export function followInternals(channel: string): void {
  const getters = bare(PROPERTIES.map((name) => getterOf(ElementInternals.prototype, name)));
  afterCall(HTMLElement.prototype, 'attachInternals', (_args, element, internals) => {
    attached++;
    listen(
      element,
      `${channel}:internals`,
      () => {
        let answer = '';
        for (let index = 0; index < PROPERTIES.length; index++) {
          const value = getters[index]?.(internals);
          if (value) answer += `${PROPERTIES[index]}=${textOf(value)}\0`;
        }
        send(window, `${channel}:answer`, answer);
      },
      { capture: false },
    );
  });
}

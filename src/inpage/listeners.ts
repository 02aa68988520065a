// For an engine whose protocol tells of neither listeners nor requests for new tabs. `install` runs in the page's own
// world before its scripts, under the rules in builtins.ts, and `collect` in the agent's.
import {
  afterCall,
  apply,
  bare,
  getterOf,
  listen,
  printAsNative,
  type SafeMap,
  safeMap,
  safeWeakMap,
  send,
} from './builtins.ts';

const PRESS_EVENTS = ['click', 'dblclick', 'mousedown', 'mouseup', 'pointerdown', 'pointerup'] as const;

type PressEvent = (typeof PRESS_EVENTS)[number];

/** Gives a function that tells whether an element has an added listener for an event. */
function followAddedListeners(): (element: Element, type: PressEvent) => boolean {
  const byType: Record<string, WeakMap<object, SafeMap<unknown, true>>> = bare({});
  for (const type of PRESS_EVENTS) byType[type] = safeWeakMap();
  const targetsOf = (type: unknown) => (typeof type === 'string' ? byType[type] : undefined);

  afterCall(EventTarget.prototype, 'addEventListener', (args, self) => {
    const targets = targetsOf(args[0]);
    if (!targets || !self || !args[1]) return;
    const listeners = targets.get(self) ?? safeMap();
    listeners.set(args[1], true);
    targets.set(self, listeners);
  });
  afterCall(EventTarget.prototype, 'removeEventListener', (args, self) => {
    if (self) targetsOf(args[0])?.get(self)?.delete(args[1]);
  });
  return (element, type) => !!targetsOf(type)?.get(element)?.size;
}

/** Gives a function that tells whether an element has a handler such as `onclick`. */
function handlerFinder(): (element: Element, type: PressEvent) => boolean {
  const { hasAttribute } = Element.prototype;
  const namespaceOf = getterOf(Element.prototype, 'namespaceURI');
  const getters: Record<string, (element: Element) => unknown> = bare({});
  for (const type of PRESS_EVENTS) {
    const name = `on${type}` as const;
    getters[`http://www.w3.org/1999/xhtml ${type}`] = getterOf(HTMLElement.prototype, name);
    getters[`http://www.w3.org/2000/svg ${type}`] = getterOf(SVGElement.prototype, name);
    getters[`http://www.w3.org/1998/Math/MathML ${type}`] = getterOf(window.MathMLElement?.prototype, name);
  }
  // Reading a handler that is still an attribute would compile it, which may raise an error in the page.
  return (element, type) =>
    apply(hasAttribute, element, [`on${type}`]) || !!getters[`${namespaceOf(element)} ${type}`]?.(element);
}

/** Answers `collect`, with an event at each element that listens for a press and has not been announced before. */
function announcePressables(channel: string): void {
  const hasListener = followAddedListeners();
  const hasHandler = handlerFinder();
  const shadowRootOf = getterOf(Element.prototype, 'shadowRoot');
  const lengthOf = getterOf(NodeList.prototype, 'length');
  const findInDocument = Document.prototype.querySelectorAll;
  const findInShadowRoot = DocumentFragment.prototype.querySelectorAll;
  const announced = safeWeakMap<true>();

  function isPressable(element: Element): boolean {
    let heard = 0;
    for (let index = 0; index < PRESS_EVENTS.length; index++) {
      const type = PRESS_EVENTS[index] as PressEvent;
      if (hasListener(element, type) || hasHandler(element, type)) heard++;
    }
    // What listens for every kind of press is a framework's root, not a control.
    return heard > 0 && heard < PRESS_EVENTS.length;
  }

  function announce(root: Document | ShadowRoot): void {
    const elements: NodeListOf<Element> = apply(root === document ? findInDocument : findInShadowRoot, root, ['*']);
    for (let index = 0, length = lengthOf(elements) ?? 0; index < length; index++) {
      const element = elements[index] as Element;
      const shadowRoot = shadowRootOf(element);
      if (shadowRoot) announce(shadowRoot);
      if (announced.has(element) || !isPressable(element)) continue;
      announced.set(element, true);
      send(element, `${channel}:found`);
    }
  }
  listen(window, channel, () => announce(document));
}

function followNewTabs(onAsked: () => void): void {
  afterCall(window, 'open', (args) => {
    if (args[1] !== '_self' && args[1] !== '_top' && args[1] !== '_parent') onAsked();
  });

  const { composedPath } = Event.prototype;
  const isPrevented = getterOf(Event.prototype, 'defaultPrevented');
  const buttonOf = getterOf(MouseEvent.prototype, 'button');
  const hasControl = getterOf(MouseEvent.prototype, 'ctrlKey');
  const hasMeta = getterOf(MouseEvent.prototype, 'metaKey');
  const hrefOf = getterOf(HTMLAnchorElement.prototype, 'href');
  const targetOf = getterOf(HTMLAnchorElement.prototype, 'target');

  function onClick(event: Event): void {
    const path: EventTarget[] = bare(apply(composedPath, event, []));
    let index = 0;
    while (index < path.length && hrefOf(path[index]) === undefined) index++;
    const link = path[index];
    const isAskedFor = buttonOf(event) === 1 || hasControl(event) || hasMeta(event) || targetOf(link) === '_blank';
    if (hrefOf(link) && isAskedFor && !isPrevented(event)) onAsked();
  }
  // These listen last, when the page has had its chance to prevent the click.
  for (const type of ['click', 'auxclick']) listen(window, type, onClick, { capture: false });
}

export function install(channel: string, tell: (news: 'popup') => void): void {
  printAsNative();
  announcePressables(channel);
  followNewTabs(() => tell('popup'));
}

/** The elements that have come to listen for a press since the last call. */
export function collect(channel: string): EventTarget[] {
  const found: EventTarget[] = [];
  const stopListening = listen(window, `${channel}:found`, (event) => {
    found.push(event.composedPath()[0] as EventTarget);
  });
  send(window, channel);
  stopListening();
  return found;
}

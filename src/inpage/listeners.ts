// For an engine whose protocol tells of neither listeners nor requests for new tabs. `install` runs in the page's own
// world before its scripts, and `collect` in the agent's.

const PRESS_EVENTS = ['click', 'dblclick', 'mousedown', 'mouseup', 'pointerdown', 'pointerup'] as const;

type PressEvent = (typeof PRESS_EVENTS)[number];

export function install(channel: string, tell: (news: 'popup') => void): void {
  const { apply } = Reflect;
  const { Event, Element } = window;
  const { addEventListener, dispatchEvent } = EventTarget.prototype;
  const listeners = new WeakMap<Element, Map<unknown, Set<unknown>>>();
  const told = new WeakSet<Element>();

  function after<Owner>(owner: Owner, name: keyof Owner, note: (self: unknown, args: unknown[]) => void): void {
    owner[name] = new Proxy(owner[name] as () => unknown, {
      apply(native, self, args) {
        const result = apply(native, self, args);
        note(self, args);
        return result;
      },
    }) as Owner[keyof Owner];
  }
  after(EventTarget.prototype, 'addEventListener', (self, [type, listener]) => {
    if (!(self instanceof Element) || !PRESS_EVENTS.includes(type as PressEvent) || !listener) return;
    const byType = listeners.get(self) ?? new Map<unknown, Set<unknown>>();
    listeners.set(self, byType.set(type, (byType.get(type) ?? new Set()).add(listener)));
  });
  after(EventTarget.prototype, 'removeEventListener', (self, [type, listener]) => {
    if (self instanceof Element) listeners.get(self)?.get(type)?.delete(listener);
  });

  function isPressable(element: Element): boolean {
    // Reading a handler that is still an attribute would compile it, which may raise an error in the page.
    const heard = PRESS_EVENTS.filter(
      (type) =>
        listeners.get(element)?.get(type)?.size ||
        element.hasAttribute(`on${type}`) ||
        (element as HTMLElement)[`on${type}`],
    );
    // What listens for every kind of press is a framework's root, not a control.
    return heard.length > 0 && heard.length < PRESS_EVENTS.length;
  }

  function announce(root: ParentNode): void {
    for (const element of root.querySelectorAll('*')) {
      if (element.shadowRoot) announce(element.shadowRoot);
      if (told.has(element) || !isPressable(element)) continue;
      told.add(element);
      apply(dispatchEvent, element, [new Event(`${channel}:found`, { composed: true })]);
    }
  }

  const listen = (type: string, listener: (event: MouseEvent) => void) =>
    apply(addEventListener, window, [type, listener]);
  listen(channel, () => announce(document));

  const opensTab = (target: unknown) => !/^_(self|top|parent)$/.test(`${target}`);
  after(window, 'open', (_, [, target]) => opensTab(target) && tell('popup'));
  for (const type of ['click', 'auxclick']) {
    listen(type, (event) => {
      const link = event.composedPath().find((node) => node instanceof HTMLAnchorElement);
      const isAskedFor = event.button === 1 || event.ctrlKey || event.metaKey || link?.target === '_blank';
      if (link?.href && isAskedFor && !event.defaultPrevented) tell('popup');
    });
  }
}

/** The elements that have come to listen for a press since the last call. */
export function collect(channel: string): EventTarget[] {
  const found: EventTarget[] = [];
  const take = (event: Event) => found.push(event.composedPath()[0] as EventTarget);
  addEventListener(`${channel}:found`, take, true);
  dispatchEvent(new Event(channel));
  removeEventListener(`${channel}:found`, take, true);
  return found;
}

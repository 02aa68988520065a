// The script that runs in each frame's isolated world, where the page can neither see nor change it.

import { attempt } from './builtins.ts';
import { controlsAgent } from './controls/index.ts';
import { toggleFor } from './controls/recognise.ts';
import {
  activeElement,
  asRead,
  attr,
  boxOf,
  closest,
  descendantsOf,
  elementAtPoint,
  isPdf,
  nextFrame,
  rectOf,
  styleOf,
} from './dom.ts';
import { askHook, connectToHook } from './hook-client.ts';
import { forgetHeard, guardKeys, heard, installKeyGuard, keyStatus, releaseKeys } from './key-guard.ts';
import { matchAll } from './matches.ts';
import { observeRoot } from './motion.ts';
import { nameOf } from './names.ts';
import { highlight, painted } from './paint.ts';
import { aim, aimThroughFrame, guardStatus, installGuard, outOfFrame, releaseGuard } from './pointer.ts';
import type { Agent, NodeAgent } from './protocol.ts';
import { isOnShow, match, similar } from './query.ts';
import { leadsOn, records, scrollRecords } from './records/index.ts';
import { elementOf, idOf, peek, summarise } from './registry.ts';
import { reveal, takeSuspects } from './revealed.ts';
import { revision } from './revision.ts';
import { CONTROL_ROLES, roleOf } from './roles.ts';
import { advance, scroll } from './scroll.ts';
import { snapshot } from './snapshot/index.ts';
import { checkedState, isInsideDisabled, isSecret } from './states.ts';
import { visibleText } from './text.ts';
import { activity, forgetPrompts, rest, resume, startWatching, unwatch, watch } from './watch.ts';

const isLink = (element: Element): element is HTMLAnchorElement =>
  element instanceof HTMLAnchorElement && attr(element, 'href') !== null;

const state: Agent['state'] = (id) => {
  const element = elementOf(id);
  const box = toggleFor(element);
  return {
    visible: isOnShow(element),
    enabled: !isInsideDisabled(box ?? element),
    checked: box ? checkedState(box, roleOf(box)) : null,
    radio: box !== undefined && /radio/.test(roleOf(box)),
  };
};

const text: Agent['text'] = (id) => {
  const element = elementOf(id);
  const usesShadowDom =
    element.getRootNode() !== document ||
    [element, ...element.querySelectorAll('*')].some((inner) => inner.shadowRoot || inner.localName.includes('-'));
  return element instanceof HTMLElement && !(usesShadowDom && element.checkVisibility())
    ? element.innerText
    : visibleText(element);
};

/** A label or a wrapper stands for its field. */
const holdsSecret: Agent['holdsSecret'] = (id) => {
  const element = elementOf(id);
  const label = closest(element, (outer) => outer instanceof HTMLLabelElement) as HTMLLabelElement | undefined;
  return [element, label?.control ?? element, ...descendantsOf(element)].some(isSecret);
};

export function createAgent(hookChannel: string): Agent & NodeAgent<Node> {
  connectToHook(hookChannel);
  observeRoot(document);
  installGuard();
  installKeyGuard();
  startWatching();
  return {
    ...controlsAgent,
    snapshot,
    revision,
    match,
    summary(id) {
      const element = peek(id);
      return element ? summarise(element) : null;
    },
    similar,
    matchAll,
    records,
    scrollRecords,
    leadsOn,
    state,
    text,
    aim,
    outOfFrame,
    aimThroughFrame,
    guardStatus,
    scroll,
    advance,
    highlight,
    painted,
    nextFrame,
    guardKeys,
    keyStatus,
    heard,
    rest,
    forgetPrompts,
    askHook: (question) => askHook(question) ?? '',
    activity,
    resume,
    reveal,
    node: elementOf,
    identify: (element: Node) => summarise(element as Element),
    suspects: takeSuspects,
    watch() {
      releaseGuard();
      releaseKeys();
      forgetHeard();
      return watch();
    },
    unwatch() {
      releaseGuard();
      releaseKeys();
      return unwatch();
    },
    about: () => ({ url: location.href, title: document.title, isPdf: isPdf() }),
    viewport() {
      const { scrollWidth = 0, scrollHeight = 0 } = document.scrollingElement ?? {};
      const size = {
        width: innerWidth,
        height: innerHeight,
        pageWidth: Math.max(scrollWidth, innerWidth),
        pageHeight: Math.max(scrollHeight, innerHeight),
      };
      return { ...size, scrollX, scrollY, pixelRatio: devicePixelRatio };
    },
    storedEntries: () =>
      attempt(() =>
        [localStorage, sessionStorage].flatMap((area) =>
          Object.entries(area).map((entry) => entry.join('=').slice(0, 500)),
        ),
      ) ?? [],
    elementAt({ x, y }) {
      const hit = elementAtPoint(x, y);
      return hit ? summarise(closest(hit, (element) => CONTROL_ROLES.has(roleOf(element))) ?? hit) : null;
    },
    focused() {
      const active = activeElement();
      return active && active !== document.body ? { ...summarise(active), secret: isSecret(active) } : null;
    },
    usesCommandKey: () => [/Mac OS X/.test(navigator.userAgent), /^(Mac|iP)/.test(navigator.platform)],
    html: (id) => elementOf(id).innerHTML,
    attribute: (id, name) => attr(elementOf(id), name),
    styles(id) {
      const style = styleOf(elementOf(id));
      return Object.fromEntries([...style].map((name) => [name, style.getPropertyValue(name)]));
    },
    box: (id) => boxOf(rectOf(elementOf(id))),
    showsText: (wanted) =>
      Boolean(document.body) &&
      [visibleText(document.body), document.body.innerText].some((shown) => asRead(shown).includes(asRead(wanted))),
    links(root) {
      const elements =
        root === undefined ? descendantsOf(document) : [elementOf(root), ...descendantsOf(elementOf(root))];
      return elements
        .filter(isLink)
        .filter(isOnShow)
        .map((link) => ({ id: idOf(link), text: nameOf(link, 'link'), url: link.href }));
    },
    holdsSecret,
    linkUrl: (id) => (closest(elementOf(id), isLink) as HTMLAnchorElement | undefined)?.href ?? null,
    scrollIntoView: (id) => elementOf(id).scrollIntoView({ block: 'center', inline: 'nearest', behavior: 'instant' }),
    readClipboard: () => navigator.clipboard.readText(),
    writeClipboard: (content) => navigator.clipboard.writeText(content),
  };
}

// For drivers that have no events and no isolated world: keeps what happens in a document until the driver asks.
import { followRequests, type RequestUpdate } from '../bridge/requests.ts';

type Outcome = { json: string } | { thrown: string };
type Scope = Record<'setTimeout' | 'requestAnimationFrame' | 'MessageChannel', unknown>;
interface Activity {
  tasks: string[];
  allMutations: number;
}
interface Agent {
  activity(): Promise<Activity>;
  watch(): void;
}

const ENTRIES_KEPT = 200;
/** The hook comes too late to see what a document starts with, so a new one is watched until it is quiet. */
const QUIET_MS = 250;
const LONGEST_WATCH_MS = 1500;
/** A link or form that was used longer ago did not start the navigation. */
const TARGET_MS = 1000;

const { apply } = Reflect;
const { stringify } = JSON;

/** The browser's own schedulers, so that the hook does not take the agent's waits for the page's work. */
function unhookedScope(): Scope {
  const { MessageChannel: Native } = window;
  const { postMessage } = MessagePort.prototype;
  return {
    setTimeout: setTimeout.bind(window),
    requestAnimationFrame: requestAnimationFrame.bind(window),
    MessageChannel: class extends Native {
      constructor() {
        super();
        this.port2.postMessage = postMessage;
      }
    },
  };
}

/** WebDriver reports only a dialog's text, so its type and default follow the text as invisible variation selectors. */
function markDialogs(): void {
  const encode = (text: string) =>
    [...new TextEncoder().encode(text)].map((byte) => String.fromCharCode(0xfe00 + (byte >> 4), 0xfe00 + (byte & 15)));
  for (const type of ['alert', 'confirm', 'prompt'] as const) {
    const native = window[type];
    // A page's own replacement opens no dialog, or calls the native one that it kept.
    if (!`${native}`.includes('[native code]')) continue;
    const marked = new Proxy(native, {
      apply(_, __, [message = '', given = '']) {
        const mark = encode(`${type} ${type === 'prompt' ? given : ''}`).join('');
        return apply(native, window, [`${message}\u2063${mark}`, given]);
      },
    });
    Object.assign(window, { [type]: marked });
  }
}

function watchUntilQuiet(agent: Agent): void {
  const { activity, watch } = agent;
  let loadedAt: number | undefined;
  let last = { mutations: -1, at: 0 };
  agent.activity = async () => {
    const result = await activity();
    const now = performance.now();
    if (document.readyState === 'complete') loadedAt ??= now;
    if (result.allMutations !== last.mutations) last = { mutations: result.allMutations, at: now };
    const since = loadedAt ?? now;
    if (location.href !== 'about:blank' && now - Math.max(last.at, since) < QUIET_MS && now - since < LONGEST_WATCH_MS)
      result.tasks.push('changes to the page');
    return result;
  };
  agent.watch = () => {
    Object.assign(agent, { activity, watch });
    watch();
  };
}

export function createBridge(documentId: string, start: (scope: Scope) => Agent) {
  const scope = unhookedScope();
  const later = scope.setTimeout as typeof setTimeout;
  const calls = new Map<number, Promise<Outcome>>();
  const errors: object[] = [];
  const requests: RequestUpdate[] = [];
  let popups = 0;
  let moves = 0;
  let focusedAt = 0;
  let used: { event: Event; url: string; at: number } | undefined;
  let leaving: { url: string | undefined; at: number } | undefined;

  const keep = <T>(list: T[], item: T) => list.length < ENTRIES_KEPT && list.push(item);
  const noteError = (error: unknown, fallback: string, url = '', line = 0, column = 0) =>
    keep(errors, { text: error instanceof Error ? `${error}` : fallback, url, line, column });
  const noteUse = (event: Event, url: string, target: string) => {
    if (/^_blank$/i.test(target)) later(() => event.defaultPrevented || popups++);
    else used = { event, url, at: performance.now() };
  };
  addEventListener('error', ({ error, message, filename, lineno, colno }) =>
    noteError(error, message, filename, lineno, colno),
  );
  addEventListener('unhandledrejection', ({ reason }) => noteError(reason, typeof reason === 'string' ? reason : ''));
  addEventListener(
    'click',
    (event) => {
      const link = event.composedPath().find((node) => node instanceof HTMLAnchorElement);
      if (link && /^https?:/.test(link.href)) noteUse(event, link.href, link.target);
    },
    true,
  );
  addEventListener(
    'submit',
    (event) => {
      const read = (name: string) => (event.target as Element).getAttribute(name) ?? '';
      const url = URL.canParse(read('action'), location.href) ? new URL(read('action'), location.href).href : '';
      noteUse(event, url, read('target'));
    },
    true,
  );
  addEventListener('beforeunload', () => {
    const at = performance.now();
    leaving = { url: used && at - used.at < TARGET_MS && !used.event.defaultPrevented ? used.url : undefined, at };
  });
  addEventListener('pagehide', () => {
    leaving = undefined;
  });
  for (const type of ['focusin', 'pointerdown']) {
    addEventListener(
      type,
      () => {
        focusedAt = Date.now();
      },
      true,
    );
  }
  // WebDriver gives the focus to each frame that it visits, which the page must not take for the user leaving.
  for (const type of ['blur', 'focus']) {
    addEventListener(
      type,
      (event) => event.isTrusted && event.target === window && event.stopImmediatePropagation(),
      true,
    );
  }
  addEventListener('popstate', () => moves++);
  window.open = new Proxy(window.open, {
    apply(native, _, args) {
      if (!/^_(self|top|parent)$/.test(args[1])) popups++;
      return apply(native, window, args);
    },
  });
  markDialogs();
  followRequests((event) => (event.ended ? requests.push(event) : keep(requests, event)));
  const agent = start(scope);
  watchUntilQuiet(agent);

  const status = () => ({
    documentId,
    url: location.href,
    title: document.title,
    readyState: document.readyState,
    // WebKit shows why a page did not load in a blank document.
    blankText: /^(about:blank|safari-resource:|chrome-error:)/.test(location.href)
      ? (document.body?.innerText.slice(0, 300) ?? '')
      : '',
    frames: window.length,
    moves,
    focusedAt,
    leaving: leaving && { url: leaving.url, ageMs: performance.now() - leaving.at },
    popups,
    errors: errors.splice(0),
    requests: requests.splice(0),
  });

  return {
    agent,
    documentId,
    status: () => stringify({ status: status() }),
    /** Starts `work` unless `callId` is already known, and answers within `waitMs`, with or without the outcome. */
    run(callId: number, work: () => unknown, waitMs: number, answer: (json: string) => void) {
      const attempt = async (): Promise<Outcome> => {
        try {
          return { json: stringify({ value: await work() }) };
        } catch (error) {
          return { thrown: `${error}` };
        }
      };
      const outcome = calls.get(callId) ?? attempt();
      calls.set(callId, outcome);
      // An answer is lost if a dialog opens first, so outcomes are kept for a while.
      for (const old of calls.keys()) if (calls.size > ENTRIES_KEPT) calls.delete(old);
      let isAnswered = false;
      const finish = (result?: Outcome) => {
        if (!isAnswered) answer(stringify({ status: status(), outcome: result }));
        isAnswered = true;
      };
      outcome.then(finish);
      later(finish, waitMs);
    },
    forget(callIds: number[]) {
      for (const callId of callIds) calls.delete(callId);
    },
  };
}

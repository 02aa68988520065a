import type { Protocol } from 'devtools-protocol';
import { Emitter } from '../../../base/emitter.ts';
import { ignore } from '../../../base/errors.ts';
import type { ConsoleMessage, SourcePosition } from '../../capabilities.ts';
import type { CdpSession } from '../connection.ts';
import { describeException } from '../evaluate.ts';
import type { PageTargets } from '../targets.ts';
import { followOriginWorkers } from './origin-workers.ts';
import { callsOf, isOwnFetch } from './sources.ts';

type RemoteObject = Protocol.Runtime.RemoteObject;

/** The page keeps every logged object alive for us until we let go of them. */
const MESSAGES_PER_RELEASE = 200;

function describePreview({
  subtype,
  description = '',
  properties,
  entries,
  overflow,
}: Protocol.Runtime.ObjectPreview): string {
  const isList = subtype === 'array' || subtype === 'typedarray';
  if (subtype && !isList && !entries) return description;
  const parts = entries
    ? entries.map(({ key, value }) => `${key ? `${describePreview(key)} => ` : ''}${describePreview(value)}`)
    : properties.map(({ name, type, value }) => {
        const shown = type === 'string' ? JSON.stringify(value) : value || type;
        return isList && /^\d+$/.test(name) ? shown : `${name}: ${shown}`;
      });
  const inside = [...parts, ...(overflow ? ['…'] : [])].join(', ');
  if (isList) return `[${inside}]`;
  if (description === 'Object') return `{${inside}}`;
  return inside ? `${description} {${inside}}` : description;
}

function describe({ type, value, description, preview }: RemoteObject): string {
  return preview ? describePreview(preview) : (description ?? (type === 'undefined' ? type : String(value)));
}

/** As a console prints its arguments: the first may hold `%s` and its kin, and `%c` takes a style. */
export function formatArguments([first, ...rest]: RemoteObject[]): string {
  if (!first) return '';
  const fill = (specifier: string) => {
    if (specifier === '%%') return '%';
    const next = rest.shift();
    return next ? (specifier === '%c' ? '' : describe(next)) : specifier;
  };
  const head = first.type === 'string' && rest.length ? describe(first).replace(/%[sdifoOc%]/g, fill) : describe(first);
  return [head, ...rest.map(describe)].join(' ');
}

function positionOf(stack: Protocol.Runtime.StackTrace | undefined): SourcePosition {
  const [call] = stack?.callFrames ?? [];
  return call?.url ? { url: call.url, line: call.lineNumber + 1, column: call.columnNumber + 1 } : {};
}

type Messages = Emitter<{ message: ConsoleMessage }>;

function relayConsoleCalls(
  session: CdpSession,
  events: Messages,
  source: 'page' | 'worker',
  isNew = (_: number) => true,
): void {
  let messages = 0;
  session.on('Runtime.consoleAPICalled', ({ type, args, stackTrace, timestamp }) => {
    if (++messages % MESSAGES_PER_RELEASE === 0)
      session.send('Runtime.releaseObjectGroup', { objectGroup: 'console' }).catch(ignore);
    if (type === 'endGroup' || !isNew(timestamp)) return;
    events.emit('message', {
      type,
      text: formatArguments(args),
      args: args.map(({ objectId: _, ...rest }) => rest),
      source,
      ...positionOf(stackTrace),
      // A library often warns of what the app's own code did.
      calls: callsOf(stackTrace, /^(error|warning|assert|trace)$/.test(type) ? undefined : 1),
    });
  });
}

/**
 * Tells whether a document of that address is loading. In a frame that may run no scripts, the browser complains of
 * Reins's listeners as it does of the page's scripts, but of the page's only as it parses them, and with their address.
 */
function followLoading(session: CdpSession): (url: string | undefined) => boolean {
  const loading = new Map<string, string>();
  session.on('Page.frameNavigated', ({ frame }) => loading.set(frame.id, frame.url + (frame.urlFragment ?? '')));
  session.on('Page.lifecycleEvent', ({ frameId, name }) => name === 'DOMContentLoaded' && loading.delete(frameId));
  session.on('Page.frameDetached', ({ frameId }) => loading.delete(frameId));
  return (url) => [...loading.values()].some((each) => each === url);
}

export function followConsole(targets: PageTargets): Messages {
  const events: Messages = new Emitter();
  void targets.setUpEach((session, kind) => {
    relayConsoleCalls(session, events, kind === 'worker' ? 'worker' : 'page');
    const isLoading = followLoading(session);
    session.on('Log.entryAdded', ({ entry: { source, level, text, url, lineNumber, stackTrace } }) => {
      // A worker's messages come from its own session.
      if (source === 'worker' || level === 'verbose') return;
      if (text.startsWith('Blocked script execution') && !isLoading(url)) return;
      if (isOwnFetch(targets, (own) => own === url || text.includes(own))) return;
      const position = source === 'network' || !stackTrace ? {} : positionOf(stackTrace);
      const line = lineNumber === undefined ? undefined : lineNumber + 1;
      events.emit('message', { type: level, text, args: [], source: 'browser', url, line, ...position });
    });
    session.send('Log.enable').catch(ignore);
  });
  followOriginWorkers(targets, (session, isNew) => {
    relayConsoleCalls(session, events, 'worker', isNew);
    // This is logged as a message, not a page error: another tab may have caused it, and a report would blame
    // the action.
    session.on('Runtime.exceptionThrown', ({ timestamp, exceptionDetails: details }) => {
      if (!isNew(timestamp)) return;
      const text = `Uncaught ${describeException(details)}`;
      const position = { url: details.url, line: details.lineNumber + 1, column: details.columnNumber + 1 };
      events.emit('message', { type: 'error', text, args: [], source: 'worker', ...position });
    });
  });
  return events;
}

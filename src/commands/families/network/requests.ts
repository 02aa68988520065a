import { arg } from '../../../base/argument.ts';
import { count } from '../../../base/text.ts';
import { command, type SessionContext } from '../../../pipeline/command.ts';
import { trafficView } from '../../../security/traffic-shapes.ts';
import type { LoggedRequest } from '../../../session/network/log.ts';
import { isInScope } from '../../../session/tab.ts';
import { newestWithinBudget } from '../../shared/newest.ts';
import { formatRequests, summarise } from './describe.ts';
import { listOf, RAW, requestFilter, scopeOf } from './filters.ts';

const ON_LOG = {
  scope: 'session' as const,
  reach: 'session' as const,
  duringDialog: 'run' as const,
  policy: ['network' as const],
  profiles: ['network' as const],
};
const PATTERN_HELP = 'Only URLs that hold this text, or that match it if it has a *';
const FILTERS = {
  method: listOf('Only these methods'),
  status: listOf('Only these statuses: 404, 4xx, 400-499, or failed for no answer'),
};
/** Time past the watch's own limit, in which to reply. */
const REPLYING_MS = 1000;

function clear(context: SessionContext): number {
  const scope = scopeOf(context);
  return context.session.requests.clear(({ lineage }) => isInScope(lineage, scope));
}

export const networkRequests = command({
  words: 'network requests',
  summary: "List the requests of the session's pages, frames, workers and service workers, oldest first",
  examples: ['network requests', 'network requests --filter /api/ --type xhr,fetch --status 4xx,5xx'],
  flags: {
    filter: arg.text(PATTERN_HELP).optional(),
    type: listOf('Only these resource types, such as document, script, xhr, fetch or image'),
    ...FILTERS,
    last: arg.integer('This many, the newest; without it, text is cut to the newest 6 KB', { min: 1 }).optional(),
    clear: arg.flag('Then empty the log'),
    raw: RAW,
  },
  ...ON_LOG,
  effect: 'read',
  policyNames: ['requests'],
  needs: ['requestLog'],
  async run({ filter, last, raw, ...input }, context) {
    const matches = requestFilter({ ...input, url: filter });
    const scope = scopeOf(context);
    const { entries, dropped } = context.session.requests;
    const found = entries.filter(({ request, lineage }) => isInScope(lineage, scope) && matches(request));
    const requests = found.slice(-(last ?? found.length)).map((entry) => summarise(entry, trafficView(raw)));
    if (dropped) context.warn(`The log is full: it no longer holds ${count(dropped, 'older request')}.`);
    if (input.clear) clear(context);
    return { requests, dropped, cleared: input.clear || undefined };
  },
  render({ requests }, { last }) {
    if (!requests.length) return 'No requests.';
    const [header, ...rows] = formatRequests(requests).split('\n');
    return [header, ...(last ? rows : newestWithinBudget(rows, 'request', '--last'))].join('\n');
  },
});

export const networkClear = command({
  words: 'network clear',
  summary: 'Empty the log of requests, to see what the next action sends',
  examples: ['network clear'],
  ...ON_LOG,
  effect: 'write',
  run: async (_, context) => ({ cleared: true, count: clear(context) }),
  render: (data) => `✓ Cleared ${count(data.count, 'request')}`,
});

export const networkWatch = command({
  words: 'network watch',
  summary: 'Wait for requests to end, and list them',
  details: 'It ends after --count requests or at --timeout, whichever is first. Other commands run meanwhile.',
  examples: ['network watch --pattern /api/orders --count 3 --timeout 10s'],
  flags: {
    pattern: arg.text(PATTERN_HELP).optional(),
    count: arg.integer('How many to wait for', { min: 1, max: 1000 }).default(1),
    type: listOf('These resource types, in place of xhr and fetch'),
    ...FILTERS,
    raw: RAW,
  },
  ...ON_LOG,
  effect: 'read',
  deadlineMs: (_, { timeout }) => timeout + REPLYING_MS,
  async run({ pattern, count: wanted, type = ['xhr', 'fetch'], raw, ...filters }, context) {
    const { op, session, settings, caller } = context;
    const matches = requestFilter({ ...filters, type, url: pattern });
    const scope = scopeOf(context);
    const { events } = session.requests;
    const seen: LoggedRequest[] = [];
    let stop = (_reason: 'count' | 'closed') => {};
    const stopped = new Promise<'count' | 'closed'>((resolve) => {
      stop = resolve;
    });
    using _closing = events.on('closed', () => stop('closed'));
    using _watching = events.on('ended', (entry) => {
      if (seen.length < wanted && isInScope(entry.lineage, scope) && matches(entry.request)) seen.push(entry);
      if (seen.length === wanted) stop('count');
    });
    caller.progress?.(`Watching for ${count(wanted, 'request')}…`);
    const stopReason = (await op.within(settings.timeout, stopped)) ?? 'timeout';
    const requests = seen.map((entry) => summarise(entry, trafficView(raw)));
    return { requests, stopReason, timedOut: stopReason === 'timeout' };
  },
  render({ requests, stopReason }, { count: wanted }) {
    const why = stopReason === 'closed' ? 'The session closed' : 'Time ran out';
    const shortfall = stopReason === 'count' ? '' : `${why} after ${requests.length} of ${count(wanted, 'request')}.`;
    return [requests.length ? formatRequests(requests) : '', shortfall].filter(Boolean).join('\n');
  },
});

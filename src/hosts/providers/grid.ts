// A Selenium Grid. WebDriver starts and ends the session; everything else goes through its CDP or BiDi socket.
import { unescape as percentDecode } from 'node:querystring';
import * as z from 'zod';
import { except, messageOf, ReinsError } from '../../base/errors.ts';
import type { Operation } from '../../base/operation.ts';
import { GONE, VendorApi } from './api.ts';
import type { ProviderFactory } from './provider.ts';
import { USUAL_RETRIES } from './retry.ts';
import { parseAddress } from './variables.ts';

const POLL_MS = 500;
const DEAD_NODE_PAUSE_MS = 2000;
/** The hub could not connect to the node that it chose, so no browser was started. */
const DEAD_NODE = /Connection error \(POST /;
const LONGEST_SILENCE_MS = 4000;
const NODE = z.object({
  availability: z.string(),
  maxSessions: z.number(),
  sessionTimeout: z.number().optional(),
  slots: z.array(
    z.object({ session: z.unknown().optional(), stereotype: z.object({ browserName: z.string().optional() }) }),
  ),
});
const STATUS = z.object({ value: z.object({ nodes: z.array(NODE) }) });
const CREATED = z.object({ value: z.object({ sessionId: z.string() }) });
const GRANTED = z.object({ value: z.object({ capabilities: z.record(z.string(), z.unknown()) }) });

const CHROMIUM = { headless: ['--headless=new', '--window-size=1280,720'], socket: 'cdp', announcedAs: 'se:cdp' };
const KINDS = {
  chrome: { ...CHROMIUM, browserName: 'chrome', options: 'goog:chromeOptions' },
  edge: { ...CHROMIUM, browserName: 'MicrosoftEdge', options: 'ms:edgeOptions' },
  firefox: {
    headless: ['-headless'],
    socket: 'bidi',
    announcedAs: 'webSocketUrl',
    browserName: 'firefox',
    options: 'moz:firefoxOptions',
  },
};

type GridNode = z.infer<typeof NODE>;

function isFull(nodes: GridNode[], browserName: unknown): boolean {
  const fitting = ({ slots }: GridNode) => slots.filter(({ stereotype }) => stereotype.browserName === browserName);
  const able = nodes.filter((node) => node.availability === 'UP' && fitting(node).length);
  const hasRoom = (node: GridNode) =>
    node.slots.filter(({ session }) => session).length < node.maxSessions &&
    fitting(node).some(({ session }) => !session);
  // A Grid with no such node may start one when it is asked.
  return able.length > 0 && !able.some(hasRoom);
}

/** A request in the Grid's own queue cannot be taken back at the deadline, so the waiting is done here. */
async function waitForRoom(op: Operation, api: VendorApi, browserName: unknown): Promise<GridNode[]> {
  const readNodes = async () => {
    const status = await api.send(op, 'GET', '/status', { tolerates: GONE });
    return STATUS.safeParse(status).data?.value.nodes ?? [];
  };
  let nodes = await readNodes();
  while (isFull(nodes, browserName)) {
    const next = await op.sleep(POLL_MS).then(readNodes).catch(except('timeout'));
    if (!next || op.remainingMs < POLL_MS) {
      throw new ReinsError('limit_reached', `The Grid at ${api.base.host} is full, and no slot came free in time.`, {
        hint: 'Wait longer with --timeout, or close a session.',
      });
    }
    nodes = next;
  }
  return nodes;
}

/** A hub goes on choosing a dead node until its own checks have noticed. */
async function startSession(op: Operation, api: VendorApi, alwaysMatch: object): Promise<unknown> {
  for (;;) {
    try {
      return await api.send(op, 'POST', '/session', { body: { capabilities: { alwaysMatch } }, creates: 'once' });
    } catch (error) {
      if (!DEAD_NODE.test(messageOf(error))) throw error;
      if (op.remainingMs < 2 * DEAD_NODE_PAUSE_MS) {
        throw new ReinsError(
          'launch_failed',
          `The Grid at ${api.base.host} still sends sessions to a node that is down.`,
          {
            hint: 'Try again once its health check has noticed, or remove the node.',
          },
        );
      }
      await op.sleep(DEAD_NODE_PAUSE_MS);
    }
  }
}

export const grid: ProviderFactory = ({ settings: { gridUrl, gridCapabilities, engine, headed, args = [] } }) => {
  if (!gridUrl)
    throw new ReinsError('usage', '-p grid needs --grid-url.', {
      hint: 'For example, --grid-url http://localhost:4444.',
    });
  const base = parseAddress(gridUrl.includes('://') ? gridUrl.trim() : `http://${gridUrl.trim()}`, '--grid-url');
  const login = base.username && Buffer.from(percentDecode(`${base.username}:${base.password}`)).toString('base64');
  const headers: Record<string, string> = login ? { authorization: `Basic ${login}` } : {};
  const api = new VendorApi({
    title: 'Selenium Grid',
    base,
    credentials: 'the user and password in --grid-url',
    secrets: [login, percentDecode(base.password)],
    headers: () => headers,
    // A Grid's 500 is a WebDriver error, which a retry would only repeat.
    retry: { ...USUAL_RETRIES, statuses: /^(429|50[234])$/ },
  });
  const kind =
    KINDS[engine === 'firefox' ? 'firefox' : gridCapabilities?.browserName === 'MicrosoftEdge' ? 'edge' : 'chrome'];
  const browserName = gridCapabilities?.browserName ?? kind.browserName;
  const alwaysMatch = {
    browserName,
    [kind.options]: { args: [...(headed ? [] : kind.headless), ...args] },
    unhandledPromptBehavior: 'ignore',
    ...(kind.socket === 'bidi' && { webSocketUrl: true }),
    ...gridCapabilities,
  };
  const pathOf = (id: string) => `/session/${encodeURIComponent(id)}`;

  return {
    api,
    engine: engine === 'firefox' ? engine : 'chrome',
    account: base.username,
    async create(op) {
      const nodes = await waitForRoom(op, api, browserName);
      const reply = await startSession(op, api, alwaysMatch);
      const id = api.read(CREATED, reply).value.sessionId;
      const idleLimits = nodes.flatMap(({ sessionTimeout }) => (sessionTimeout ? sessionTimeout / 3 : []));
      return {
        handle: { id },
        async socket() {
          if (typeof api.read(GRANTED, reply).value.capabilities[kind.announcedAs] !== 'string') {
            throw new ReinsError('unsupported', `The Grid offers no socket (${kind.announcedAs}) for this browser.`, {
              hint: 'It takes a Grid of version 4, and Chrome, Edge or, with --engine firefox, Firefox.',
            });
          }
          // The address in the reply may be the node's own, which only the hub can reach.
          return { url: api.url(`${pathOf(id)}/se/${kind.socket}`).href.replace('/wd/hub/', '/'), headers };
        },
        // An older Grid does not count CDP's traffic as use. The heartbeat also detects a dead node.
        heartbeat: {
          everyMs: Math.min(LONGEST_SILENCE_MS, ...idleLimits),
          beat: async (beating) =>
            (await api.send(beating, 'GET', `${pathOf(id)}/timeouts`, { tolerates: GONE })) !== undefined,
        },
      };
    },
    stop: (op, { id }) => api.send(op, 'DELETE', pathOf(id), { tolerates: GONE }),
  };
};

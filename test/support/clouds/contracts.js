// Each vendor's API as its SDK and manual describe it. A route is [request line, schema of the body, handler].
import { createHmac, hash } from 'node:crypto';
import * as z from 'zod';

export const KEY = 'secret-key-0123';
/** What a vendor puts in a socket's address. */
export const SOCKET_TOKEN = 'secret-jwt-4567';
export const AWS_ID = 'AKIDEXAMPLE';

const optional = (shape) => z.strictObject(shape).partial();
const between = (min, max) => z.int().min(min).max(max);
const socketOf = (fake, id) => `ws://${fake.host}/cdp/${id}?jwt=${SOCKET_TOKEN}`;
const isSocket = ({ url }) => url.searchParams.get('jwt') === SOCKET_TOKEN;
const connect = (fake, { id }) => [101, fake.find(id)];
const end = (fake, { id }) => fake.end(id);
const SOCKET = ['WS /cdp/(\\w+)', null, connect];
const creating = (reply) => (fake) => [200, reply(fake.make().id, fake)];

const browserbase = {
  env: ({ origin }, key) => ({ BROWSERBASE_BASE_URL: origin, BROWSERBASE_API_KEY: key }),
  creates: /^POST \/v1\/sessions$/,
  stops: /^POST \/v1\/sessions\//,
  admits: (call) => isSocket(call) || call.headers['x-bb-api-key'] === KEY,
  error: (message) => ({ message }),
  routes: [
    [
      'POST /v1/sessions',
      optional({
        ...{ projectId: z.string(), region: z.string(), timeout: between(60, 21_600) },
        browserSettings: optional({ context: z.strictObject({ id: z.string(), persist: z.boolean() }) }),
      }),
      creating((id, fake) => ({ id, connectUrl: socketOf(fake, id), status: 'RUNNING' })),
    ],
    ['POST /v1/sessions/(\\w+)', z.strictObject({ status: z.literal('REQUEST_RELEASE') }), end],
    ['GET /v1/sessions/(\\w+)', null, (fake, { id }) => [200, { id, status: fake.find(id) ? 'RUNNING' : 'COMPLETED' }]],
    SOCKET,
  ],
};

const kernel = {
  env: ({ origin }, key) => ({ KERNEL_ENDPOINT: origin, KERNEL_API_KEY: key }),
  creates: /^POST \/browsers$/,
  stops: /^DELETE/,
  admits: (call) => isSocket(call) || call.headers.authorization === `Bearer ${KEY}`,
  error: (message) => ({ code: 'error', message }),
  routes: [
    [
      'POST /profiles',
      z.strictObject({ name: z.string() }),
      (fake) => [fake.callsTo(/profiles/).length > 1 ? 409 : 201, {}],
    ],
    [
      'POST /browsers',
      optional({
        ...{ headless: z.boolean(), stealth: z.boolean(), timeout_seconds: between(10, 259_200) },
        profile: z.strictObject({ name: z.string(), save_changes: z.boolean() }),
      }),
      (fake, { body }) => {
        if (body.profile && !fake.callsTo(/profiles/).length) return [404, { message: 'No such profile' }];
        const { id } = fake.make();
        return [200, { session_id: id, cdp_ws_url: socketOf(fake, id) }];
      },
    ],
    ['DELETE /browsers/(\\w+)', z.undefined(), end],
    SOCKET,
  ],
};

const browseruse = {
  env: ({ origin }, key) => ({ BROWSER_USE_BASE_URL: `${origin}/api/v4`, BROWSER_USE_API_KEY: key }),
  creates: /^POST/,
  stops: /^PATCH/,
  admits: (call) => isSocket(call) || call.headers['x-browser-use-api-key'] === KEY,
  error: (detail) => ({ detail }),
  routes: [
    [
      'POST /api/v4/browsers',
      optional({
        ...{ profileId: z.string(), proxyCountryCode: z.string().length(2).nullable() },
        ...{ timeout: between(1, 240), enableRecording: z.boolean() },
      }),
      creating((id, fake) => ({ id, status: 'active', cdpUrl: `${fake.origin}/${id}?jwt=${SOCKET_TOKEN}` })),
    ],
    ['GET /(\\w+)/json/version', null, (fake, { id }) => [200, { webSocketDebuggerUrl: socketOf(fake, id) }]],
    ['PATCH /api/v4/browsers/(\\w+)', z.strictObject({ action: z.literal('stop') }), end],
    SOCKET,
  ],
};

const browserless = {
  env: ({ origin }, key) => ({ BROWSERLESS_API_URL: origin, BROWSERLESS_API_KEY: key }),
  creates: /^POST/,
  stops: /^DELETE/,
  admits: ({ url }) => url.searchParams.get('token') === KEY,
  error: (message) => message,
  routes: [
    [
      'POST /session',
      z.strictObject({ ttl: z.int().positive(), stealth: z.boolean(), browser: z.enum(['chromium', 'chrome']) }),
      creating((id, { host }) => ({
        id,
        connect: `ws://${host}/cdp/${id}?token=${KEY}`,
        stop: `http://${host}/session/${id}?token=${KEY}`,
      })),
    ],
    [
      'DELETE /session/(\\w+)',
      z.undefined(),
      (fake, { id, url }) => (url.searchParams.get('force') === 'true' ? fake.end(id) : [400, 'A client is attached']),
    ],
    SOCKET,
  ],
};

export const SELF_HOSTED = {
  ...browserless,
  routes: [
    ['POST /session', null, () => [404, 'Not Found']],
    ['WS /(chromium|chrome)', null, (fake) => [101, fake.make({ endsWithSocket: true })]],
  ],
};

/** Signature Version 4, worked out from the request as it arrived. */
function isSigned({ method, url, headers, raw }) {
  const [, id, scope, names, signature] =
    /^AWS4-HMAC-SHA256 Credential=(\w+)\/(\S+), SignedHeaders=(\S+), Signature=(\w+)$/.exec(headers.authorization) ??
    [];
  if (id !== AWS_ID || !scope.endsWith('/bedrock-agentcore/aws4_request') || !names.includes('host')) return false;
  const signed = names.split(';').map((name) => `${name}:${headers[name]}\n`);
  const canonical = [method, url.pathname, url.search.slice(1), signed.join(''), names, hash('sha256', raw)].join('\n');
  const toSign = ['AWS4-HMAC-SHA256', headers['x-amz-date'], scope, hash('sha256', canonical)].join('\n');
  const hmac = (key, data) => createHmac('sha256', key).update(data).digest();
  return [...scope.split('/'), toSign].reduce(hmac, `AWS4${KEY}`).toString('hex') === signature;
}

const agentcore = {
  env: ({ origin }, key) => ({
    AWS_ENDPOINT_URL: origin,
    AWS_EC2_METADATA_DISABLED: 'true',
    AWS_ACCESS_KEY_ID: key && AWS_ID,
    AWS_SECRET_ACCESS_KEY: key,
  }),
  creates: /start$/,
  stops: /stop$/,
  admits: isSigned,
  refusal: 403,
  error: (message) => ({ message }),
  routes: [
    [
      'PUT /browsers/([\\w.-]+)/sessions/start',
      optional({
        ...{ name: z.string(), sessionTimeoutSeconds: between(1, 28_800), clientToken: z.string().min(33) },
        profileConfiguration: z.strictObject({ profileIdentifier: z.string() }),
      }),
      (fake, { id: browserIdentifier, body: { clientToken } }) => {
        const known = clientToken && fake.browsers.find((browser) => browser.clientToken === clientToken);
        return [200, { browserIdentifier, sessionId: (known || fake.make({ clientToken })).id }];
      },
    ],
    [
      'PUT /browsers/[\\w.-]+/sessions/stop',
      optional({ clientToken: z.string().min(33) }),
      (fake, { url }) => fake.end(url.searchParams.get('sessionId')),
    ],
    [
      'PUT /browser-profiles/[\\w-]+/save',
      z.strictObject({ browserIdentifier: z.string(), sessionId: z.string() }),
      (fake, { body }) => [fake.find(body.sessionId) ? 200 : 409, {}],
    ],
    ['WS /browser-streams/[\\w.-]+/sessions/(\\w+)/automation', null, connect],
  ],
};

/** A Grid of one slot. */
const grid = {
  env: ({ host }, key) => ({ REINS_GRID_URL: `http://me:${key}@${host}` }),
  creates: /^POST/,
  stops: /^DELETE/,
  admits: ({ headers }) => headers.authorization === `Basic ${btoa(`me:${KEY}`)}`,
  error: (message) => ({ value: { error: 'unknown error', message } }),
  routes: [
    [
      'GET /status',
      null,
      (fake) => {
        const slots = [{ session: fake.running()[0]?.id ?? null, stereotype: { browserName: 'chrome' } }];
        return [200, { value: { nodes: [{ availability: 'UP', maxSessions: 1, sessionTimeout: 1500, slots }] } }];
      },
    ],
    [
      'POST /session',
      z.strictObject({ capabilities: z.strictObject({ alwaysMatch: z.object({ browserName: z.literal('chrome') }) }) }),
      (fake, { headers }) => {
        if (headers['content-type'] !== 'application/json; charset=utf-8') return [500, grid.error('No charset')];
        const { id } = fake.make();
        // As without --grid-url: the node's own address, at which nothing listens.
        return [200, { value: { sessionId: id, capabilities: { 'se:cdp': `ws://127.0.0.1:1/session/${id}/se/cdp` } } }];
      },
    ],
    ['GET /session/(\\w+)/timeouts', null, (fake, { id }) => [fake.find(id) ? 200 : 404, { value: {} }]],
    ['DELETE /session/(\\w+)', z.undefined(), end],
    ['WS /session/(\\w+)/se/cdp', null, connect],
  ],
};

export const CONTRACTS = { browserbase, kernel, browseruse, browserless, agentcore, grid };

// Finds a running browser's WebSocket address: from a port or an HTTP address, or by searching the usual places.
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { connect } from 'node:net';
import { join } from 'node:path';
import * as z from 'zod';
import { ignore, messageOf, ReinsError } from '../../base/errors.ts';
import type { Environment } from '../../base/home.ts';
import type { Operation } from '../../base/operation.ts';
import { isLoopback } from '../../base/urls.ts';
import { dataFolders } from './profiles.ts';

export const SETUP_HINT = '`reins setup` explains how to turn on remote debugging.';

const PROBE_LIMIT_MS = 1500;
const VERSION = z.object({ webSocketDebuggerUrl: z.string() });
const TARGETS = z.array(z.object({ type: z.string().optional(), webSocketDebuggerUrl: z.string().optional() }));

/** The host is the only part of an address that is safe to show, since any other may hold a token. */
export const nameOfEndpoint = (endpoint: string) => new URL(endpoint).host;

/** A port, `host:port`, or an http, https, ws or wss address. */
export function parseEndpoint(given: string): URL {
  const text = given.trim();
  const url = URL.parse(
    /^\d+$/.test(text) ? `http://127.0.0.1:${text}` : text.includes('://') ? text : `http://${text}`,
  );
  if (url && /^(http|ws)s?:$/.test(url.protocol)) return url;
  throw new ReinsError('usage', "That is not a browser's debugging address.", {
    hint: 'Give a port such as 9222, or an http, https, ws or wss address.',
  });
}

/** A browser behind a tunnel announces its own local address, so this gives that the host and token of `base`. */
function rebaseAddress(base: URL, announced: string): string {
  const url = new URL(announced, base);
  if (!isLoopback(url.hostname) && url.hostname !== base.hostname) return url.href;
  const protocol = base.protocol === 'https:' ? 'wss:' : 'ws:';
  const reached = new URL(`${protocol}//${base.host}${url.pathname}${url.search}`);
  for (const [name, value] of base.searchParams)
    if (!reached.searchParams.has(name)) reached.searchParams.set(name, value);
  return Object.assign(reached, { username: base.username, password: base.password }).href;
}

async function fetchJson(
  base: URL,
  path: string,
  headers: Record<string, string>,
  signal: AbortSignal,
): Promise<unknown> {
  const url = new URL(`${base.origin}${base.pathname.replace(/\/(json(\/\w+)?\/?)?$/, '')}${path}${base.search}`);
  const login = Buffer.from(decodeURIComponent(`${base.username}:${base.password}`)).toString('base64');
  const response = await fetch(url, {
    headers: { ...(base.username && { authorization: `Basic ${login}` }), ...headers },
    // The headers may hold a token, which must not follow a redirect.
    redirect: 'manual',
    signal,
  });
  if (response.status === 401 || response.status === 403) throw new Error(`it answered with HTTP ${response.status}`);
  return response.json().catch(ignore);
}

export async function resolveEndpoint(op: Operation, given: string, headers: Record<string, string>): Promise<string> {
  const base = parseEndpoint(given);
  if (base.protocol.startsWith('ws')) return base.href;
  try {
    const announced =
      VERSION.safeParse(await fetchJson(base, '/json/version', headers, op.signal)).data?.webSocketDebuggerUrl ??
      TARGETS.safeParse(await fetchJson(base, '/json/list', headers, op.signal)).data?.find(
        ({ type }) => type === 'page',
      )?.webSocketDebuggerUrl;
    // A browser that asks its owner for approval announces no address, and accepts only this path.
    return rebaseAddress(base, announced ?? '/devtools/browser');
  } catch (error) {
    const reason = messageOf((error instanceof Error && error.cause) || error) || 'nothing is listening there';
    const hint = reason.includes('HTTP') ? 'Check the token and --cdp-headers.' : SETUP_HINT;
    throw new ReinsError('no_browser', `Found no browser at ${base.host}: ${reason}`, { hint });
  }
}

/** DevToolsActivePort outlasts its browser, so the port is probed too. A bare connection raises no approval prompt. */
async function endpointInFolder(folder: string): Promise<string | undefined> {
  const [port, path = '/devtools/browser'] = (await readFile(join(folder, 'DevToolsActivePort'), 'utf8'))
    .trim()
    .split(/\r?\n/);
  const probe = connect(Number(port), '127.0.0.1');
  await once(probe, 'connect').finally(() => probe.destroy());
  return path.startsWith('/') ? `ws://127.0.0.1:${port}${path}` : undefined;
}

async function endpointAtPort(port: number): Promise<string> {
  const base = parseEndpoint(String(port));
  const version = await fetchJson(base, '/json/version', {}, AbortSignal.timeout(PROBE_LIMIT_MS));
  return rebaseAddress(base, VERSION.parse(version).webSocketDebuggerUrl);
}

/** Looks in each browser's own folder, and then at `ports`. */
export async function findEndpoint(env: Environment, ports: number[]): Promise<string | undefined> {
  for (const place of [...dataFolders(env).map(({ path }) => path), ...ports]) {
    const endpoint = await (typeof place === 'string' ? endpointInFolder(place) : endpointAtPort(place)).catch(ignore);
    if (endpoint) return endpoint;
  }
}

export async function discoverEndpoint(op: Operation, env: Environment, ports: number[]): Promise<string> {
  const endpoint = await op.race(findEndpoint(env, ports));
  if (endpoint) return endpoint;
  throw new ReinsError('no_browser', 'Found no running browser that has remote debugging on.', { hint: SETUP_HINT });
}

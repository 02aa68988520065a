// Who may speak to the HTTP server: checks of the Host, the Origin and the bearer token.
import type { IncomingMessage } from 'node:http';
import { localhostAllowedHostnames, validateHostHeader } from '@modelcontextprotocol/server';
import { ReinsError } from '../base/errors.ts';
import { quote } from '../base/text.ts';
import { isToken } from '../base/tokens.ts';
import { originOf } from '../base/urls.ts';
import { bearerOf, SHORTEST_TOKEN } from '../security/bearer.ts';
import type { Settings } from '../settings/table.ts';

export type Refusal = [status: number, message: string];

export const inBrackets = (host: string) => (/^[\da-f]*:.*:/i.test(host) ? `[${host}]` : host);

function parseAll(entries: string[], setting: string, parse: (entry: string) => string | undefined): string[] {
  return entries.map((entry) => {
    const parsed = entry.includes('*') ? undefined : parse(entry);
    if (parsed) return parsed;
    throw new ReinsError('usage', `Invalid entry ${quote(entry)} in ${setting}.`, {
      hint: 'Hosts look like mcp.example.com, and origins like https://app.example.com. There are no wildcards.',
    });
  });
}

/** `address` is the one that the server is bound to, and `host` the name that it was given as. */
export function createAccessCheck(host: string, address: string, settings: Settings) {
  const { mcpHttpToken: token, mcpHttpAllowedHosts = [], mcpHttpAllowedOrigins = [] } = settings;
  const isLocal = address.startsWith('127.') || address === '::1';
  if (!isLocal && (token?.length ?? 0) < SHORTEST_TOKEN) {
    throw new ReinsError('no_credentials', `Listening on ${host} needs a token, since others can reach it.`, {
      hint: `Set MCP_HTTP_TOKEN to at least ${SHORTEST_TOKEN} random characters.`,
    });
  }
  const hosts = parseAll(
    [...localhostAllowedHostnames(), host, ...mcpHttpAllowedHosts],
    'MCP_HTTP_ALLOWED_HOSTS',
    (entry) => (entry.includes('/') ? undefined : URL.parse(`http://${inBrackets(entry)}`)?.hostname),
  );
  // No origin is allowed by default, not even on loopback, since the pages under test run there.
  const origins = parseAll(mcpHttpAllowedOrigins, 'MCP_HTTP_ALLOWED_ORIGINS', originOf);

  return (request: IncomingMessage): Refusal | undefined => {
    const { method, headers } = request;
    if (!validateHostHeader(headers.host, hosts).ok) return [403, 'This Host is not in MCP_HTTP_ALLOWED_HOSTS.'];
    if (headers.origin !== undefined && !origins.includes(headers.origin))
      return [403, 'This Origin is not in MCP_HTTP_ALLOWED_ORIGINS.'];
    // A browser's preflight never carries the token.
    if (!token || method === 'OPTIONS') return undefined;
    return isToken(bearerOf(request), token) ? undefined : [401, 'The bearer token is missing or wrong.'];
  };
}

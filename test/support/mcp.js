import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect, onTestFinished } from 'vitest';
import { CLI } from './home.js';

async function open(transport, { name = 'test', ...options } = {}) {
  const client = new Client({ name, version: '1' }, options);
  await client.connect(transport);
  onTestFinished(() => client.close());
  const call = (name, given = {}, own) =>
    client.callTool({ name: name.includes('browser_') ? name : `browser_${name}`, arguments: given }, own);
  const textIf = (isError) => async (name, given) => {
    const result = await call(name, given);
    expect(result.isError, `${name}: ${result.content[0].text}`).toBe(isError);
    return result.content[0].text;
  };
  return { client, transport, call, ok: textIf(false), fails: textIf(true) };
}

/** The official client, with a server of its own. `options.name` is the name that it gives. */
export function overStdio({ env, home }, args = [], options = undefined) {
  return open(
    new StdioClientTransport({ command: process.execPath, args: [CLI, 'mcp', ...args], env, cwd: home }),
    options,
  );
}

export async function startHttpServer(reins, args = [], env = {}) {
  const { child, done } = reins.start('mcp', '--transport', 'http', ...args, { env: { MCP_HTTP_PORT: '0', ...env } });
  const stop = () => child.kill() && done;
  onTestFinished(stop);
  const url = await new Promise((resolve, reject) => {
    child.stderr.on('data', (text) => /listening on/.test(text) && resolve(/http:\S+/.exec(text)[0]));
    done.then(({ stderr }) => reject(new Error(stderr)));
  });
  const connect = (headers, options) =>
    open(new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } }), options);
  return { url, connect, stop };
}

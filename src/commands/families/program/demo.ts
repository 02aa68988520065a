import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { json } from 'node:stream/consumers';
import { ignore, messageOf, ReinsError } from '../../../base/errors.ts';
import { packagePath } from '../../../base/package.ts';
import type { BaseContext } from '../../../pipeline/command.ts';
import { parse } from '../../../pipeline/command-line/parse.ts';
import { execute } from '../../../pipeline/execute.ts';
import { print } from '../../../pipeline/reply.ts';
import { serveLocally } from './local-site.ts';

const PASSWORD = 'correct-horse';
const LOGIN_COOKIE = 'sample-shop=ada';
const ORDERS = [
  { item: 'Anvil', price: 40 },
  { item: 'Rope', price: 5 },
];

async function serveShop(port?: number) {
  const page = await readFile(packagePath('assets/demo/shop.html'));
  return serveLocally(async (request, response) => {
    const answer = (status: number, body: object) =>
      void response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
    if (request.url === '/api/orders')
      return answer(200, { orders: request.headers.cookie?.includes(LOGIN_COOKIE) ? ORDERS : null });
    if (request.url !== '/api/login')
      return void response.writeHead(200, { 'content-type': 'text/html; charset=utf-8' }).end(page);
    const { password } = ((await json(request).catch(ignore)) ?? {}) as { password?: string };
    if (password !== PASSWORD) return answer(401, { error: 'wrong password' });
    response.setHeader('set-cookie', `${LOGIN_COOKIE}; Path=/; HttpOnly`);
    answer(200, { orders: ORDERS });
  }, port);
}

export async function serveDemo(port: number, { caller }: BaseContext): Promise<[]> {
  using site = await serveShop(port).catch((error: unknown) => {
    throw new ReinsError('failed', `Cannot listen on port ${port}: ${messageOf(error)}`, {
      hint: 'Choose another with --port.',
    });
  });
  const interrupted = once(process, 'SIGINT');
  caller.progress?.(`The sample shop is at ${site.address.replace('127.0.0.1', 'localhost')}. Ctrl+C stops it.`);
  await interrupted;
  return [];
}

/** Runs in this process, so it leaves the user's sessions alone and nothing behind. */
export async function runDemo({ runtime, caller, options }: BaseContext) {
  using site = await serveShop();
  const steps: { command: string; reply: string }[] = [];
  const run = async (...words: string[]) => {
    const call = parse(words, [...runtime.commands.values()]);
    const reply = await execute(runtime, { ...call, options: { ...options, json: false } }, caller);
    if (reply.error) throw reply.error;
    steps.push({ command: words.join(' '), reply: print(reply).stdout });
  };
  /** The ref that follows this text where a reply first showed it. */
  const ref = (text: string) => {
    const replies = steps.map(({ reply }) => reply).join('\n');
    return /ref=(e\d+)/.exec(replies.slice(replies.indexOf(`${text} [`)))?.[1] ?? text;
  };
  try {
    await run('open', site.address);
    await run('fill', ref('"Email"'), 'ada@example.com');
    await run('fill', ref('"Password"'), 'a-wrong-guess');
    await run('click', ref('button "Sign in"'));
    await run('fill', ref('"Password"'), PASSWORD);
    await run('click', ref('button "Sign in"'));
    await run('click', ref('button "Cancel"'));
    await run('close');
    return steps;
  } finally {
    await runtime.sessions.closeAll();
  }
}

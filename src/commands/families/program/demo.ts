import { readFile } from 'node:fs/promises';
import { json } from 'node:stream/consumers';
import { packagePath } from '../../../base/package.ts';
import type { BaseContext } from '../../../pipeline/command.ts';
import { parse } from '../../../pipeline/command-line/parse.ts';
import { execute } from '../../../pipeline/execute.ts';
import { print } from '../../../pipeline/reply.ts';
import { serveLocally } from './local-site.ts';

const PASSWORD = 'correct-horse';

async function serveShop() {
  const page = await readFile(packagePath('assets/demo/shop.html'));
  return serveLocally(async (request, response) => {
    if (request.url !== '/api/login')
      return void response.writeHead(200, { 'content-type': 'text/html; charset=utf-8' }).end(page);
    const { password } = (await json(request).catch(() => ({}))) as { password?: string };
    const [status, body] =
      password === PASSWORD ? [200, { orders: ['Anvil', 'Rope'] }] : [401, { error: 'wrong password' }];
    response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
  });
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

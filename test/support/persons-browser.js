import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { WebSocket } from 'ws';

/** The least of a CDP client. Errors are results, with `message`. */
export async function cdpClient(url) {
  const socket = new WebSocket(url);
  await once(socket, 'open');
  const waiting = [];
  const events = [];
  socket.on('error', () => {});
  socket.on('message', (data) => {
    const message = JSON.parse(data);
    if (message.id) waiting[message.id - 1](message.result ?? message.error);
    else events.push(message);
  });
  const send = (method, params, sessionId) =>
    new Promise((resolve) => socket.send(JSON.stringify({ id: waiting.push(resolve), method, params, sessionId })));
  return { send, events, close: () => socket.terminate() };
}

/** A browser that someone else started, with a debugging port. */
export async function startPersonsBrowser(env, dataFolder, ...args) {
  const portFile = join(dataFolder, 'DevToolsActivePort');
  rmSync(portFile, { force: true });
  const flags = [
    '--headless',
    '--no-first-run',
    '--use-mock-keychain',
    '--remote-debugging-port=0',
    `--user-data-dir=${dataFolder}`,
  ];
  if (process.getuid?.() === 0) flags.push('--no-sandbox');
  const child = spawn(env.REINS_EXECUTABLE_PATH, [...flags, '--disable-background-networking', ...args], {
    env,
    stdio: 'ignore',
  });
  const exited = once(child, 'exit');
  while (!existsSync(portFile) || !readFileSync(portFile, 'utf8').includes('\n')) {
    if (child.exitCode !== null) throw new Error('The browser did not start.');
    await sleep(50);
  }
  const [port, path] = readFileSync(portFile, 'utf8').split('\n');
  const endpoint = `ws://127.0.0.1:${port}${path}`;
  const { send, close } = await cdpClient(endpoint);
  const pages = async () => (await send('Target.getTargets')).targetInfos.filter(({ type }) => type === 'page');
  async function stop() {
    close();
    child.kill();
    await exited;
  }
  const urls = async () => (await pages()).map((page) => page.url).sort();
  return { port, endpoint, send, pages, urls, stop };
}

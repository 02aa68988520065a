// Starts a WebDriver server, such as WebKitWebDriver or Appium, on a free loopback port.
import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { ignore, ReinsError } from '../base/errors.ts';
import type { Environment } from '../base/home.ts';
import type { Operation } from '../base/operation.ts';
import { send } from '../engines/webdriver/client.ts';
import { BrowserProcess } from './browser-process.ts';

/** The shell ends its process group once the pipe on 3 closes, which it does however this process ends. */
const SUPERVISE = '(read _ <&3; kill -KILL 0) & exec "$0" "$@" 3<&-';

export interface Server {
  url: string;
  stop(): Promise<void>;
}

async function freePort(): Promise<number> {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), 'close');
  return port;
}

export async function startServer(
  op: Operation,
  program: string,
  argsFor: (port: number) => string[],
  env: Environment,
): Promise<Server> {
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  op.step(`launching ${program}`);
  const running = new BrowserProcess('/bin/sh', ['-c', SUPERVISE, program, ...argsFor(port)], env);
  const stop = async () => {
    running.kill();
    await running.exited;
  };
  let ending: string | undefined;
  void running.exited.then((how) => {
    ending = how;
  });
  try {
    await op.poll(async () => ending ?? (await send('GET', `${url}/status`).then(() => true, ignore)));
  } catch (error) {
    await stop();
    throw error;
  }
  if (!ending) return { url, stop };
  const said = running.output.split('\n').filter((line) => line.trim());
  throw new ReinsError('launch_failed', [`Could not start ${program}: ${ending}.`, ...said.slice(-6)].join('\n  '));
}

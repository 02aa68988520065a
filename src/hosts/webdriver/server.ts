// Starts a WebDriver server, such as WebKitWebDriver or Appium, on a free loopback port.
import { ignore } from '../../base/errors.ts';
import type { Environment } from '../../base/home.ts';
import type { Operation } from '../../base/operation.ts';
import { send } from '../../engines/webdriver/client.ts';
import { couldNotStart, freePort, startSupervised } from '../process/supervised.ts';

export interface Server {
  url: string;
  stop(): Promise<void>;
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
  const running = startSupervised(program, argsFor(port), env);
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
  throw couldNotStart(program, ending, running);
}

// Starts a Lightpanda for one session. It has no pipe, so it listens on a loopback port.
import { once } from 'node:events';
import { WebSocket } from 'ws';
import { hasCode, ignore, messageOf, ReinsError } from '../../base/errors.ts';
import type { Environment } from '../../base/home.ts';
import type { Operation } from '../../base/operation.ts';
import { LightpandaBrowser } from '../../engines/cdp/lightpanda.ts';
import type { BrowserDriver, ProxyRoute } from '../../engines/driver.ts';
import { socketTransport } from '../../engines/transport.ts';
import { optionOf, type SettingKey } from '../../settings/table.ts';
import { chooseBrowser, findOnPath } from '../find-browser.ts';
import type { Host, LaunchRequest } from '../host.ts';
import { couldNotStart, freePort, startSupervised } from '../process/supervised.ts';

const HINT = 'Put `lightpanda` on PATH, or name it with --executable-path.';
const UNSUPPORTED_SETTINGS: SettingKey[] = [
  'headed',
  'profile',
  'extensions',
  'caCert',
  'allowFileAccess',
  'webgpu',
  'proxyBypass',
  'ignoreHttpsErrors',
];

async function launch(op: Operation, program: string, flags: string[], env: Environment): Promise<BrowserDriver> {
  const port = String(await freePort());
  op.step(`launching ${program}`);
  const running = startSupervised(program, ['serve', '--host', '127.0.0.1', '--port', port, ...flags], {
    LIGHTPANDA_DISABLE_TELEMETRY: 'true',
    ...env,
  });
  const release = async () => {
    running.kill();
    await running.exited;
  };
  const died = running.exited.then((how) => Promise.reject(new Error(how)));
  const connect = () => {
    const socket = new WebSocket(`ws://127.0.0.1:${port}`, { perMessageDeflate: false });
    return Promise.race([died, once(socket, 'open').then(() => socket, ignore)]);
  };
  try {
    op.waitingFor = 'Lightpanda to start';
    const socket = (await op.poll(connect)) as WebSocket;
    const browser = new LightpandaBrowser(socketTransport(socket), { isAttached: false, release });
    await op.race(browser.start());
    op.waitingFor = '';
    return browser;
  } catch (error) {
    await release();
    if (hasCode(error, 'cancelled')) throw error;
    const how = hasCode(error, 'timeout') ? 'it did not answer' : messageOf(error);
    throw couldNotStart(`${program} as Lightpanda`, how, running, HINT);
  }
}

export async function lightpandaHost(
  { settings, cwd, env }: LaunchRequest,
  proxy: ProxyRoute | undefined,
): Promise<Host> {
  const { executablePath, args = [], userAgent, session } = settings;
  const unsupported = UNSUPPORTED_SETTINGS.find((key) => [settings[key]].flat().some(Boolean));
  if (unsupported)
    throw new ReinsError('usage', `Lightpanda does not support ${optionOf(unsupported)}.`, {
      hint: 'Use --engine chrome.',
    });
  const program = await (executablePath ? chooseBrowser(executablePath, cwd, env) : findOnPath('lightpanda', env));
  if (!program) throw new ReinsError('launch_failed', 'Found no Lightpanda on this machine.', { hint: HINT });
  return {
    kind: 'launched',
    key: JSON.stringify(['lightpanda', session]),
    name: program,
    isAttended: false,
    context: { userAgent },
    open: (op) => launch(op, program, [...(proxy ? ['--http_proxy', proxy.server] : []), ...args], env),
  };
}

// A person's browser with the extension in it. It has no debugging port.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { vi } from 'vitest';
import { pipeTransport } from '../../src/engines/transport.ts';
import { originOfExtension } from '../../src/hosts/extension/folder.ts';
import { createHome } from './home.js';

const until = (look) => vi.waitUntil(look, 30_000);

/** Runs `setup extension`, which picks a free port for this home alone. */
export async function setUpExtension(home) {
  const { stdout } = await home.start(['--json', 'setup', 'extension', '--wait', '0']).done;
  const { folder } = JSON.parse(stdout).data;
  const pairing = JSON.parse(readFileSync(join(folder, 'pairing.json'), 'utf8'));
  return { folder, pairing, origin: originOfExtension(pairing) };
}

export function startBrowser(home, folder, { profile = 'person', flags = ['--headless'], env = {} } = {}) {
  const all = [
    ...['--no-first-run', '--use-mock-keychain', '--password-store=basic', '--disable-background-networking'],
    ...[`--user-data-dir=${join(home.folder, profile)}`, `--load-extension=${folder}`],
    ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
    ...flags,
  ];
  const child = spawn(home.env.REINS_EXECUTABLE_PATH, all, {
    env: { ...home.env, ...env },
    stdio: ['ignore', 'ignore', 'ignore', 'pipe', 'pipe'],
  });
  const exited = once(child, 'exit');
  async function stop() {
    child.kill();
    await exited;
  }
  return { child, stop };
}

/** For the conformance suite: a browser that nothing but the extension can reach. */
export async function extensionEnv() {
  const home = createHome();
  const browser = startBrowser(home, (await setUpExtension(home)).folder, {
    flags: ['--headless', '--window-size=1280,860'],
  });
  await home.start(['setup', 'extension', '--wait', '90s']).done;
  return {
    env: { REINS_HOME: join(home.folder, '.reins'), REINS_CDP: 'extension' },
    close: () => browser.stop().then(home.remove),
  };
}

/** The same browser with a person at it, whom the test plays through a pipe that Reins does not have. */
export function startPerson(home, { folder, origin }, profile) {
  const { child, stop } = startBrowser(home, folder, {
    profile,
    flags: ['--headless', '--remote-debugging-pipe', '--enable-unsafe-extension-debugging', 'about:blank'],
  });
  const pipe = pipeTransport(child.stdio[3], child.stdio[4]);
  const waiting = [];
  pipe.listen({
    onMessage(text) {
      const { id, result, error } = JSON.parse(text);
      if (error) waiting[id - 1]?.reject(new Error(error.message));
      else waiting[id - 1]?.resolve(result);
    },
    onClose() {},
  });
  const send = (method, params, sessionId) =>
    new Promise((resolve, reject) =>
      pipe.send(JSON.stringify({ id: waiting.push({ resolve, reject }), method, params, sessionId })),
    );
  const targets = async (type) => (await send('Target.getTargets', { filter: [{ type }] })).targetInfos;
  async function find(type, url) {
    const look = async () => (await targets(type)).find((target) => target.url === url);
    return (await until(look)).targetId;
  }
  async function evaluate(targetId, expression) {
    const { sessionId } = await send('Target.attachToTarget', { targetId, flatten: true });
    const request = { expression, awaitPromise: true, returnByValue: true, userGesture: true };
    const { result, exceptionDetails } = await send('Runtime.evaluate', request, sessionId);
    await send('Target.detachFromTarget', { sessionId });
    if (exceptionDetails) throw new Error(result.description);
    return result.value;
  }
  const worker = () => find('service_worker', `${origin}/worker.js`);
  async function inWorker(expression) {
    const targetId = await worker();
    // A worker is listed before it has the extension's functions.
    await until(() => evaluate(targetId, '!!globalThis.chrome?.tabs'));
    return evaluate(targetId, expression);
  }
  const ofTab = (url, expression) =>
    inWorker(`chrome.tabs.query({}).then((tabs) => tabs.find(({ url }) => url === ${JSON.stringify(url)}))
      .then((tab) => ${expression})`);
  const badge = (url) => ofTab(url, 'chrome.action.getBadgeText({ tabId: tab.id })');

  return {
    send,
    stop,
    find,
    evaluate,
    worker,
    badge,
    urls: async () => (await targets('page')).map(({ url }) => url),
    group: (url) => ofTab(url, 'tab.groupId < 0 ? null : chrome.tabGroups.get(tab.groupId).then(({ title }) => title)'),
    tooltip: () => inWorker('chrome.action.getTitle({})'),
    /** Gives the id of the page, once it has loaded. */
    async open(url) {
      const { targetId } = await send('Target.createTarget', { url });
      await until(() => ofTab(url, 'tab?.status === "complete"'));
      return targetId;
    },
    /** Presses the extension's button with that tab in front. */
    async press(url) {
      const before = await badge(url);
      await send('Extensions.triggerAction', { id: new URL(origin).host, targetId: await find('tab', url) });
      await until(async () => (await badge(url)) !== before);
    },
  };
}

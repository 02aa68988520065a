// Opt-in: TEST_SELENIUM_JAR names Selenium's server jar. It needs java and chromedriver on PATH.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { expect, onTestFinished } from 'vitest';
import { findOnPath } from '../../src/hosts/find-browser.ts';
import { killTree } from '../../src/hosts/process/browser-process.ts';
import { BROWSER, OFFLINE_FLAGS } from '../support/home.js';
import { skipUnless } from '../support/needs.js';
import { test } from '../support/reins.js';

const JAR = process.env.TEST_SELENIUM_JAR;
const PATIENTLY = { timeout: 180_000, interval: 500 };

async function freePorts(count) {
  const servers = Array.from({ length: count }, () => createServer().listen(0, '127.0.0.1'));
  await Promise.all(servers.map((server) => once(server, 'listening')));
  const ports = servers.map((server) => server.address().port);
  await Promise.all(servers.map((server) => once(server.close(), 'close')));
  return ports;
}

async function startGrid(reins) {
  const [hubPort, publish, subscribe, ...nodePorts] = await freePorts(5);
  const url = `http://127.0.0.1:${hubPort}`;
  const config = reins.file(
    'node.toml',
    `[node]
detect-drivers = false
override-max-sessions = true
max-sessions = 2
[[node.driver-configuration]]
display-name = "chrome"
max-sessions = 2
webdriver-executable = ${JSON.stringify(await findOnPath('chromedriver', process.env))}
stereotype = '{"browserName":"chrome"}'
`,
  );
  const living = new Map();
  function start(role, port, ...more) {
    const java = ['-Djava.net.preferIPv4Stack=true', '-XX:TieredStopAtLevel=1', '-jar', JAR];
    const bus = [
      '--publish-events',
      `tcp://127.0.0.1:${publish}`,
      '--subscribe-events',
      `tcp://127.0.0.1:${subscribe}`,
    ];
    const { pid } = spawn('java', [...java, role, '--host', '127.0.0.1', '--port', String(port), ...bus, ...more], {
      env: { ...reins.env, SE_OFFLINE: 'true', SE_AVOID_STATS: 'true' },
      detached: true,
      stdio: 'ignore',
    });
    living.set(port, pid);
  }
  /** With its drivers and browsers. */
  function kill(port) {
    killTree(living.get(port));
    living.delete(port);
  }
  onTestFinished(() => [...living.keys()].forEach(kill));
  start('hub', hubPort);
  for (const port of nodePorts)
    start('node', port, '--grid-url', url, '--selenium-manager', 'false', '--config', config);

  /** The number of sessions on each node, by its port. */
  async function load() {
    const { value } = await (await fetch(`${url}/status`)).json();
    return new Map(
      value.nodes.map(({ uri, slots }) => [Number(new URL(uri).port), slots.filter(({ session }) => session).length]),
    );
  }
  await expect.poll(async () => (await load()).size, PATIENTLY).toBe(2);
  return { url, load, kill };
}

test('sessions run side by side on a Grid, and outlive a node', {
  timeout: 600_000,
  ...skipUnless(JAR, 'needs TEST_SELENIUM_JAR, java and chromedriver'),
}, async ({ alone: reins, site }) => {
  const grid = await startGrid(reins);
  const options = { binary: BROWSER, args: ['--headless=new', '--no-sandbox', ...OFFLINE_FLAGS] };
  Object.assign(reins.env, {
    REINS_PROVIDER: 'grid',
    REINS_GRID_URL: grid.url,
    REINS_GRID_CAPABILITIES: JSON.stringify({ 'goog:chromeOptions': options }),
    REINS_TIMEOUT: '120s',
  });
  const page = (name) => `<title>${name}</title><button onclick="document.cookie += '${name}=1'">Go</button>`;

  await reins.open(page('a'), '--session', 'a');
  const [doomed] = [...(await grid.load())].find(([, sessions]) => sessions === 1);
  await reins.open(page('b'), '--session', 'b');
  expect([...(await grid.load()).values()]).toEqual([1, 1]);
  await Promise.all(['a', 'b'].map((name) => reins.ok('--session', name, 'click', 'button')));
  expect(await reins.js('document.cookie', '--session', 'a')).toBe('a=1');
  expect(await reins.js('document.cookie', '--session', 'b')).toBe('b=1');

  const underWay = reins.fails('--session', 'a', 'eval', 'fetch("/begun"), new Promise(() => {})');
  await expect.poll(() => site.requests.map(({ url }) => url), PATIENTLY).toContain('/begun');
  grid.kill(doomed);
  expect(await underWay).toMatch(/(was lost|crashed).*next command restores it/s);

  expect(await reins.ok('--session', 'b', 'get', 'title')).toBe('b\n');
  // The hub may go on choosing the dead node for longer than one recovery lasts.
  let reply;
  do reply = await reins.run('--session', 'a', 'get', 'title');
  while (reply.stderr.includes('a node that is down'));
  expect(reply.stdout + reply.stderr).toContain('has been restarted');
  expect(await reins.js('[document.title, document.cookie]', '--session', 'a')).toEqual(['a', 'a=1']);

  await reins.ok('close', '--all');
  const onSurvivor = async () => [...(await grid.load())].find(([port]) => port !== doomed)[1];
  await expect.poll(onSurvivor, PATIENTLY).toBe(0);
});

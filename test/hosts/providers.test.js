import { hash, randomBytes } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import { existsSync, readdirSync, readFileSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, afterEach, beforeAll, describe, expect, onTestFinished } from 'vitest';
import { pauseBeforeRetry, USUAL_RETRIES } from '../../src/hosts/providers/retry.ts';
import { startBrowser } from '../support/clouds/browser.js';
import { AWS_ID, CONTRACTS, KEY, SELF_HOSTED } from '../support/clouds/contracts.js';
import { startFake } from '../support/clouds/fake.js';
import { ON_UNIX } from '../support/needs.js';
import { ROOT, writePrograms } from '../support/programs.js';
import { test } from '../support/reins.js';

const AT_ONCE = { 'retry-after-ms': '1' };
const SECRET = /secret-(key|jwt)/;

let browser;
beforeAll(async () => {
  browser = await startBrowser();
});
afterEach(() => browser.tidy());
afterAll(() => browser.close());

/** Points `reins` at a fake of the provider. No test may break the contract. */
async function use(reins, name, contract = CONTRACTS[name]) {
  const fake = await startFake(contract, browser.endpoint);
  Object.assign(reins.env, { REINS_PROVIDER: name }, contract.env(fake, KEY));
  onTestFinished(() => {
    fake.close();
    expect(fake.breaches).toEqual([]);
  });
  return fake;
}

function writtenBy({ home }) {
  const files = readdirSync(join(home, '.reins'), { recursive: true, withFileTypes: true });
  return files
    .filter((file) => file.isFile())
    .map(({ parentPath, name }) => readFileSync(join(parentPath, name), 'utf8'))
    .join('\n');
}

const daemonOf = async (reins) => (await reins.json('session', 'info')).pid;

/** Variables, and the request that they should give. */
const OPTIONS = {
  browserbase: [
    { BROWSERBASE_PROJECT_ID: 'p1', BROWSERBASE_CONTEXT_ID: 'c1', BROWSERBASE_TIMEOUT_SECONDS: '90' },
    { projectId: 'p1', timeout: 90, browserSettings: { context: { id: 'c1', persist: true } } },
  ],
  kernel: [
    { KERNEL_HEADLESS: 'false', KERNEL_STEALTH: 'TRUE', KERNEL_TIMEOUT_SECONDS: '45', KERNEL_PROFILE_NAME: 'shop' },
    { headless: false, stealth: true, timeout_seconds: 45, profile: { name: 'shop', save_changes: true } },
  ],
  browseruse: [
    { BROWSER_USE_PROFILE_ID: 'p1', BROWSER_USE_PROXY_COUNTRY: 'none', BROWSER_USE_ENABLE_RECORDING: '1' },
    { profileId: 'p1', proxyCountryCode: null, enableRecording: true },
  ],
  browserless: [
    { BROWSERLESS_BROWSER_TYPE: 'chrome', BROWSERLESS_TTL: '60000', BROWSERLESS_STEALTH: 'false' },
    { ttl: 60_000, stealth: false, browser: 'chrome' },
  ],
  agentcore: [
    { AGENTCORE_BROWSER_ID: 'mine', AGENTCORE_PROFILE_ID: 'p-1', AGENTCORE_SESSION_TIMEOUT: '120' },
    { sessionTimeoutSeconds: 120, profileConfiguration: { profileIdentifier: 'p-1' } },
  ],
  grid: [
    { REINS_GRID_CAPABILITIES: '{"platformName":"linux"}' },
    { capabilities: { alwaysMatch: { platformName: 'linux' } } },
  ],
};

describe.each(Object.entries(CONTRACTS))('%s', (name, contract) => {
  test('waits out a rate limit, drives one browser, and releases it', async ({ alone: reins }) => {
    const fake = await use(reins, name);
    const [variables, body] = OPTIONS[name];
    Object.assign(reins.env, variables);
    fake.fail(contract.creates, { status: 429, times: 2, headers: AT_ONCE });
    const opened = await reins.open('<button onclick="this.textContent=`Done`">Go</button>', '--debug');
    expect(await reins.ok('click', 'button')).toContain('Done');
    expect(fake.callsTo(contract.creates).map((call) => call.body)).toMatchObject([body, body, body]);
    expect(opened + (await reins.ok('--json', 'status')) + writtenBy(reins)).not.toMatch(SECRET);
    expect(await reins.run('close')).toMatchObject({ code: 0, stdout: '✓ Browser closed\n', stderr: '' });
    expect(fake.browsers).toMatchObject([{ isRunning: false }]);
    expect(fake.callsTo(/save$/)).toHaveLength(name === 'agentcore' ? 1 : 0);
  });

  test('names bad credentials and a full account, and releases after a failed connect', async ({ alone: reins }) => {
    const fake = await use(reins, name);
    await reins.ok('daemon', 'start');
    expect((await reins.run('open', { env: contract.env(fake, '') })).code).toBe(5);
    const refused = await reins.run('--debug', 'open', { env: contract.env(fake, 'secret-key-wrong') });
    expect(refused).toMatchObject({ code: 5, stderr: expect.stringContaining('Bad key') });

    fake.fail(contract.creates, { status: 429, times: 9, headers: AT_ONCE, message: 'Too many browsers' });
    expect(await reins.fails('open')).toMatch(/HTTP 429: "?Too many browsers/);
    expect(fake.browsers).toEqual([]);

    fake.mend();
    fake.fail(/^WS/, { status: 502, times: 9 });
    const unreached = await reins.fails('open');
    expect(unreached).toContain('HTTP 502');
    expect(fake.browsers).toMatchObject([{ isRunning: false }]);
    expect(refused.stderr + unreached + writtenBy(reins)).not.toMatch(SECRET);
  });
});

describe('a reply that is lost', () => {
  test.for([502, 0])('is not asked for again (%i)', async (status, { alone: reins }) => {
    const fake = await use(reins, 'browserbase');
    fake.fail(CONTRACTS.browserbase.creates, { status, after: true, headers: AT_ONCE });
    expect(await reins.fails('open')).toContain('may have been started');
    expect(fake.browsers).toHaveLength(1);
  });

  test('is asked for again where a token makes that safe', async ({ alone: reins }) => {
    const fake = await use(reins, 'agentcore');
    fake.fail(/start$/, { status: 500, after: true, headers: AT_ONCE });
    await reins.ok('open');
    expect(fake.callsTo(/start$/)).toHaveLength(2);
    expect(fake.browsers).toHaveLength(1);
  });

  test('is never retried after a status that may hide a browser', () => {
    const headers = fc.dictionary(
      fc.constantFrom('x-should-retry', 'retry-after-ms'),
      fc.constantFrom('true', '5', 'x'),
    );
    fc.assert(
      fc.property(
        fc.integer({ min: 400, max: 599 }),
        headers,
        fc.integer({ min: 1, max: 4 }),
        (status, given, tries) => {
          const pause = pauseBeforeRetry(USUAL_RETRIES, { status, headers: new Headers(given) }, tries, false);
          if (status >= 500 || tries > 2) expect(pause).toBeUndefined();
          else if (status === 429) expect(pause).toBeGreaterThan(0);
        },
      ),
    );
  });
});

describe('the browser is released', () => {
  test('when it arrives after the deadline', async ({ alone: reins }) => {
    const fake = await use(reins, 'kernel');
    const gate = new EventEmitter();
    fake.fail(CONTRACTS.kernel.creates, { until: once(gate, 'open') });
    await reins.ok('daemon', 'start');
    expect(await reins.fails('--timeout', '3s', 'open')).toContain('Timed out');
    gate.emit('open');
    await expect.poll(() => fake.browsers).toMatchObject([{ isRunning: false }]);
  });

  test('when the session is idle', async ({ alone: reins }) => {
    const fake = await use(reins, 'browseruse');
    await reins.ok('--idle-timeout', '300ms', 'open');
    await expect.poll(() => fake.browsers).toMatchObject([{ isRunning: false }]);
  });

  test('on a signal', ON_UNIX, async ({ alone: reins }) => {
    const fake = await use(reins, 'kernel');
    await reins.ok('open');
    process.kill(await daemonOf(reins), 'SIGTERM');
    await expect.poll(() => fake.browsers).toMatchObject([{ isRunning: false }]);
  });

  test('by the next session, if the daemon was killed', async ({ alone: reins }) => {
    const fake = await use(reins, 'browserless');
    await reins.ok('open');
    const pid = await daemonOf(reins);
    process.kill(pid, 'SIGKILL');
    await expect.poll(() => expect(() => process.kill(pid, 0)).toThrow() && true).toBe(true);
    await reins.ok('open');
    expect(fake.browsers).toMatchObject([{ isRunning: false }, { isRunning: true }]);
  });

  test('before another replaces it', async ({ alone: reins }) => {
    const fake = await use(reins, 'kernel');
    reins.env.KERNEL_PROFILE_NAME = 'made-once';
    await reins.open('<title>Back</title>');
    fake.browsers[0].socket.terminate();
    await expect.poll(() => reins.ok('status')).toContain('lost');
    expect(await reins.ok('get', 'title')).toContain('Back');
    expect(fake.browsers).toMatchObject([{ isRunning: false }, { isRunning: true }]);
  });

  test('or else that is said, logged and made up for', async ({ alone: reins }) => {
    const fake = await use(reins, 'browserbase');
    await reins.ok('open');
    fake.fail(CONTRACTS.browserbase.stops, { status: 500, times: 3, headers: AT_ONCE });
    const warning = 'Browserbase session s1 could not be released';
    expect((await reins.run('close')).stderr).toContain(warning);
    await expect.poll(() => writtenBy(reins)).toContain(warning);
    const { stdout, stderr } = await reins.run('open');
    expect(stdout + stderr).toContain('s1 had not been released. It has been now.');
    expect(fake.running()).toMatchObject([{ id: 's2' }]);
  });
});

test('a self-hosted Browserless starts a browser for the socket, once its queue has room', async ({ alone: reins }) => {
  const fake = await use(reins, 'browserless', SELF_HOSTED);
  fake.fail(/^WS/, { status: 429 });
  expect(await reins.open('<title>Own</title>')).toContain('Own');
  expect(fake.calls.at(-1).url.searchParams.get('timeout')).toBe('300000');
  await reins.ok('close');
  await expect.poll(() => fake.browsers).toMatchObject([{ isRunning: false }]);
});

test("AgentCore takes the caller's profile and region, not the daemon's keys", async ({ alone: reins }) => {
  const fake = await use(reins, 'agentcore');
  await reins.ok('daemon', 'start', { env: CONTRACTS.agentcore.env(fake, 'secret-key-of-the-daemon') });
  reins.file(
    '.aws/credentials',
    `[work]\naws_access_key_id=${AWS_ID}\naws_secret_access_key=${KEY}\naws_session_token=t0ken\n`,
  );
  const env = { ...CONTRACTS.agentcore.env(fake, ''), AWS_PROFILE: 'work', AGENTCORE_REGION: 'eu-west-1' };
  await reins.ok('open', { env });
  expect(fake.callsTo(/^WS/)[0].headers).toMatchObject({
    authorization: expect.stringContaining('/eu-west-1/'),
    'x-amz-security-token': 't0ken',
  });
});

test('bad settings are refused before anything is rented', async ({ alone: reins }) => {
  const fake = await use(reins, 'kernel');
  await reins.ok('daemon', 'start');
  expect(await reins.fails('open', { env: { KERNEL_TIMEOUT_SECONDS: '5m' } })).toContain('KERNEL_TIMEOUT_SECONDS');
  expect(await reins.fails('--proxy', fake.origin, 'open')).toContain('another machine');
  expect(await reins.fails('--engine', 'firefox', 'open')).toContain('cannot be combined');
  expect(await reins.fails('-p', 'grid', 'open')).toContain('--grid-url');
  expect(fake.calls).toEqual([]);
});

test('a full Grid means waiting, its session is kept alive, and a dead node is noticed', async ({ alone: reins }) => {
  const fake = await use(reins, 'grid');
  const other = fake.make();
  expect(await reins.fails('--timeout', '3s', 'open')).toContain('is full');
  const looks = fake.calls.length;
  const waiting = reins.ok('open');
  await expect.poll(() => fake.calls.length).toBeGreaterThan(looks + 1);
  expect(fake.callsTo(/^POST/)).toEqual([]);
  fake.end(other.id);
  await waiting;
  await expect.poll(() => fake.callsTo(/timeouts$/).length).toBeGreaterThan(1);
  fake.fail(/timeouts$/, { status: 500, times: 3 });
  await expect.poll(() => reins.ok('status')).toContain('lost');
});

test('files are uploaded by content, and what cannot cross is refused', async ({ alone: reins, site }) => {
  const fake = await use(reins, 'kernel');
  site.route('/file', (_, response) => response.writeHead(200, { 'content-disposition': 'attachment' }).end('x'));
  await reins.open('<input type=file multiple onchange="changed = true"><button>Pick</button><a href=/file>Get</a>');
  const bytes = randomBytes(1_000_000);
  await reins.ok('upload', 'input', reins.file("phöto '1'.png", bytes), reins.file('empty.txt', ''));
  const received = await reins.js(`changed && Promise.all([...document.querySelector('input').files].map(async (file) =>
    [file.name, file.type, btoa(String.fromCharCode(...new Uint8Array(await crypto.subtle.digest('SHA-256', await file.arrayBuffer()))))]))`);
  expect(received).toEqual([
    ["phöto '1'.png", 'image/png', hash('sha256', bytes, 'base64')],
    ['empty.txt', 'text/plain', hash('sha256', '', 'base64')],
  ]);
  expect(fake.methods).not.toContain('DOM.setFileInputFiles');

  const huge = reins.file('huge.bin', '');
  truncateSync(huge, 51 * 2 ** 20);
  expect(await reins.fails('upload', 'input', huge)).toContain('at most 50 MB');
  expect(await reins.fails('upload', 'button', 'empty.txt')).toContain('another machine');
  expect(await reins.fails('download', 'a', 'got.txt')).toContain('another machine');
  expect(existsSync(join(reins.home, 'got.txt'))).toBe(false);
});

describe('Lightpanda', ON_UNIX, () => {
  function install(reins) {
    const bin = writePrograms(reins.home, {
      lightpanda: `exec "${process.execPath}" "${join(ROOT, 'test/support/clouds/lightpanda.js')}" "$@"`,
    });
    const record = join(reins.home, 'started.json');
    Object.assign(reins.env, { PATH: bin, REINS_EXECUTABLE_PATH: '', REINS_ENGINE: 'lightpanda' });
    Object.assign(reins.env, { FAKE_BROWSER: browser.endpoint, FAKE_RECORD: record });
    return () => JSON.parse(readFileSync(record, 'utf8'));
  }

  test('runs the loop, refuses what it lacks, and ends with the session', async ({ alone: reins }) => {
    const started = install(reins);
    await reins.open('<button onclick="this.textContent=`Done`">Go</button><iframe srcdoc="<p>Framed"></iframe>');
    expect(await reins.ok('click', await reins.ref('Go'))).toContain('Done');
    expect(await reins.ok('snapshot')).not.toContain('Framed');
    expect(started()).toMatchObject({ host: '127.0.0.1', telemetryOff: 'true' });
    for (const command of [['screenshot'], ['pdf', 'a.pdf'], ['tab', 'new']])
      expect(await reins.fails(...command)).toMatch(/Lightpanda.*--engine chrome/s);
    await reins.ok('close');
    expect(() => process.kill(started().pid, 0)).toThrow();
  });

  test('says why it did not start', async ({ alone: reins }) => {
    install(reins);
    expect(await reins.fails('--args=--timeout=5', 'open')).toMatch(/Could not start .* exited with code 1/);
    expect(await reins.fails('--headed', 'open')).toContain('does not support --headed');
    expect(await reins.fails('open', { env: { PATH: reins.home } })).toContain('Found no Lightpanda');
  });
});

import { request } from 'node:http';
import jpeg from 'jpeg-js';
import { PNG } from 'pngjs';
import { expect } from 'vitest';
import { connect } from '../../dist/lib/index.js';
import { COMMAND } from '../../src/commands/registry.ts';
import { checkToolSettings } from '../../src/pipeline/checks/tool-settings.ts';
import { overStdio, startHttpServer } from '../support/mcp.js';
import { elementsIn, test } from '../support/reins.js';
import { serveShop } from '../support/shop.js';

const TOKEN = 'a-token-for-this-test';

async function placeOrder({ ok, call }, site) {
  const refIn = (text, name) => elementsIn(text).findLast((element) => element.name === name).ref;
  const login = await ok('open', { url: serveShop(site).login });
  await ok('fill', { selector: refIn(login, 'Password'), text: 'wrong' });
  expect(await ok('click', { selector: refIn(login, 'Sign in') })).toMatch(/401.*Wrong password/s);
  await ok('fill', { selector: refIn(login, 'Password'), text: 'correct-horse' });
  const orders = await ok('press', { keys: 'Enter' });
  await ok('select', { selector: '#size', values: ['Large'] });
  expect((await call('click', { selector: refIn(orders, 'Place order') })).structuredContent).toMatchObject({
    success: true,
    report: { changes: [expect.stringContaining('Order placed')] },
  });
  expect(await ok('eval', { script: 'size.value' })).toBe('"Large"');
  expect(await call('click', { selector: refIn(login, 'Sign in') })).toMatchObject({
    isError: true,
    structuredContent: { code: 'stale_ref' },
  });
}

test('a task over stdio starts the daemon that the command line uses', async ({ alone, site }) => {
  await placeOrder(await overStdio(alone), site);
  expect(await alone.ok('get', 'text', '#outcome')).toBe('Order placed\n');
});

test('a client of the newest protocol is served too', async ({ reins, site }) => {
  const { ok } = await overStdio(reins, [], { versionNegotiation: { mode: { pin: '2026-07-28' } } });
  expect(await ok('open', { url: serveShop(site).login })).toContain('button "Sign in"');
});

test('the core tools fit in 14 KB, and say which only read', async ({ reins }) => {
  const { client } = await overStdio(reins);
  const { tools } = await client.request({ method: 'tools/list' });
  expect(Buffer.byteLength(JSON.stringify(tools))).toBeLessThanOrEqual(14_000);
  expect(tools.map(({ name }) => name)).toEqual(
    expect.arrayContaining(['extract', 'batch', 'upload', 'download', 'hover'].map((name) => `browser_${name}`)),
  );
  const hints = Object.fromEntries(tools.map(({ name, annotations }) => [name.slice('browser_'.length), annotations]));
  expect(hints).toMatchObject({
    snapshot: { readOnlyHint: true, openWorldHint: true },
    click: { readOnlyHint: false, openWorldHint: true },
    wait: { readOnlyHint: false },
    help: { readOnlyHint: true, openWorldHint: false },
  });
  await expect(client.callTool({ name: 'browser_frame' })).rejects.toThrow('--tools tabs');
});

test('profiles combine, and `all` has a tool for every method of the library on its one page', async ({ reins }) => {
  const namesIn = async (profiles) => {
    const { client } = await overStdio(reins, ['--tools', profiles]);
    const { tools, nextCursor } = await client.request({ method: 'tools/list' });
    expect(nextCursor).toBeUndefined();
    return tools.map(({ name }) => name.slice('browser_'.length).replace(/_(.)/g, (_, letter) => letter.toUpperCase()));
  };
  const some = await namesIn('tabs,mobile');
  expect(some).toEqual(expect.arrayContaining(['frame', 'mouseMove']));
  expect(some).not.toContain('click');
  const methods = Object.keys(await connect({ env: reins.env })).filter((name) => name !== 'dispose');
  expect(await namesIn('all')).toEqual([...methods, 'toolsProfiles']);
});

test("agent-browser's names and fields work under its prefix", async ({ reins, site }) => {
  const { call, ok, fails } = await overStdio(reins, ['--tool-prefix', 'agent_browser_', '--tools', 'all']);
  await ok('agent_browser_open', { url: serveShop(site).orders, timeoutMs: 60_000 });
  const snapshot = await ok('agent_browser_snapshot', { includeUrls: true });
  expect([snapshot.includes('/invoice'), snapshot.includes('Anvil')]).toEqual([true, false]);
  await ok('agent_browser_type', { selector: '#note', text: 'a', delayMs: 1 });
  await ok('agent_browser_press', { key: 'b' });
  await ok('agent_browser_storage_set', { storageType: 'session', key: 'a', value: 'b' });
  await ok('agent_browser_set_media', { colorScheme: 'dark', reducedMotion: 'reduce' });
  const media = 'matchMedia("(prefers-color-scheme: dark) and (prefers-reduced-motion)").matches';
  expect(await reins.js(`[sessionStorage.a, localStorage.length, ${media}]`)).toEqual(['b', 0, true]);
  await ok('agent_browser_wait_ms', { ms: 1 });
  await ok('agent_browser_wait_for_selector', { selector: '#none', state: 'detached' });
  expect(await fails('agent_browser_wait_for_text', { text: 'Never', waitTimeoutMs: 300 })).toContain('300ms');
  expect((await call('agent_browser_eval', { script: 'note.value' })).structuredContent).toMatchObject({
    exitCode: 0,
    stdout: '"ab"\n',
    response: { success: true, data: { result: 'ab' } },
  });
});

test('replies are budgeted, and say so', async ({ reins }) => {
  await reins.open(Array.from({ length: 4000 }, (_, at) => `<p><button>Button number ${at}</button></p>`).join(''));
  const { ok, call } = await overStdio(reins);
  const snapshot = await ok('snapshot');
  expect(Buffer.byteLength(snapshot)).toBeLessThanOrEqual(4800);
  expect((await ok('snapshot', { maxTokens: 3000 })).length).toBeGreaterThan(4800);
  const { content, structuredContent } = await call('get_text', { selector: 'body' });
  expect(content[0].text).toMatch(/\[Cut after 40000 of \d+ characters/);
  expect(structuredContent).toMatchObject({ data: null, truncated: true });
});

test("a cookie's value is in no part of a result", async ({ reins }) => {
  await reins.open('<script>document.cookie = "id=" + "hunter" + 2</script>');
  const { call } = await overStdio(reins, ['--tools', 'all', '--json']);
  for (const result of [await call('cookies_get'), await call('batch', { commands: ['cookies --json'] })]) {
    expect(result.content[0].text).toContain('id=');
    expect(JSON.stringify(result)).not.toContain('hunter2');
  }
});

test('a screenshot is an image, scaled to the cap with the scale given', async ({ reins }) => {
  await reins.open('<body style="margin:0;height:3136px;background:linear-gradient(red 50%, blue 50%)">');
  const { call } = await overStdio(reins);
  expect((await call('screenshot')).structuredContent.images).toEqual([{ width: 1280, height: 720, scale: 1 }]);
  for (const [path, decode] of [
    ['a.png', PNG.sync.read],
    ['a.jpg', jpeg.decode],
  ]) {
    const { content } = await call('screenshot', { full: true, path });
    expect(content[0].text).toContain('scaled by 0.5, to 640×1568');
    const { width, height, data } = decode(Buffer.from(content[1].data, 'base64'));
    expect([width, height, data[0] > 240, data.at(-2) > 240, data.at(-4) < 15]).toEqual([640, 1568, true, true, true]);
  }
});

test('arguments tighten limits, and never loosen them', async ({ reins, site }) => {
  await reins.open('<title>Here</title>');
  const { ok, fails } = await overStdio(reins, ['--timeout', '20s', '--tools', 'all']);
  expect(await ok('get_title', { timeout: 15_000, extraArgs: ['--settle', 'none'] })).toBe('Here');
  expect(await fails('get_title', { timeout: 60_000 })).toContain('at most 20000');
  expect(await fails('open', { executablePath: 'true' })).toContain('Only whoever starts the server');
  for (const extraArgs of [
    ['--config', 'a.json'],
    ['--allow-file-access'],
    ['--args=--mute-audio'],
    ['--proxy', site.origin],
  ]) {
    expect(await fails('open', { extraArgs })).toContain('only whoever starts the server can');
    expect(await fails('batch', { commands: [['open', ...extraArgs]] })).toContain(
      'only whoever starts the server can',
    );
  }
  expect(await fails('upgrade', { source: 'a.tgz', dryRun: true })).toContain('cannot choose what to install');
  expect(await fails('click', { selecter: 'a' })).toContain('Did you mean selector?');
  expect(await fails('eval', { extraArgs: ['--stdin'] })).toContain('no standard input');
});

test('a call may attach only to loopback', () => {
  // The rule alone is asked, so nothing is ever sent to these addresses.
  const limits = { settings: {}, sources: {} };
  const callsTo = (endpoint) => [
    { command: COMMAND.open, input: {}, options: { cdp: endpoint } },
    { command: COMMAND.connect, input: { endpoint }, options: {} },
  ];
  for (const call of ['9222', 'ws://127.0.0.1:9222/x', 'localhost:9222', 'http://[::1]:9222'].flatMap(callsTo))
    expect(checkToolSettings(call, limits)).toEqual(call);
  for (const call of ['ws://browser.invalid', 'localhost.invalid:9222', 'ws://localhost@browser.invalid'].flatMap(
    callsTo,
  ))
    expect(() => checkToolSettings(call, limits)).toThrow('only to a browser on this machine');
});

test('a long call sends progress, and cancelling it frees the tab', async ({ reins }) => {
  await reins.open('<title>Here</title>');
  const { call, ok } = await overStdio(reins);
  const cancel = new AbortController();
  const script = 'new Promise(() => { self.started = true })';
  const running = call('eval', { script, timeout: '10m' }, { signal: cancel.signal, onprogress: () => cancel.abort() });
  await expect(running).rejects.toThrow(/abort/i);
  expect(await ok('eval', { script: '1 + 1' })).toBe('2');
});

test('`mcp call` runs one tool', async ({ reins, site }) => {
  expect(await reins.ok('mcp', 'call', 'browser_open', JSON.stringify({ url: serveShop(site).login }))).toContain(
    'Email',
  );
  expect((await reins.json('mcp', 'call', 'agent_browser_get_title')).structuredContent.stdout).toBe('Sign in\n');
  expect((await reins.run('mcp', 'call', 'click', '{"selector":"@e99"}')).code).toBe(1);
  expect((await reins.run('mcp', 'call', 'browser_clik')).code).toBe(2);
  const piped = await reins.ok('mcp', 'call', 'agent_browser_get_text', '-', { stdin: '{"selector":"h1"}' });
  expect(JSON.parse(piped)).toMatchObject({ isError: false, content: [{ text: 'Sign in' }] });
  expect((await reins.run('mcp', 'call', 'get_text', '-', { stdin: '["h1"]' })).code).toBe(2);
  expect(await reins.fails('mcp', 'call', '--tools', 'network', 'get_title')).toContain('--tools core');
});

test('two HTTP clients at once stay apart, and their sessions end with them', async ({ alone, site }) => {
  await alone.open('<title>Shell</title>');
  const server = await startHttpServer(alone, ['--tools', 'all'], { MCP_HTTP_TOKEN: TOKEN });
  const headers = { authorization: `Bearer ${TOKEN}` };
  const [one, two] = await Promise.all([
    server.connect(headers),
    server.connect(headers, { versionNegotiation: { mode: 'auto' } }),
  ]);
  await Promise.all([placeOrder(one, site), two.ok('open', { url: site.route('/other', '<title>Other</title>') })]);
  const seen = (client) => client.ok('eval', { script: 'document.title + " " + document.cookie', session: 'default' });
  expect([await seen(one), await seen(two)]).toEqual(['"Orders user=ada"', '"Other "']);
  expect(await two.fails('batch', { commands: ['close --all', 'get title --session default'] })).toContain('2 of 2');
  await expect(two.call('session_list')).rejects.toThrow('Unknown tool');
  expect(await two.fails('open', { url: `file://${alone.file('own.html', 'Mine')}` })).toContain('--allow-file-access');
  await two.ok('close', { all: true });
  expect(await two.fails('get_title')).toContain('No browser is open');
  expect([await one.ok('get_title'), await alone.ok('get', 'title')]).toEqual(['Orders', 'Shell\n']);

  await two.ok('open', { session: 'second' });
  await one.transport.terminateSession();
  expect((await server.stop()).code).toBe(0);
  expect((await alone.json('close', '--all')).sessions).toEqual(['default']);
});

test('a foreign Host, a foreign Origin and a missing token are refused', async ({ alone }) => {
  const { url } = await startHttpServer(alone, [], {
    MCP_HTTP_TOKEN: TOKEN,
    MCP_HTTP_ALLOWED_HOSTS: 'mcp.test:8443',
    MCP_HTTP_ALLOWED_ORIGINS: 'https://app.test/',
  });
  const params = { protocolVersion: '2025-11-25', capabilities: {}, clientInfo: { name: 'test', version: '1' } };
  const usual = {
    authorization: `Bearer ${TOKEN}`,
    accept: 'application/json, text/event-stream',
    'content-type': 'application/json',
  };
  const status = (headers) =>
    new Promise((resolve, reject) => {
      request(url, { method: 'POST', headers: { ...usual, ...headers } }, (response) =>
        resolve(response.resume().statusCode),
      )
        .on('error', reject)
        .end(JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'initialize', params }));
    });
  expect(url).toMatch(/^http:\/\/127\.0\.0\.1:/);
  for (const [headers, expected] of [
    [{}, 200],
    [{ host: 'mcp.test', origin: 'https://app.test' }, 200],
    [{ host: 'other.test' }, 403],
    [{ origin: 'https://other.test' }, 403],
    [{ origin: 'http://localhost:3000' }, 403],
    [{ authorization: '' }, 401],
    [{ authorization: 'Bearer wrong' }, 401],
    [{ 'mcp-session-id': 'unknown' }, 404],
  ])
    expect(await status(headers), JSON.stringify(headers)).toBe(expected);
  expect(await alone.fails('mcp', '--transport', 'http', '--host', '0.0.0.0')).toContain('needs a token');
});

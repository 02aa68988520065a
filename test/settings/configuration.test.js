import { join } from 'node:path';
import { fromJsonSchema } from '@modelcontextprotocol/server';
import { expect } from 'vitest';
import { generatedFiles } from '../../dist/lib/reference.js';
import { test } from '../support/reins.js';

test('options outrank variables, the project and the user, and `config show` says which won', async ({ alone }) => {
  const shown = async (...args) => (await alone.json('config', 'show', ...args)).settings.userAgent;
  const theirs = alone.file('.agent-browser/config.json', '{"userAgent": "1"}');
  expect(await shown()).toEqual({ value: '1', source: theirs });
  for (const [value, name] of [
    ['2', '.reins/config.json'],
    ['3', 'agent-browser.json'],
    ['4', 'reins.json'],
  ]) {
    const source = alone.file(name, JSON.stringify({ userAgent: value }));
    expect(await shown()).toEqual({ value, source });
  }
  expect((await shown('--config', theirs)).value).toBe('1');
  for (const source of ['AGENT_BROWSER_USER_AGENT', 'REINS_USER_AGENT']) {
    alone.env[source] = source;
    expect(await shown()).toEqual({ value: source, source });
  }
  expect(await shown('--user-agent', '5')).toEqual({ value: '5', source: '--user-agent' });
});

test('a boolean takes an optional value', async ({ alone }) => {
  alone.file('reins.json', '{"headed": true}');
  const headed = async (...args) => (await alone.json(...args)).settings.headed.value;
  expect(await headed('config')).toBe(true);
  for (const off of [['--headed', 'false'], ['--headed=false'], ['--no-headed']]) {
    expect(await headed(...off, 'config')).toBe(false);
    expect(await headed('config', ...off)).toBe(false);
  }
});

test('a file found in the working folder sets only harmless keys, and paths go by their file', async ({ alone }) => {
  const path = alone.file('app/reins.json', '// ours\r\n{"downloadPath": "out", "user_agent": "x",}');
  const { stdout, stderr } = await alone.run('config', { cwd: join(alone.home, 'app') });
  expect(stdout).not.toContain('downloadPath');
  expect(stderr).toContain('"downloadPath" is ignored');
  expect(stderr).toContain('line 2, column 39: unknown key "user_agent". Did you mean "userAgent"?');
  expect((await alone.json('config', '--config', path)).settings.downloadPath.value).toBe(join(alone.home, 'app/out'));
});

test('a file may name a setting as its option does, and give a port as a number', async ({ alone }) => {
  const path = alone.file('ci.json', '{"device": "iPad Pro", "initScript": "a.js", "cdp": 9}');
  expect((await alone.json('config', '--config', path)).settings).toMatchObject({
    iosDevice: { value: 'iPad Pro' },
    initScripts: { value: [join(alone.home, 'a.js')] },
    cdp: { source: path },
  });
  alone.file('ci.json', '{"device": "a", "iosDevice": "b"}');
  expect(await alone.fails('config', '--config', path)).toContain('sets "iosDevice" a second time');
});

test.for([
  ['{\n  "headed": true\n  "debug": true\n}', 'line 3, column 3: comma expected'],
  ['{\n  "headed": "maybe"\n}', 'line 2, column 13) "maybe": expected true or false'],
  ['{"headed": true, "headed": false}', 'column 18: the key "headed" is given twice'],
  ['{“headed”: true}', 'line 1, column 2: invalid symbol'],
  [Buffer.from('\ufeff{"headed": true}', 'utf16le'), 'not UTF-8'],
  ['', 'it is empty'],
  ['[]', 'must hold a JSON object'],
])('an invalid file is an error with its name and the place: %#', async ([content, message], { alone }) => {
  const path = alone.file('reins.json', content);
  const { code, stderr } = await alone.run('--headed', 'get', 'url');
  expect([code, stderr]).toEqual([2, expect.stringContaining(message)]);
  expect(stderr).toContain(path);
});

test('help works beside a broken file', async ({ alone }) => {
  alone.file('reins.json', '{');
  const lines = (await alone.ok('--help')).split('\n');
  expect(lines.length).toBeLessThan(40);
  expect(lines.filter((line) => line.length > 100)).toEqual([]);
});

test('`config show` hides secrets', async ({ alone }) => {
  Object.assign(alone.env, {
    MCP_HTTP_TOKEN: 'hunter2',
    REINS_PROXY: 'http://ada:hunter2@127.0.0.1:9',
    REINS_CDP: 'ws://127.0.0.1:9/?key=hunter2',
    REINS_CDP_HEADERS: '{"Authorization": "hunter2"}',
  });
  const text = await alone.ok('config', 'show');
  expect(text).toMatch(/mcpHttpToken .* MCP_HTTP_TOKEN/);
  expect(text + (await alone.ok('config', 'show', '--all', '--json'))).not.toContain('hunter2');
});

test('the JSON Schema accepts what Reins accepts, and finds mistakes', async ({ alone }) => {
  const schema = fromJsonSchema(JSON.parse(generatedFiles()['reins.schema.json']));
  const isValid = async (config) => !(await schema['~standard'].validate(config)).issues;
  const good = {
    $schema: 'x',
    headed: true,
    timeout: '30s',
    settleMs: 5,
    mcpHttpAllowedHosts: ['a'],
    cdpHeaders: { a: 'b' },
  };
  expect(await isValid(good)).toBe(true);
  expect((await alone.run('config', '--config', alone.file('good.json', JSON.stringify(good)))).stderr).toBe('');
  for (const bad of [{ heded: true }, { settle: 'soon' }, { timeout: 'long' }, { screenshotQuality: 101 }])
    expect(await isValid(bad), JSON.stringify(bad)).toBe(false);
});

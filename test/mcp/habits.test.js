// What real clients do, played by the official one. `npm run test:clients` runs the real ones.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect, onTestFinished } from 'vitest';
import { CLI } from '../support/home.js';
import { overStdio } from '../support/mcp.js';
import { ON_LINUX } from '../support/needs.js';
import { test } from '../support/playwright.js';
import { writePrograms } from '../support/programs.js';

const NEWEST = { versionNegotiation: { mode: { pin: '2026-07-28' } } };

test.for([
  ['claude-code', [], {}, false],
  ['codex-mcp-client', [], NEWEST, false],
  ['claude-code', ['--structured', 'on'], {}, true],
  ['claude-code-helper', [], {}, true],
  ['a-program', ['--structured', 'off'], {}, false],
])('whether %s with %j gets structuredContent', async ([name, args, options, gets], { reins }) => {
  await reins.open('<h1>Home</h1>');
  const { call } = await overStdio(reins, args, { name, ...options });
  const [shot, failed] = [await call('screenshot'), await call('click', { selector: 'e99' })];
  expect(shot.content.map(({ type }) => type)).toEqual(['text', 'image']);
  expect([shot.structuredContent?.success, failed.structuredContent?.success]).toEqual(
    gets ? [true, false] : [undefined, undefined],
  );
});

test('a field that a client adds is ignored, and one that is misspelt or loosens a limit is not', async ({ reins }) => {
  await reins.open('<title>Home</title><button onclick="document.title = `Pressed`">Go</button>');
  const { ok, fails } = await overStdio(reins);
  expect(await fails('click', { selector: 'button', buton: 'right' })).toContain('Did you mean button?');
  expect(await fails('click', { selector: 'button', allowFileAccess: true })).toContain('Only whoever starts');
  expect(await ok('get_title', { wait_for_previous: true })).toBe('Home');
  expect(await ok('get_title', { explanation: 'To see' })).toMatch(/^Home\n⚠ Ignored "explanation"/);
});

test("a window opens on the client's display, which it did not pass on", ON_LINUX, async ({ alone }) => {
  const bin = writePrograms(alone.home, { browser: 'echo "$DISPLAY|$PRIVATE" > "$HOME/given"; exit 1' });
  const client = new Client({ name: 'test', version: '1' });
  const script = 'env -u DISPLAY -u PRIVATE "$0" "$1" mcp; exit';
  const env = { ...alone.env, DISPLAY: ':4321', PRIVATE: 'kept', REINS_EXECUTABLE_PATH: join(bin, 'browser') };
  await client.connect(new StdioClientTransport({ command: 'sh', args: ['-c', script, process.execPath, CLI], env }));
  onTestFinished(() => client.close());
  await client.callTool({ name: 'browser_open', arguments: { headed: true } });
  expect(readFileSync(join(alone.home, 'given'), 'utf8')).toBe(':4321|\n');
});

async function press(browser, url, name) {
  const page = await browser.newPage();
  await page.goto(url);
  await page.getByRole('button', { name, exact: true }).click();
  return page;
}

const linkIn = (text) => /http:\S+/.exec(text)[0];

test('a hand-off gives its link to the model, and a second call waits for the person', async ({ reins, browser }) => {
  await reins.open('<title>Home</title>');
  const { call, ok, fails } = await overStdio(reins, ['--tools', 'all', '--structured', 'on'], {
    name: 'gemini-cli-mcp-client',
  });
  const { content, structuredContent } = await call('handoff', { message: 'Log in' }, { onprogress() {} });
  expect(structuredContent.data).toEqual({ done: false, url: linkIn(content[0].text) });
  expect(await fails('get_title')).toContain('handed to a person');

  const cancel = new AbortController();
  const abandoned = call('handoff', {}, { signal: cancel.signal, onprogress: () => cancel.abort() });
  await expect(abandoned).rejects.toThrow(/abort/i);
  const waiting = ok('handoff');
  await press(browser, structuredContent.data.url, 'Done');
  expect(await waiting).toContain('handed the tab back');

  await press(browser, linkIn(await ok('handoff', { message: 'Pay' })), 'Decline');
  // The model is told of an end that it did not wait for, once.
  await expect.poll(async () => (await call('get_title')).content[0].text).toMatch(/declined.*Home/s);
  expect(await ok('get_title')).toBe('Home');
});

test('a client that shows progress gets the link there, in a call that waits', async ({ reins, browser }) => {
  await reins.open('<title>Home</title>');
  const { call } = await overStdio(reins, ['--tools', 'state']);
  let shown = '';
  const waiting = call('handoff', {}, { onprogress: ({ message }) => (shown = message) });
  await expect.poll(() => shown).toContain('http:');
  await press(browser, linkIn(shown), 'Done');
  expect((await waiting).structuredContent.data.done).toBe(true);
});

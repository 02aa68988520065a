// Windows's own Node, under wine. No Windows browser runs here, so it attaches to this machine's Chromium.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  closeSync,
  copyFileSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  openSync,
  readFileSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir, userInfo } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { startBrowser } from '../support/clouds/browser.js';
import { removeFolder } from '../support/folders.js';
import { CLI } from '../support/home.js';
import { serveShop } from '../support/shop.js';
import { startSite } from '../support/site.js';

const folder = mkdtempSync(join(tmpdir(), 'rt-wine-'));
const DRIVE_C = join(folder, 'prefix/drive_c');
const RUN_FOLDER = join(DRIVE_C, 'users', userInfo().username, '.reins/run');
const ENV = {
  PATH: process.env.PATH,
  HOME: folder,
  LANG: 'C.UTF-8',
  WINEPREFIX: join(folder, 'prefix'),
  WINEDEBUG: '-all',
  // Wine would offer to download the first two.
  WINEDLLOVERRIDES: 'mscoree=;mshtml=;winemenubuilder.exe=',
};
const onDriveZ = (path) => `Z:${path.replaceAll('/', '\\')}`;
const NODE = onDriveZ(process.env.WINDOWS_NODE);

let runs = 0;

/** The output goes to files, since Node under wine cannot use a Unix pipe. */
async function run([program, ...args], env) {
  const paths = ['out', 'err'].map((name) => join(folder, `${++runs}.${name}`));
  const files = paths.map((path) => openSync(path, 'w'));
  const cwd = existsSync(DRIVE_C) ? DRIVE_C : folder;
  const [code] = await once(
    spawn(program, args, { cwd, env: { ...ENV, ...env }, stdio: ['ignore', ...files] }),
    'exit',
  );
  for (const file of files) closeSync(file);
  const [stdout, stderr] = paths.map((path) => readFileSync(path, 'utf8'));
  return { code, stdout, stderr };
}

async function succeed(command, env) {
  const { code, stdout, stderr } = await run(command, env);
  expect(code, `${command.join(' ')}\n${stdout}${stderr}`).toBe(0);
  return stdout;
}

const reins = (...words) => ['wine', NODE, onDriveZ(CLI), ...words];
const ok = (...words) => succeed(reins(...words));

async function overMcp(...calls) {
  const client = onDriveZ(join(import.meta.dirname, 'mcp-on-windows.js'));
  return JSON.parse(await succeed(['wine', NODE, client, onDriveZ(CLI), JSON.stringify(calls)]));
}

let [browser, site, shop] = [];

beforeAll(async () => {
  [browser, site] = await Promise.all([startBrowser(), startSite()]);
  shop = serveShop(site);
  mkdirSync(ENV.WINEPREFIX);
  // Wine's own server would otherwise stop and start again between two commands.
  await succeed(['wineserver', '--persistent']);
  await succeed(['wine', 'wineboot', '--init']);
  await succeed(['wine', 'winecfg', '-v', 'win10']);
}, 300_000);

afterEach(() => run(reins('close', '--all')));

afterAll(async () => {
  // This ends the programs of the test's own prefix, and no others.
  await run(['wineserver', '--kill']);
  await browser?.close();
  site?.close();
  await removeFolder(folder);
});

test('the daemon starts behind a named pipe, runs the loop, and ends with its session', async () => {
  expect((await run(reins('get', 'title'))).code).toBe(3);
  expect(await ok('--cdp', browser.endpoint, 'open', shop.login)).toContain('textbox "Password" [ref=e3]');
  await ok('fill', 'e2', 'zoë@example.com');
  expect(await ok('get', 'value', 'e2')).toBe('zoë@example.com\n');
  expect(await ok('click', 'e4')).toMatch(/401.*Wrong password/s);
  // The command as npm installs it for cmd.
  writeFileSync(join(DRIVE_C, 'reins.cmd'), `@"${NODE}" "${onDriveZ(CLI)}" %*\r\n`);
  writeFileSync(join(DRIVE_C, 'task.cmd'), '@call reins fill e3 "correct-horse"\r\n@call reins click e4\r\n');
  expect(await succeed(['wine', 'cmd', '/c', 'task.cmd'])).toContain('heading "Your orders"');

  await ok('batch', String.raw`screenshot C:\users\Public\page.png`);
  expect(readFileSync(join(DRIVE_C, 'users/Public/page.png'), 'latin1').slice(1, 4)).toBe('PNG');
  expect((await run(reins('get', 'title'), { reins_session: 'other' })).stderr).toContain('in session "other"');

  const tokenFile = join(RUN_FOLDER, 'default.token');
  const token = readFileSync(tokenFile);
  writeFileSync(tokenFile, 'a-guess');
  expect((await run(reins('get', 'title'))).stderr).toContain("lacks the daemon's token");
  writeFileSync(tokenFile, token);
  await ok('close');
  await expect.poll(() => existsSync(join(RUN_FOLDER, 'default.pid'))).toBe(false);
});

test('an MCP client gets text and a picture', async () => {
  const [opened, clicked, shot] = await overMcp(
    ['open', { url: shop.orders, cdp: browser.endpoint }],
    ['click', { selector: 'text=Place order' }],
    ['screenshot', {}],
  );
  expect(opened.content[0].text).toContain('heading "Your orders"');
  expect(clicked.content[0].text).toContain('Order placed');
  expect(shot.content.map(({ type }) => type)).toEqual(['text', 'image']);
});

test('Edge is found in its usual place, also with the few variables that an MCP client passes on', async () => {
  expect((await run(reins('open'))).stderr).toContain('Found no Chrome');
  // Node stands in for Edge. It refuses a browser's options, and the error names the program that was started.
  const edge = join(DRIVE_C, 'Program Files (x86)/Microsoft/Edge/Application/msedge.exe');
  mkdirSync(dirname(edge), { recursive: true });
  copyFileSync(process.env.WINDOWS_NODE, edge);
  const started = /Could not start C:\\Program Files \(x86\)\\.*msedge\.exe/;
  expect((await run(reins('open'))).stderr).toMatch(started);
  expect((await overMcp(['open', {}]))[0].content[0].text).toMatch(started);
});

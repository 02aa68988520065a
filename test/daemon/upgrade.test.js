import { cpSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect } from 'vitest';
import { isLaterVersion } from '../../src/base/package.ts';
import { elementsIn, test } from '../support/reins.js';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const VERSION = readFileSync(join(ROOT, 'dist/version'), 'utf8');

/** Installs this build under another version. Gives the options with which a command uses it. */
function install(folder, version) {
  for (const name of ['dist', 'package.json']) cpSync(join(ROOT, name), join(folder, name), { recursive: true });
  symlinkSync(join(ROOT, 'node_modules'), join(folder, 'node_modules'), 'junction');
  for (const name of ['cli.js', ...readdirSync(join(folder, 'dist/lib')).map((each) => `lib/${each}`)]) {
    const path = join(folder, 'dist', name);
    writeFileSync(path, readFileSync(path, 'utf8').replaceAll(`"${VERSION}"`, `"${version}"`));
  }
  return { client: [process.execPath, join(folder, 'dist/cli.js')] };
}

test('a daemon keeps the packages that it started with, each in the version that was asked for', async ({
  alone,
  site,
}) => {
  const folder = join(alone.home, 'old');
  const old = install(folder, VERSION);
  const add = (path, code, dependencies) => {
    mkdirSync(join(folder, path), { recursive: true });
    writeFileSync(
      join(folder, path, 'package.json'),
      JSON.stringify({ type: 'module', exports: './index.js', dependencies }),
    );
    writeFileSync(join(folder, path, 'index.js'), code);
  };
  // The real packages move one folder up, and the converter gives way to one that needs its own version of another.
  renameSync(join(folder, 'node_modules'), join(alone.home, 'node_modules'));
  const converter = "import text from 'diff'; export async function* streamHtmlToMarkdown() { yield text }";
  add('node_modules/@mdream/js', converter, { diff: '1' });
  add('node_modules/@mdream/js/node_modules/diff', "export default 'Its own'");
  await alone.ok('daemon', 'start', old);
  rmSync(join(folder, 'node_modules'), { recursive: true });
  rmSync(join(alone.home, 'node_modules'));
  expect(await alone.ok('read', site.route('/', '<p>Hello'))).toBe('Its own\n');
});

test.for([
  ['0.10.0', '0.9.3', true],
  ['0.9.3', '0.10.0', false],
  ['1.0.0-beta', '1.0.0', false],
])('%s is later than %s: %s', ([one, other, isLater]) => expect(isLaterVersion(one, other)).toBe(isLater));

test('a daemon outlives its package, and hands its sessions to a newer one', async ({ alone, site }) => {
  const old = install(join(alone.home, 'old'), '0.0.1');
  const login = `document.cookie = 'sid=1'; localStorage.token = 'local'; sessionStorage.draft = 'tab'`;
  const [{ ref }] = elementsIn(await alone.ok('open', site.route('/', '<button>Pay</button>'), old));
  await alone.ok('eval', login, '--action-policy', alone.file('policy.json', '{"deny": ["click"]}'), old);
  await alone.ok('tab', 'open', 'docs', old);
  await alone.ok('--session', 'phone', 'open', old);
  await alone.ok('--session', 'phone', 'set', 'viewport', '400', '700', old);
  rmSync(join(alone.home, 'old/dist/lib'), { recursive: true });
  // This needs code that the daemon has not loaded yet.
  expect(await alone.ok('read', old)).toContain('Pay');

  expect(await alone.run('get', 'url')).toMatchObject({
    code: 6,
    stderr: expect.stringMatching(/"phone" cannot move.*`reins --session phone close`/s),
  });
  await alone.ok('--session', 'phone', 'close');
  expect((await alone.run('get', 'url', '--timeout', '90s')).stderr).toContain(
    `moved to Reins ${VERSION} with 2 tabs and the cookies`,
  );
  expect(await alone.js('[document.cookie, localStorage.token, sessionStorage.draft]')).toEqual([
    'sid=1',
    'local',
    'tab',
  ]);
  expect(await alone.ref('Pay')).not.toBe(ref);
  expect(await alone.fails('click', 'button')).toContain('denied by policy');
  expect(await alone.ok('-t', 'docs', 'get', 'url', old)).toBe('about:blank\n');
});

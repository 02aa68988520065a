import { spawnSync } from 'node:child_process';
import { chmodSync, cpSync, existsSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import { expect } from 'vitest';
import { needs, ON_LINUX, ON_UNIX, skipUnless } from '../support/needs.js';
import { ROOT, run, withReinsOnPath, writePrograms } from '../support/programs.js';
import { test } from '../support/reins.js';

const ON_X64_LINUX = skipUnless(process.platform === 'linux' && process.arch === 'x64', 'runs only on x64 Linux');
const LOG_CALL = `echo "$PWD: \${0##*/} $*" >> "$HOME/calls"`;
const callsIn = ({ home }) => readFileSync(join(home, 'calls'), 'utf8').replaceAll(home, '~').trim().split('\n');

/** An archive of one executable file, stored as it is. */
function zipOf(path, content) {
  const numbers = (...values) => Buffer.from(Uint32Array.from(values).buffer);
  const [name, data] = [Buffer.from(path), Buffer.from(content)];
  const shared = numbers(0, crc32(data), data.length, data.length, name.length);
  const local = Buffer.concat([numbers(0x04034b50, 10), Buffer.alloc(2), shared, name, data]);
  const entry = Buffer.concat([
    numbers(0x02014b50, 0x000a031e, 0),
    shared,
    Buffer.alloc(6),
    numbers(0o100755 << 16, 0),
    name,
  ]);
  return Buffer.concat([local, entry, numbers(0x06054b50, 0, 0x00010001, entry.length, local.length), Buffer.alloc(2)]);
}

/** Leaves only fake package managers on PATH, and a mirror of the test's own. */
function isolate(reins, site, programs = {}) {
  site.route('/last-known-good-versions.json', (_, response) =>
    response.end('{"channels":{"Stable":{"version":"200.0.1.2"}}}'),
  );
  const PATH = writePrograms(reins.home, { sudo: 'exec "$@"', ...programs });
  Object.assign(reins.env, { PATH, REINS_BROWSER_MIRROR: site.origin, REINS_EXECUTABLE_PATH: '' });
}

function serveBuild(site, build, platform = 'linux64') {
  const zip = zipOf(`${build}-${platform}/${build}`, '#!/bin/sh\n');
  site.route(`/200.0.1.2/${platform}/${build}-${platform}.zip`, (_, response) =>
    response.writeHead(200, { 'content-length': zip.length }).end(zip),
  );
}

test(
  '`install` downloads with a progress bar, and then finds what it installed',
  ON_X64_LINUX,
  async ({ alone, site }) => {
    isolate(alone, site);
    expect(await alone.fails('install', '--from', 'download')).toMatch(/Could not install chrome.*404/s);
    for (const build of ['chrome', 'chrome-headless-shell']) {
      serveBuild(site, build);
      const path = join(alone.home, `.reins/browsers/${build}/linux-200.0.1.2/${build}-linux64/${build}`);
      expect(await alone.run('install', build, '--from', 'download')).toEqual({
        code: 0,
        stdout: `✓ Installed a browser: ${path}\n`,
        stderr: expect.stringMatching(/\[#{25}\] 100%/),
      });
      expect(await alone.json('install', build)).toMatchObject({ installed: false, path });
    }
  },
);

test('on Linux for arm64, `install` takes that build and no other', ON_X64_LINUX, async ({ alone, site }) => {
  isolate(alone, site);
  const asArm = alone.file('arm.cjs', `Object.defineProperty(process, 'arch', { value: 'arm64' })`);
  const install = ['install', '--from', 'download', { env: { NODE_OPTIONS: `--require "${asArm}"` } }];
  serveBuild(site, 'chrome');
  expect(await alone.fails(...install)).toContain('404');
  serveBuild(site, 'chrome', 'linux-arm64');
  expect(await alone.ok(...install)).toContain('chrome-linux-arm64/chrome');
});

test('`install` uses the package manager, or gives its command', ON_X64_LINUX, async ({ alone, site }) => {
  isolate(alone, site, { 'apt-get': LOG_CALL, chromium: '' });
  expect(await alone.ok('install', '--with-deps', '--from', 'system')).toContain('bin/chromium');
  expect(callsIn(alone).filter((call) => !call.endsWith('update'))).toEqual([
    expect.stringMatching(/apt-get satisfy -y .* libnss3 /),
    expect.stringMatching(/apt-get satisfy -y .* chromium /),
  ]);
  expect(await alone.fails('install', 'webkit')).toMatch(/Run: .*apt-get .* webkit2gtk-driver/);
  writePrograms(alone.home, { 'apt-get': 'exit 100' });
  expect(await alone.fails('install', '--with-deps')).toContain('exited with code 100');
});

test.for([
  ['clone', { 'clone/.git/HEAD': '', 'clone/scripts/setup.js': '' }, [], '~/clone: git pull --ff-only'],
  ['app/node_modules/reins-browser', { 'app/package.json': '{}' }, [], '~/app: npm update reins-browser'],
  [
    'app/node_modules/reins-browser',
    { 'app/package.json': '{}', 'app/pnpm-lock.yaml': '' },
    [],
    '~/app: pnpm update reins-browser',
  ],
  [
    'usr/lib/node_modules/reins-browser',
    { 'new.tgz': '' },
    ['new.tgz'],
    '~/usr/lib: npm install -g --prefix ~/usr ~/new.tgz',
  ],
])(
  '`upgrade` goes by how Reins was installed: %#',
  ON_X64_LINUX,
  async ([place, files, args, expected], { alone, site }) => {
    isolate(alone, site, { git: LOG_CALL, npm: LOG_CALL, pnpm: LOG_CALL });
    const copy = join(alone.home, place);
    cpSync(join(ROOT, 'dist'), join(copy, 'dist'), { recursive: true });
    symlinkSync(join(ROOT, 'node_modules'), join(copy, 'node_modules'));
    for (const [name, content] of Object.entries({ ...files, [`${place}/package.json`]: '{"version":"9.0.0"}' }))
      alone.file(name, content);
    const upgrade = (...words) =>
      run(process.execPath, [join(copy, 'dist/cli.js'), 'upgrade', ...words], { env: alone.env, cwd: alone.home });
    if (args.length) expect((await upgrade()).stderr).toContain('reins upgrade SOURCE');
    await upgrade(...args, '--dry-run');
    expect((await upgrade(...args)).stdout).toMatch(/^✓ Upgraded Reins from .* to 9\.0\.0/);
    expect(callsIn(alone)).toEqual([expected]);
  },
);

const byId = ({ stdout }) => Object.fromEntries(JSON.parse(stdout).data.checks.map((check) => [check.id, check]));

test('`doctor` launches the browser and reaches the mirror, unless told not to', async ({ alone, site }) => {
  const { PATH, REINS_EXECUTABLE_PATH } = alone.env;
  isolate(alone, site);
  Object.assign(alone.env, { PATH, REINS_EXECUTABLE_PATH });
  expect(Object.keys(byId(await alone.run('doctor', '--offline', '--quick', '--json')))).not.toContain('launch');
  expect(site.requests).toEqual([]);
  const result = await alone.run('doctor', '--json');
  expect(result.code, result.stdout).toBe(0);
  expect(byId(result)).toMatchObject({
    launch: { status: 'pass' },
    network: { message: expect.stringContaining('200.0.1.2') },
  });
});

test('`doctor` names the fix of each fault, and makes those that it can', ON_X64_LINUX, async ({ alone, site }) => {
  isolate(alone, site, { broken: 'echo "error while loading shared libraries: libnss3.so" >&2; exit 127' });
  const stale = alone.file('.reins/run/old.pid', String(spawnSync(process.execPath, ['-v']).pid));
  const config = alone.file('reins.json', '{"headed": yes}');
  chmodSync(join(alone.home, '.reins'), 0o755);
  const result = await alone.run('doctor', '--json', '--executable-path', 'broken');
  expect(result.code).toBe(1);
  expect(byId(result)).toMatchObject({
    home: { status: 'warn', fix: expect.stringContaining('--fix') },
    config: {
      status: 'fail',
      message: expect.stringContaining(`${config}, line 1, column 12`),
      fix: expect.any(String),
    },
    daemons: { status: 'fixed' },
    launch: { status: 'fail', fix: expect.stringContaining('install --with-deps') },
  });
  expect(existsSync(stale)).toBe(false);
  expect((await alone.run('doctor', '--fix', '--quick', '--executable-path', 'none')).stdout).toMatch(
    /✗ browser .*\n +Fix: /,
  );
  expect(statSync(join(alone.home, '.reins')).mode & 0o777).toBe(0o700);
});

/** Each prints what its shell offers for a line, given as words. */
const COMPLETE_IN = {
  bash: (words) =>
    `source <(reins completions bash); COMP_WORDS=(reins ${words.map((word) => `'${word}'`).join(' ')}); COMP_CWORD=${words.length}; _reins; printf '%s\\n' "\${COMPREPLY[@]}"`,
  zsh: (words) =>
    `compdef() { completer=$1 }; compadd() { print -l -- \${(P)2} }; source <(reins completions zsh); words=(reins ${words.map((word) => `'${word}'`).join(' ')}); CURRENT=$#words; $completer`,
  fish: (words) => `reins completions fish | source; complete -C 'reins ${words.join(' ')}'`,
};

for (const shell of Object.keys(COMPLETE_IN)) {
  test(`${shell} completes commands, options and choices`, { ...needs(shell), ...ON_LINUX }, async ({ alone }) => {
    const options = { env: withReinsOnPath(alone), cwd: alone.home };
    const offered = async (...words) =>
      (await run(shell, ['-c', COMPLETE_IN[shell](words)], options)).stdout.trim().split('\n');
    expect(await offered('--session', 'get', 'snap')).toEqual(['snapshot']);
    expect(await offered('is', '')).toEqual(['checked', 'enabled', 'visible']);
    expect(await offered('click', '@e1', '--but')).toEqual(['--button']);
    expect(await offered('click', '--button', '')).toEqual(['left', 'middle', 'right']);
  });
}

test('the launcher is refused with the remedy where there is no compiler', ON_UNIX, async ({ alone }) => {
  expect(await alone.fails('install', '--launcher', { env: { CC: 'no-such-compiler' } })).toMatch(
    /Could not compile the launcher with no-such-compiler[\s\S]*needs a C compiler/,
  );
});

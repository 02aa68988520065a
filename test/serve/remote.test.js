import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { createHome } from '../support/home.js';
import { needs } from '../support/needs.js';
import { test } from '../support/reins.js';
import { later } from '../support/site.js';

const TOKEN = 'a-token-of-enough-length';

/** Starts `reins serve` in a home of its own, and points the client at it. */
async function serveFor(client, ...words) {
  const home = createHome();
  const { child, done } = home.start(['serve', '--port', '0', ...words], {
    env: { ...home.env, REINS_REMOTE_TOKEN: TOKEN },
  });
  onTestFinished(async () => {
    child.kill();
    await done;
    await home.remove();
  });
  const [said] = await once(child.stderr, 'data');
  Object.assign(client.env, {
    REINS_REMOTE: /https?:\S+/.exec(said)[0],
    REINS_REMOTE_TOKEN: TOKEN,
    REINS_EXECUTABLE_PATH: '/no/browser/here',
  });
  return home;
}

test("a task runs on the server, and its files arrive on the caller's side", async ({ alone, site }) => {
  const server = await serveFor(alone);
  site.route('/file', later(0, 'a,b', 200, { 'content-disposition': 'attachment; filename=list.csv' }));
  expect(await alone.open('<input id=name aria-label=Name><input id=doc type=file><a href="/file">Get</a>')).toMatch(
    /textbox "Name"/,
  );
  await alone.ok('fill', '#name', '--stdin', { stdin: 'Ada' });
  await alone.ok('upload', '#doc', alone.file('notes.txt', 'sent over'));
  expect(
    await alone.js(`Promise.all([document.querySelector('#name').value, doc.files[0].name, doc.files[0].text()])`),
  ).toEqual(['Ada', 'notes.txt', 'sent over']);

  expect(await alone.ok('screenshot', 'shot.png')).toBe(`✓ Screenshot saved to ${join(alone.home, 'shot.png')}\n`);
  expect(readFileSync((await alone.json('pdf')).path, 'latin1')).toMatch(/^%PDF/);
  expect(await alone.ok('click', 'a')).toContain(join(alone.home, '.reins/downloads/list.csv'));
  await alone.ok('wait', '--download', 'kept.csv');
  expect([
    readFileSync(join(alone.home, 'shot.png'), 'latin1').slice(1, 4),
    readFileSync(join(alone.home, 'kept.csv'), 'utf8'),
  ]).toEqual(['PNG', 'a,b']);

  alone.file('next.txt', 'in a batch');
  const steps = ['upload #doc next.txt', 'screenshot base.png', 'diff screenshot --baseline=base.png', 'pdf'];
  const append = ['eval', 'doc.files[0].text()', '--append-to', 'notes.txt'];
  const said = await alone.ok('batch', { stdin: JSON.stringify([...steps, append]) });
  expect(said).toContain(join(alone.home, 'base.png'));
  expect(said).toContain(join(alone.home, '.reins/downloads'));
  expect(readFileSync(join(alone.home, 'notes.txt'), 'utf8')).toBe('sent overin a batch');
  expect(JSON.parse(await alone.ok('batch', '--json', 'get title'))).toMatchObject([{ success: true }]);
  const { confirmation_id: id } = await alone.json('--confirm-actions', 'screenshot', 'screenshot', 'late.png');
  expect(await alone.ok('confirm', id)).toContain(join(alone.home, '.reins/downloads/late.png'));
  expect(readdirSync(join(server.folder, '.reins/pdfs'))).toEqual([]);
  expect(existsSync(join(alone.home, '.reins/run'))).toBe(false);
  await alone.ok('close');
  expect((await alone.run('get', 'title')).code).toBe(3);
});

test("a caller cannot choose a program, a path or a session of the server's, nor get round its policy", async ({
  alone,
}) => {
  const server = await serveFor(alone, '--action-policy', alone.file('policy.json', '{"deny":["eval"]}'));
  await alone.open('<input type=file>');
  const refused = [
    ...[
      ['--executable-path', '/bin/true', 'open'],
      ['--args', '--no-zygote', 'open'],
      ['--profile', 'Default', 'open'],
      ['--screenshot-dir', '/', 'screenshot'],
    ],
    ...[
      ['open', `file://${server.folder}`],
      ['eval', '1'],
      ['cdp', 'Browser.getVersion'],
      ['state', 'list'],
      ['batch', 'get title', 'cdp Browser.getVersion'],
      ['batch', '--', '--screenshot-dir / screenshot'],
      ['close', '--all'],
    ],
  ];
  for (const words of refused)
    expect(JSON.parse((await alone.run('--json', ...words)).stdout).code, words.join(' ')).toBe('denied');

  const post = async (call, headers = {}) => {
    const body = JSON.stringify({ options: {}, slots: [], ...call });
    const response = await fetch(`${alone.env.REINS_REMOTE}/v1/call`, {
      method: 'POST',
      body,
      headers: { authorization: `Bearer ${TOKEN}`, ...headers },
    });
    return (await response.json()).envelope.code;
  };
  const own = join(server.folder, 'offline-browser');
  expect(await post({ command: 'upload', input: { selector: 'input', files: [own] } })).toBe('denied');
  expect(await post({ command: 'wait', input: { download: true, target: own } })).toBe('denied');
  for (const step of [
    ['upload', 'input', own],
    ['state', 'list'],
    ['close', '--all'],
  ])
    expect(await post({ command: 'batch', input: { commands: [step] } })).toBe('denied');
  expect(await post({ command: 'get title', input: {}, options: { session: '../x' } })).toBe('usage');
  expect(await post({ command: 'get title', input: {} }, { origin: 'http://127.0.0.1' })).toBe('denied');
  expect((await alone.run('get', 'title', { env: { REINS_REMOTE_TOKEN: 'another-token-just-as-long' } })).code).toBe(5);
});

test('it serves TLS from given files, and does not start without a token', needs('openssl'), async ({ alone }) => {
  expect((await alone.run('serve')).code).toBe(5);
  const [cert, key] = ['cert.pem', 'key.pem'].map((name) => join(alone.home, name));
  const request =
    'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=test -addext subjectAltName=IP:127.0.0.1';
  execFileSync('openssl', [...request.split(' '), '-out', cert, '-keyout', key], { stdio: 'ignore' });
  await serveFor(alone, '--tls-cert', cert, '--tls-key', key);
  expect(await alone.fails('close')).toMatch(/certificate/);
  expect(await alone.ok('close', '--ca-cert', cert)).toMatch(/No browser was open/);
});

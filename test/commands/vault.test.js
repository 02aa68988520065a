import { createCipheriv, randomBytes } from 'node:crypto';
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { text as bodyOf } from 'node:stream/consumers';
import { expect } from 'vitest';
import { totpCode } from '../../src/store/totp.ts';
import { test } from '../support/reins.js';

const PASSWORD = 'c0rrect "horse" & ü';
const TOTP = 'GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ';
const FORM = `<form method=post action=/session><input name=user><input name=pass type=password><button>Sign in</button></form>`;

const save = (reins, name, url, ...flags) =>
  reins.ok('auth', 'save', name, '--url', url, '--username', 'ada', '--password-stdin', ...flags, {
    stdin: `${PASSWORD}\r\n`,
  });

/** Answers each post to `path` with what `answer` gives for its fields, and lists the posts. */
function accept(site, path, answer) {
  const posts = [];
  site.route(path, async (request, response) => {
    posts.push(Object.fromEntries(new URLSearchParams(await bodyOf(request))));
    const [html, status = 200] = [answer(posts.at(-1))].flat();
    const cookie = /Orders/.test(html) ? { 'set-cookie': `session=${posts.length}` } : {};
    response.writeHead(status, { 'content-type': 'text/html; charset=utf-8', ...cookie }).end(html);
  });
  return posts;
}

test('a login is sealed on disk, and never printed', async ({ reins, site }) => {
  const posts = accept(site, '/session', () => '<h1>Orders</h1>');
  const printed = [
    await save(reins, 'shop', site.route('/login', FORM), '--totp', TOTP),
    await reins.ok('auth', 'login', 'shop'),
    await reins.ok('auth', 'show', 'shop', '--json'),
    await reins.ok('auth', 'list'),
  ];
  expect(posts).toEqual([{ user: 'ada', pass: PASSWORD }]);
  expect(printed[1]).toMatch(/Logged in as "ada".*Orders/s);
  const path = join(reins.home, '.reins', 'auth', 'shop.json');
  expect([...printed, readFileSync(path, 'utf8')].join()).not.toMatch(new RegExp(`horse|${TOTP}`));
  if (process.platform !== 'win32') expect(statSync(path).mode & 0o777).toBe(0o600);
  await reins.ok('auth', 'delete', 'shop');
  expect((await reins.run('auth', 'login', 'shop')).code).toBe(5);
});

test('the login form is picked out from a search box, a sign-up form and other ways in', async ({ reins, site }) => {
  const posts = accept(site, '/session', () => '<h1>Orders</h1>');
  const page = `<form action=/wrong><input name=q><button>Search</button></form>
    <form action=/wrong><input type=email name=email><input type=password autocomplete=new-password><button>Continue</button></form>
    <form method=post action=/session><button formaction=/wrong>Sign in with Acme</button><br><input name=a><input name=b type=password><button>Anmelden</button></form>`;
  await save(reins, 'busy', site.route('/login', page));
  await reins.ok('auth', 'login', 'busy');
  expect(posts).toEqual([{ a: 'ada', b: PASSWORD }]);
});

test('a login goes through a username, a password and a code, each on its own page', async ({ reins, site }) => {
  const step = (action, field) => `<form method=post action=${action}>${field}<button>Next</button></form>`;
  const names = accept(site, '/name', () => step('/password', '<input type=password name=pass>'));
  const passwords = accept(site, '/password', () => step('/code', '<input name=code autocomplete=one-time-code>'));
  const isCurrent = ({ code }) => [0, 30_000].some((ago) => totpCode(TOTP, Date.now() - ago) === code);
  accept(site, '/code', (post) => (isCurrent(post) ? '<h1>Orders</h1>' : ['No', 401]));
  const url = site.route('/login', step('/name', '<input type=email name=id>').replace('<form', '<form novalidate'));
  await save(reins, 'steps', url);
  expect(await reins.run('auth', 'login', 'steps')).toMatchObject({
    code: 5,
    stderr: expect.stringContaining('one-time code'),
  });
  await save(reins, 'steps', url, '--totp', TOTP);
  expect(await reins.json('auth', 'login', 'steps')).toMatchObject({
    loggedIn: true,
    sent: ['username', 'password', 'code'],
  });
  expect([names[1], passwords[1]]).toEqual([{ id: 'ada' }, { pass: PASSWORD }]);
});

test('a late form in a frame, with no <form> and a box for each digit, is sent once', async ({ reins, site }) => {
  site.route(
    '/widget',
    `<main></main><script>
    const main = document.querySelector('main');
    top.sent = [];
    setTimeout(() => main.innerHTML = '<input id=user><input id=pass type=password><div role=button onclick=next()>Log in</div>', 300);
    function next() {
      top.sent.push(user.value, pass.value);
      main.innerHTML = '<p>Enter the code from your authenticator</p>' + '<input maxlength=1>'.repeat(6) + '<button onclick="top.sent.push(0)">Verify</button>';
      main.oninput = ({ target }) => {
        const code = [...main.querySelectorAll('input')].map((box) => box.value).join('');
        if (code.length < 6) return target.nextSibling.focus();
        top.sent.push(code);
        main.innerHTML = localStorage.token = 'Welcome';
      };
    }</script>`,
  );
  await save(reins, 'boxes', site.route('/login', '<iframe src=/widget width=900></iframe>'), '--totp', TOTP);
  expect((await reins.json('auth', 'login', 'boxes')).loggedIn).toBe(true);
  expect(await reins.js('sent')).toEqual(['ada', PASSWORD, expect.stringMatching(/^\d{6}$/)]);
});

test('a code that its field has cut short is not sent', async ({ reins, site }) => {
  const next = `document.body.innerHTML = '<input autocomplete=one-time-code maxlength=4><button onclick=window.sent=1>Go</button>'`;
  await save(reins, 'short', site.route('/login', scripted(next)), '--totp', TOTP);
  expect(await reins.fails('auth', 'login', 'short')).toMatch(/did not keep the whole one-time code/);
  expect(await reins.js('window.sent')).toBe(null);
});

const scripted = (script) =>
  `${FORM}<p id=said></p><script>document.forms[0].onsubmit = (event) => { event.preventDefault(); ${script} }</script>`;

test.for([
  ['the form came back', FORM, FORM],
  ['HTTP 403', FORM, ['<h1>No</h1>', 403]],
  ['Wrong password', FORM, '<p>Wrong password. <a href=/login>Back</a>'],
  ['401', scripted(`fetch('/session', { method: 'POST' })`), ['', 401]],
  [
    'Mot de passe',
    scripted(`fetch('/session', { method: 'POST' }); said.role = 'alert'; said.textContent = 'Mot de passe erroné'`),
    '',
  ],
])('a refusal is told after one try: %s', async ([cause, page, answer], { reins, site }) => {
  const posts = accept(site, '/session', () => answer);
  await save(reins, 'refused', site.route('/login', page));
  expect(await reins.fails('auth', 'login', 'refused')).toMatch(new RegExp(`The login failed.*${cause}`));
  expect(posts).toHaveLength(1);
});

test('a page that shows no outcome is not called a success', async ({ reins, site }) => {
  await save(reins, 'mute', site.route('/login', scripted('')));
  expect((await reins.json('auth', 'login', 'mute')).loggedIn).toBe(null);
});

test.for(['<p>Das Passwort ist falsch.', '<p>Orders gesperrt. <a href=/login>Zurück</a>'])(
  'a page that has only lost its form is not called a success: %s',
  async (answer, { reins, site }) => {
    accept(site, '/session', () => answer);
    await save(reins, 'gone', site.route('/login', FORM));
    expect(await reins.json('auth', 'login', 'gone')).toMatchObject({ loggedIn: null, verified: false });
  },
);

test('of two buttons that nothing tells apart, none is pressed', async ({ reins, site }) => {
  const posts = accept(site, '/session', () => '<h1>Orders</h1>');
  const form = (buttons) => FORM.replace('<button>Sign in</button>', buttons);
  await save(
    reins,
    'two',
    site.route('/login', form('<button name=do value=new>Inscription</button><button>Connexion</button>')),
  );
  expect(await reins.fails('auth', 'login', 'two')).toMatch(/None was pressed.*"Inscription" \[ref=.*"Connexion"/s);
  expect(posts).toEqual([]);
  site.route('/login', form('<button name=do value=new formnovalidate>Inscription</button><button>Connexion</button>'));
  expect(await reins.ok('auth', 'login', 'two')).toMatch(/^✓/);
  expect(posts).toEqual([{ user: 'ada', pass: PASSWORD }]);
});

test('nothing is typed on another origin, however the page gets there', async ({ reins, site }) => {
  const posts = accept(site, '/session', () => '<h1>Orders</h1>');
  site.route('/form', FORM);
  const elsewhere = `${site.otherOrigin}/form`;
  const url = site.route('/login', (_, response) => response.writeHead(302, { location: elsewhere }).end());
  await save(reins, 'bound', url);
  for (const flags of [[], ['--no-navigate'], ['--url', elsewhere]])
    expect(await reins.fails('auth', 'login', 'bound', ...flags)).toContain(`only for ${site.origin}`);
  expect(await reins.js(`[...document.querySelectorAll('input')].map(({ value }) => value)`)).toEqual(['', '']);
  await reins.open(
    `<iframe src="${elsewhere}"></iframe><form><input type=email name=email><button>Invite</button></form>`,
  );
  expect(await reins.fails('auth', 'login', 'bound', '--no-navigate', '--timeout', '3s')).toContain('no login form');
  expect(posts).toEqual([]);
  await save(reins, 'bound', url, '--origin', site.otherOrigin);
  await reins.ok('auth', 'login', 'bound');
  expect(posts).toHaveLength(1);
});

test("agent-browser's entries are read with its key, and an unreadable entry is left alone", async ({ reins }) => {
  const [key, iv] = [randomBytes(32), randomBytes(12)];
  const cipher = createCipheriv('aes-256-gcm', key, iv);
  const entry = { name: 'old', url: 'https://a.test', username: 'grace', password: 'x', submitSelector: null };
  const data = Buffer.concat([cipher.update(JSON.stringify(entry)), cipher.final()]).toString('base64');
  const file = {
    version: 1,
    encrypted: true,
    iv: iv.toString('base64'),
    authTag: cipher.getAuthTag().toString('base64'),
    data,
  };
  reins.file('.agent-browser/auth/old.json', JSON.stringify(file));
  expect((await reins.run('auth', 'show', 'old')).code).toBe(5);
  expect(
    await reins.ok('auth', 'show', 'old', { env: { AGENT_BROWSER_ENCRYPTION_KEY: key.toString('hex') } }),
  ).toContain('grace');
  reins.file('.agent-browser/.encryption-key', `${key.toString('hex')}\n`);
  expect(await reins.fails('auth', 'delete', 'old')).toContain('does not change its files');

  const newer = JSON.stringify({ ...file, version: 2 });
  const path = reins.file('.reins/auth/newer.json', newer);
  expect(await reins.fails('auth', 'save', 'newer', '--url', 'a.test', '--username', 'a', '--password', 'b')).toContain(
    'Nothing was saved',
  );
  expect(readFileSync(path, 'utf8')).toBe(newer);
  expect(await reins.run('auth', 'list')).toMatchObject({
    stdout: expect.stringContaining('grace'),
    stderr: expect.stringContaining('newer.json'),
  });
});

test('one-time codes match the vectors of RFC 6238', () => {
  const address = (algorithm, secret) => `otpauth://totp/Shop:ada?secret=${secret}&digits=8&algorithm=${algorithm}`;
  expect(totpCode(address('SHA1', TOTP), 59_000)).toBe('94287082');
  expect(totpCode(address('SHA256', `${TOTP}GEZDGNBVGY3TQOJQGEZA====`), 59_000)).toBe('46119246');
  expect(totpCode(TOTP.toLowerCase().replace(/.{4}/g, '$& '), 1_111_111_109_000)).toBe('081804');
  expect(() => totpCode('234567')).toThrow('too short');
});

test('a password field that comes while the username is entered is filled before the form is sent', async ({
  reins,
  site,
}) => {
  const posts = accept(site, '/session', () => '<h1>Orders</h1>');
  const late = `<form method=post action=/session><input name=user oninput="this.after(Object.assign(document.createElement('input'), { name: 'pass', type: 'password' }))"><button>Sign in</button></form>`;
  await save(reins, 'late', site.route('/login', late));
  expect((await reins.json('auth', 'login', 'late')).loggedIn).toBe(true);
  expect(posts).toEqual([{ user: 'ada', pass: PASSWORD }]);
});

test('a form that empties a field again is not sent', async ({ reins, site }) => {
  const posts = accept(site, '/session', () => '<h1>Orders</h1>');
  await save(
    reins,
    'wiped',
    site.route('/login', FORM.replace('type=password', `type=password oninput="user.value = ''"`)),
  );
  expect(await reins.fails('auth', 'login', 'wiped')).toMatch(/did not take "ada"/);
  expect(posts).toEqual([]);
});

test('a refusal is noticed with --no-report too', async ({ reins, site }) => {
  accept(site, '/session', () => '<p>Wrong password. <a href=/login>Back</a>');
  await save(reins, 'quiet', site.route('/login', FORM));
  expect(await reins.fails('auth', 'login', 'quiet', '--no-report')).toMatch(/The login failed.*Wrong password/);
});

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { test } from '../support/reins.js';

const script = (body) => (_, response) => response.writeHead(200, { 'cache-control': 'max-age=999' }).end(body);
const FORM = `<title>Club</title><h1>Join</h1><input type=password aria-label=Password><button onclick="join()">Join</button>
  <ul></ul><script src=/app.js></script>`;
const app = (items, more = '') =>
  script(`async function join() {
    await fetch('/join', { method: 'POST', body: document.querySelector('input').value });
    document.querySelector('ul').innerHTML = '${items.map((item) => `<li>${item}`).join('')}'; ${more}
  }`);

test('it repeats the steps past the cache, and prints only what differs from the last time', async ({
  reins,
  site,
}) => {
  const bodies = [];
  site.route('/join', (request, response) =>
    request.on('data', (body) => bodies.push(String(body))).on('end', () => response.end()),
  );
  site.route('/app.js', app(['Ada', 'Grace']));
  expect(await reins.ok('open').then(() => reins.fails('recheck'))).toContain('nothing to repeat');
  await reins.open('<button>Elsewhere</button>');
  await reins.ok('click', 'button');
  await reins.ok('open', `${site.route('/club', FORM)}#top`);
  await reins.ok('fill', await reins.ref('Password'), 'pass {{word}}');
  await reins.ok('click', await reins.ref('Join', 'button'));
  expect(await reins.ok('recheck')).toBe('✓ Repeated 3 steps: nothing differs from the last time\n');
  expect(bodies).toEqual(['pass {{word}}', 'pass {{word}}']);

  site.route('/app.js', app(['Grace', 'Ada'], 'await fetch("/none"); console.error("careful"); null.x'));
  site.route('/club', FORM.replace('<h1>Join</h1>', '<h1>Join us</h1><a href=/help>Help</a>'));
  const out = await reins.ok('recheck');
  expect(out).toMatch(
    /\n1\. open .*\n- heading "Join" \[level=1\]\n\+ heading "Join us".*\n\+ link "Help" \[ref=e\d+\]\n3\. click/,
  );
  expect(out).toMatch(
    /! New: Uncaught TypeError.*\n! New: console\.error: careful\n! New: GET \/none → 404\n- listitem: \w+\n\+ listitem: \w+\n$/,
  );
  expect(await reins.ok('get', 'text', /Help" \[ref=(e\d+)/.exec(out)[1])).toBe('Help\n');
  expect(await reins.ok('recheck')).toMatch(/^✓ .*nothing differs.*\n! As before: Uncaught TypeError/);

  await reins.ok('flow', 'save', 'flow.json');
  const saved = readFileSync(join(reins.home, 'flow.json'), 'utf8');
  expect(JSON.parse(saved).steps.filter((step) => step.do === 'fill')).toHaveLength(1);
  expect(saved).not.toContain('pass {{');
});

test('a step that no longer works is named with the page, and is tried again next time', async ({ reins, site }) => {
  const page = (name) => site.route('/a', `<button onclick="this.after('Saved')">${name}</button>`);
  await reins.ok('open', page('Save'));
  await reins.ok('click', await reins.ref('Save'));
  await reins.js('1');
  page('Keep');
  expect(await reins.fails('--timeout', '2s', 'recheck')).toMatch(
    /Step 2 of 2, click button "Save", failed.*The page shows:.*button "Keep"/s,
  );
  page('Save');
  expect(await reins.run('recheck')).toMatchObject({
    stdout: expect.stringContaining('Repeated 2 steps: nothing differs'),
    stderr: expect.stringContaining('Not repeated: `eval`'),
  });
});

test('it follows a popup, and starts from the size and time that the steps began with', async ({ reins, site }) => {
  const popup = (text) => site.route('/popup', `<button onclick="this.after('${text}')">Pay</button>`);
  popup('Paid');
  await reins.ok('set', 'clock', '2030-01-01', '--frozen');
  await reins.open(
    '<a href=/popup target=_blank rel=opener>Open</a><script>document.write(innerWidth, " ", Date())</script>',
  );
  await reins.ok('set', 'viewport', '500', '400');
  await reins.ok('set', 'clock', '+1d');
  await reins.ok('click', 'a');
  await reins.ok('click', 'button');
  popup('Refused');
  expect(await reins.ok('recheck')).toMatch(
    /^Repeated 5 steps.*\n5\. click "button"\n- text: Paid\n\+ text: Refused\n$/,
  );
  expect((await reins.json('tab')).tabs).toHaveLength(2);
  await reins.ok('flow', 'save', 'flow.json');
  await reins.ok('flow', 'export', 'flow.json', '--playwright');
  expect(readFileSync(join(reins.home, 'flow.spec.js'), 'utf8')).toMatch(/setFixedTime.*runFor\(86400000\)/s);
});

test('a password in an address that differs is not shown', async ({ reins, site }) => {
  const page = (to) => site.route('/a', `<form action=${site.route(to, '<p>In')}><input type=password name=p></form>`);
  await reins.ok('open', page('/one'));
  await reins.ok('fill', 'input', 'hunter2000');
  await reins.ok('press', 'Enter');
  page('/two');
  expect(await reins.ok('recheck')).toMatch(/- address: .*one\?p=<secret>\n\+ address: .*two\?p=<secret>\n$/);
});

test('it does not claim that nothing differs where it saw nothing', async ({ reins }) => {
  await reins.open('<p>Text', '--no-report');
  expect(await reins.ok('recheck')).toMatch(/^\? /);
  expect(await reins.ok('recheck')).toMatch(/^✓ /);
});

test('beyond loopback it needs --force', async ({ reins, site }) => {
  await reins.ok('open');
  await reins.ok('network', 'route', 'shop.example', '--body', 'Shop');
  await reins.ok('open', 'http://shop.example/');
  expect(await reins.fails('recheck')).toMatch(/shop\.example.*Nothing was done.*--force/s);
  expect(await reins.ok('recheck', '--force')).toContain('nothing differs');
  await reins.open(`<button onclick="fetch('http://shop.example/pay', { method: 'POST' })">Pay</button>`);
  await reins.ok('click', 'button');
  expect(await reins.fails('recheck')).toContain('shop.example');

  await reins.ok('open', site.route('/moves', '<p>Here'));
  await reins.ok('press', 'Enter');
  site.route('/moves', (_, response) => response.writeHead(302, { location: 'http://shop.example/' }).end());
  expect(await reins.fails('recheck')).toMatch(/Step 2 of 2.*shop\.example/);
});

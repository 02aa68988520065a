// Unfinished work is said, and a bare `wait` sees it to its end.
import { expect } from 'vitest';
import { WebSocketServer } from 'ws';
import { test } from '../support/reins.js';
import { later } from '../support/site.js';

/** Gives the page's script for opening a socket, and a promise of the server's end of it. */
function socketOn(site) {
  const server = new WebSocketServer({ server: site.server });
  const connected = new Promise((resolve) => server.on('connection', resolve));
  return { opening: `new WebSocket('${site.origin.replace('http', 'ws')}')`, connected };
}

/** Starts a bare `wait`, and gives the promise of its reply once it is running. */
async function startWaiting(reins) {
  const reply = reins.ok('wait');
  await expect.poll(() => reins.ok('tab', 'ls')).toContain('running: wait');
  return { reply };
}

test('a bare wait follows the work of the last action to its end, and reports it', async ({ reins, site }) => {
  const [job, details] = [site.hold('/job'), site.hold('/details')];
  await reins.open(`<p id=out></p><button id=run onclick="fetch('/job').then(() => { out.textContent = 'Half'; return fetch('/details') })
    .then(() => (out.innerHTML = 'Done <button>Save</button>'))">Run</button>`);
  expect(await reins.ok('click', '#run')).toMatch(/Still under way: GET \/job\. `reins wait`/);
  expect(await reins.fails('wait', '--timeout', '500')).toMatch(/timed out.*waiting for GET \/job/);
  const { reply } = await startWaiting(reins);
  (await job).end();
  (await details).end();
  expect(await reply).toMatch(/^✓ Nothing is under way.*Done.*button "Save" \[ref=/s);
});

test('a write is waited for longer than other work, and told with its status', async ({ reins, site }) => {
  site.route('/slow', later(4000, '', 201));
  site.route('/read', later(0));
  await reins
    .open(`<button id=post onclick="fetch('/slow', { method: 'POST' })">Post</button><button id=get onclick="fetch('/read')">Get</button>
    <script>fetch('/read', { method: 'POST' })</script>`)
    .then((reply) => expect(reply).not.toContain('POST'));
  expect(await reins.ok('click', '#post')).toBe('✓ Clicked button "Post"\n! POST /slow → 201\n');
  expect(await reins.ok('click', '#get')).toMatch(/Nothing changed/);
});

test('a write that ends between two commands is told by the next, though a poll asks for the same address', async ({
  reins,
  site,
}) => {
  let answer;
  site.route('/cart', (request, response) => {
    if (request.method === 'GET') response.end();
    else answer = () => response.writeHead(500).end();
  });
  await reins.open(`<button id=add onclick="fetch('/cart', { method: 'POST' }).then(() => (window.ended = true))">Add</button><button id=idle>Idle</button>
    <script>setInterval(() => fetch('/cart'), 100)</script>`);
  expect(await reins.ok('click', '#add', '--timeout', '4000')).toContain('Still under way: POST /cart');
  answer();
  await expect.poll(() => reins.js('window.ended')).toBe(true);
  expect(await reins.ok('click', '#idle')).toContain('! POST /cart → 500');
  expect(await reins.ok('click', '#idle')).not.toContain('/cart');
});

test('a page that marks itself as busy is said to be so, until the mark goes', async ({ reins, site }) => {
  const { opening, connected } = socketOn(site);
  await reins.open(`<button id=run onclick="wire.send('run'); out.ariaBusy = 'true'">Run</button><button id=idle>Idle</button><p id=out>Old</p>
    <script>wire = ${opening}; wire.onmessage = ({ data }) => { out.textContent = data; out.ariaBusy = String(data !== 'Finished') }</script>`);
  const socket = await connected;
  expect(await reins.ok('click', '#run')).toMatch(/Still under way: .*busy/);
  expect(await reins.ok('click', '#idle')).not.toContain('under way');
  const { reply } = await startWaiting(reins);
  socket.send('Half');
  expect(await Promise.race([reply, reins.run('tab', 'ls').then(() => 'still waiting')])).toBe('still waiting');
  socket.send('Finished');
  expect(await reply).toContain('~ text: Finished');
  socket.close();
});

test('a page that a script has yet to draw is not shown as settled', async ({ reins, site }) => {
  const { opening, connected } = socketOn(site);
  const view = await reins.open(
    `<main id=app>Chargement…</main><script>${opening}.onmessage = ({ data }) => (app.innerHTML = data)</script>`,
  );
  expect(view).toMatch(/Still under way: .*loading/);
  const { reply } = await startWaiting(reins);
  (await connected).send('<h1>Ledger</h1>');
  expect(await reply).toContain('heading "Ledger"');
  (await connected).close();
  expect(await reins.open('<div id=app></div><script></script>')).toMatch(/Still under way: .*still empty/);
  for (const settled of [
    '<p>To be continued…</p>',
    '<p>Ready</p><script></script>',
    '<span class=ui-spinner><input></span>',
  ])
    expect(await reins.open(settled)).not.toContain('under way');
});

test('a wait for a condition reports too, and with nothing to wait for it says that', async ({ reins }) => {
  await reins.open('<p id=out>Waiting</p>');
  expect(await reins.ok('wait', '--timeout', '300')).toBe('✓ Nothing is under way any more\n');
  await reins.js(`out.innerHTML = 'Finished <button>Open</button>'`);
  expect(await reins.ok('wait', '--text', 'Finished')).toMatch(/button "Open" \[ref=/);
});

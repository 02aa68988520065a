import { expect } from 'vitest';
import { WebSocketServer } from 'ws';
import { test } from '../support/reins.js';

async function detailOf(reins, filter, ...options) {
  const [request] = (await reins.json('network', 'requests', '--filter', filter)).requests;
  return request ? reins.ok('network', 'request', request.requestId, ...options) : '';
}

test("a socket's messages are listed in order, masked and bounded", async ({ reins, site }) => {
  new WebSocketServer({ server: site.server }).on('connection', (socket) =>
    socket.on('message', (data) => {
      if (String(data) === 'flood') {
        for (let at = 0; at < 300; at++) socket.send(`tick ${at} ${'x'.repeat(100)}`);
        return socket.close();
      }
      socket.send('42["welcome",{"token":"tok-123456"}]\nResponse body:');
      socket.send(Buffer.of(0, 1, 2));
      socket.send(`{"pad":"${'p'.repeat(7970)}","secret":"${'cutoff'.repeat(20)}"}`);
    }),
  );
  await reins.open(`<input type=password><button onclick="socket.send('auth ' + this.previousSibling.value)">Go</button>
    <script>const socket = new WebSocket('ws://' + location.host + '/live')</script>`);
  await reins.ok('fill', 'input', 'hunter2000');
  await reins.ok('click', 'button');
  await expect
    .poll(() => detailOf(reins, '/live'))
    .toMatch(
      /Messages:\n {2}→ [\d.]+ s auth <secret>\n {2}← .*"token":"<10 chars>"}]\\nResponse body:\n.*\(3 B that are not text.*\n.*p… \(of 8\.1 kB\)\n$/,
    );
  expect(await detailOf(reins, '/live', '--json')).not.toMatch(/hunter|tok-1|cutoff|AAEC/);
  expect(await detailOf(reins, '/live', '--json', '--raw')).toMatch(/hunter2000.*tok-123456.*AAEC/);

  // A socket that is still in use comes back into an emptied log.
  await reins.ok('network', 'clear');
  await reins.js('socket.send("flood")');
  await expect
    .poll(() => detailOf(reins, '/live'))
    .toMatch(/102 earlier messages dropped\n.*earlier messages: --full.*tick 299 x+\n {2}× /s);
  expect(await detailOf(reins, '/live', '--full')).toContain('tick 101 ');
});

test('an event stream is read while it is open, from an EventSource or a fetch', async ({ reins, site }) => {
  const streams = [];
  for (const path of ['/source', '/fetched'])
    site.route(path, (_, response) => {
      response.writeHead(200, { 'content-type': 'text/event-stream' }).write(': hello\n\ndata: one\n\n');
      streams.push(response);
    });
  await reins.open(
    `<p>Feed<script>new EventSource('/source'); fetch('/fetched', { method: 'POST' }).then((r) => r.text())</script>`,
    '--settle',
    'none',
  );
  await expect.poll(() => streams.length).toBe(2);
  for (const stream of streams) stream.write('event: price\ndata: {"api_key":"k-12345"}\n\n');
  for (const path of ['/source', '/fetched'])
    await expect
      .poll(() => detailOf(reins, path))
      .toMatch(/Messages:\n {2}← .* s one\n {2}← .* s price: {"api_key":"<7 chars>"}\n$/);
});

test("a shared worker's requests are logged once, from its first", async ({ reins, site }) => {
  site.route('/worker.js', (_, response) =>
    response
      .writeHead(200, { 'content-type': 'text/javascript' })
      .end('fetch("/first"); onconnect = () => fetch("/joined")'),
  );
  const url = site.route('/a', '<p>Text<script>new SharedWorker("/worker.js")</script>');
  const logged = async () =>
    (await reins.json('network', 'requests', '--type', 'fetch')).requests
      .map((request) => `${request.url.split('/').at(-1)} ${request.status}`)
      .sort();
  await reins.ok('open', url);
  await reins.ok('tab', 'new', url);
  await expect.poll(logged).toEqual(['first 404', 'joined 404', 'joined 404']);
  // It ends with its last page, and must start again for the next.
  await reins.ok('tab', 'close');
  await reins.open('<p>Away');
  await reins.ok('network', 'clear');
  await reins.ok('open', url);
  await expect.poll(logged).toContain('joined 404');
});

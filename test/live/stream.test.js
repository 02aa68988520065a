import { once } from 'node:events';
import jpeg from 'jpeg-js';
import { expect } from 'vitest';
import { test } from '../support/reins.js';
import { freePort, handshake, watch } from '../support/stream.js';

const streamUrl = async (reins) => (await reins.json('stream', 'status')).url;

test('a client gets frames, tabs, logs and commands, and only while it watches', async ({ reins, site }) => {
  await reins.open('<title>One</title><body style="background:#f00">');
  expect(await reins.json('stream', 'enable')).toMatchObject({ enabled: true, screencasting: false });
  const url = await streamUrl(reins);
  const client = await watch(url);
  const redOf = ({ data }) => jpeg.decode(Buffer.from(data, 'base64')).data[0];
  expect((await client.sees('frame', (frame) => redOf(frame) > 240)).metadata.deviceWidth).toBe(1280);
  await client.sees('status', (status) => status.screencasting && status.viewportWidth === 1280);
  await client.sees('tabs', ({ tabs }) => tabs[0].title === 'One');
  await reins.js('console.warn("careful"); setTimeout(() => { throw new Error("boom") })');
  await client.sees('console', ({ level, text }) => level === 'warning' && text === 'careful');
  await client.sees('page_error', ({ text }) => text.includes('boom'));
  await reins.ok('get', 'title');
  const { id } = await client.sees('command', ({ action }) => action === 'get title');
  expect(await client.sees('result', (result) => result.id === id)).toMatchObject({
    success: true,
    data: { title: 'One' },
  });

  await reins.ok('tab', 'new', site.route('/two', '<body style="background:#00f">'));
  await client.sees('url', (message) => message.url.endsWith('/two'));
  await client.sees('frame', (frame) => redOf(frame) < 20);
  client.socket.close();
  await expect.poll(() => reins.json('stream', 'status')).toMatchObject({ screencasting: false, clients: 0 });

  const ended = once((await watch(url)).socket, 'close');
  await reins.ok('stream', 'disable');
  await ended;
  expect(await reins.json('stream', 'status')).toMatchObject({ enabled: false, port: null });
  expect(await handshake(url)).toBe('ECONNREFUSED');
});

test('mouse, keyboard and touch reach the page, and a bad message is only an error', async ({ reins }) => {
  await reins.open(`<form onsubmit="window.sent = q.value; return false"><input id=q style="width:300px;height:200px"></form>
    <script>addEventListener('touchstart', ({ touches }) => window.fingers = touches.length);
    addEventListener('mouseup', () => window.ups = (window.ups ?? 0) + 1)</script>`);
  const client = await watch(await streamUrl(reins));
  const mouse = (eventType) => ({ type: 'input_mouse', eventType, x: 50, y: 50, button: 'left', clickCount: 1 });
  const key = (eventType, fields) => ({ type: 'input_keyboard', eventType, ...fields });
  client.socket.send('not JSON');
  client.send(
    { type: 'input_mouse', eventType: 'mousePressed', x: 'left' },
    mouse('mousePressed'),
    mouse('mouseReleased'),
  );
  client.send(
    key('keyDown', { key: 'a', text: 'a' }),
    key('char', { text: 'éx' }),
    key('keyDown', { key: 'Backspace' }),
  );
  client.send(key('keyDown', { key: 'Enter', code: 'Enter' }));
  await expect.poll(() => reins.js('window.sent')).toBe('aé');
  expect(client.all('error').map(({ message }) => message)).toEqual([
    expect.stringContaining('JSON'),
    expect.stringContaining('at x'),
  ]);
  const touchPoints = [0, 1].map((id) => ({ id, x: 400 + 50 * id, y: 400 }));
  client.send(
    { type: 'input_touch', eventType: 'touchStart', touchPoints },
    { type: 'input_touch', eventType: 'touchEnd' },
  );
  await expect.poll(() => reins.js('window.fingers')).toBe(2);
  client.send(mouse('mousePressed'));
  client.socket.close();
  await expect.poll(() => reins.js('ups')).toBe(2);
});

test('under ack pacing one frame is in flight, and the next is the newest', async ({ reins }) => {
  await reins.open('<h1 id=h></h1><script>setInterval(() => h.textContent = Date.now(), 50)</script>');
  const url = await streamUrl(reins);
  const paced = await watch(`${url}&pacing=ack`);
  const first = await paced.sees('frame');
  const free = await watch(url);
  await expect.poll(() => free.all('frame').length).toBeGreaterThan(4);
  expect(paced.all('frame')).toHaveLength(1);
  const newest = free.all('frame').at(-1).metadata.timestamp;
  paced.send({ type: 'ack', seq: first.seq });
  expect((await paced.sees('frame', ({ seq }) => seq > first.seq)).metadata.timestamp).toBeGreaterThanOrEqual(newest);
});

test('typed secrets and logins are not broadcast, even where the page repeats them', async ({ reins }) => {
  await reins.open('<input type=password id=p oninput="console.log(\'got \' + value)"><input id=name>');
  await reins.ok('fill', '#p', 'before-anyone-watched');
  const client = await watch(await streamUrl(reins));
  await reins.js('console.log("still " + p.value)');
  await reins.ok('fill', '#p', 'correct-horse');
  await reins.ok('type', '#name', 'battery-staple');
  await reins.ok('press', '§');
  await reins.ok('cookies', 'set', 'sid', 'cookie-value');
  await reins.ok('cookies', 'get');
  await reins.js('p.value');
  await reins.ok('stream', 'status');
  await client.sees('result', ({ action }) => action === 'stream status');
  expect(client.all('console').map(({ text }) => text)).toEqual(
    expect.arrayContaining(['still <secret>', 'got <secret>']),
  );
  expect(await client.sees('command', ({ action }) => action === 'fill')).toMatchObject({ params: { selector: '#p' } });
  const told = JSON.stringify(client.messages.filter(({ type }) => type !== 'frame'));
  expect(told).not.toMatch(/before-anyone|correct-horse|battery-staple|cookie-value|§|token=/);
});

test('the stream needs its token, and takes only pages of an allowed origin', async ({ reins, site }) => {
  expect(await reins.fails('stream', 'enable', '--stream-allowed-origins', '*')).toContain('https://example.com');
  const { url, port } = await reins.json('stream', 'enable', '--stream-allowed-origins', `${site.origin}/`);
  expect(await handshake(url)).toBe(101);
  expect(await handshake(`ws://127.0.0.1:${port}`)).toBe(401);
  expect(await handshake(url, { origin: site.origin })).toBe(101);
  for (const origin of [site.otherOrigin, 'null']) expect(await handshake(url, { origin })).toBe(403);
  expect(await reins.fails('stream', 'enable', '--port', String(await freePort()))).toContain('already streaming');
  await reins.ok('close');
  expect(await handshake(url)).toBe('ECONNREFUSED');
});

test('a fixed port opens with the session, needs no token, and obeys the size', async ({ reins, site }) => {
  const port = await freePort();
  Object.assign(reins.env, { AGENT_BROWSER_STREAM_PORT: String(port), AGENT_BROWSER_STREAM_MAX_WIDTH: '320' });
  await reins.open('<h1>Hello</h1>');
  const url = `ws://127.0.0.1:${port}`;
  const { data, metadata } = await (await watch(url)).sees('frame');
  expect([jpeg.decode(Buffer.from(data, 'base64')).width, metadata.deviceWidth]).toEqual([320, 1280]);
  expect(await handshake(url, { origin: site.origin })).toBe(403);
  expect((await reins.run('--session', 'second', 'open')).stderr).toContain(`port ${port}: it is in use`);
  await reins.ok('--session', 'second', 'close');
});

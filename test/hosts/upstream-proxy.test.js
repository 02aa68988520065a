import { once } from 'node:events';
import { createServer } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { throughProxy } from '../../src/hosts/proxy/upstream.ts';

const WANTS_LOGIN = [5, 2];
const LOGGED_IN = [1, 0];
const CONNECTED = [5, 0, 0, 1, 0, 0, 0, 0, 0, 0];

/** A proxy that answers each message with the next of `answers`, and hangs up when it has none left. */
async function scriptedProxy(scheme, answers) {
  const heard = [];
  const server = createServer((client) =>
    client
      .on('error', () => {})
      .on('data', (bytes) => {
        const answer = answers[heard.push(bytes.toString('latin1')) - 1];
        if (answer) client.write(Buffer.from(answer));
        else client.end();
      }),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return { heard, ...throughProxy(new URL(`${scheme}://ann:p%40ss%@127.0.0.1:${server.address().port}`)) };
}

test.for([
  ['shop.test', '\x03\x09shop.test'],
  ['192.0.2.7', '\x01\xc0\x00\x02\x07'],
  ['2001:db8::1', `\x04\x20\x01\x0d\xb8${'\x00'.repeat(11)}\x01`],
])('a SOCKS5 proxy gets the login, and %s as its own kind of address', async ([host, address]) => {
  const { heard, tunnel } = await scriptedProxy('socks5', [WANTS_LOGIN, LOGGED_IN, CONNECTED, 'pong']);
  const socket = await tunnel(host, 443);
  socket.write('ping');
  expect(String(await once(socket, 'data'))).toBe('pong');
  socket.destroy();
  expect(heard.slice(1)).toEqual(['\x01\x03ann\x05p@ss%', `\x05\x01\x00${address}\x01\xbb`, 'ping']);
});

test.for([
  ['socks5', 'it refused the user name and password', [WANTS_LOGIN, [1, 1]]],
  ['socks5', 'it does not take a user name and password', [[5, 255]]],
  ['socks5', 'it could not reach shop.test', [WANTS_LOGIN, LOGGED_IN, CONNECTED.with(1, 4)]],
  ['socks5', 'it closed the connection', [WANTS_LOGIN]],
  ['socks5', 'it does not speak SOCKS5', ['HTTP/1.1 400 Bad Request\r\n\r\n']],
  ['http', 'it refused the user name and password', ['HTTP/1.1 407 No\r\n\r\n']],
  ['http', 'it answered HTTP 502 for shop.test', ['HTTP/1.1 502 No\r\n\r\n']],
])('a tunnel through %s fails because %s', async ([scheme, reason, answers]) => {
  const { tunnel } = await scriptedProxy(scheme, answers);
  await expect(tunnel('shop.test', 443)).rejects.toEqual(new Error(reason));
});

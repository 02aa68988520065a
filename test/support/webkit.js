import { once } from 'node:events';
import { createServer } from 'node:http';
import { needs } from './needs.js';

export const WITH_WEBKIT = needs('WebKitWebDriver', 'Xvfb');

/** Variables for a WebKit that reaches nothing but this machine: all else goes to a proxy that refuses it. */
export async function webkitEnv() {
  const refused = [];
  const proxy = createServer((request, response) => {
    refused.push(request.url);
    response.writeHead(403).end('Refused by the proxy');
  }).on('connect', (request, socket) => {
    refused.push(request.url);
    socket.on('error', () => {}).end('HTTP/1.1 403 Forbidden\r\n\r\n');
  });
  await once(proxy.listen(0, '127.0.0.1').unref(), 'listening');
  return {
    env: {
      REINS_ENGINE: 'webkit',
      REINS_EXECUTABLE_PATH: undefined,
      REINS_PROXY: `http://127.0.0.1:${proxy.address().port}`,
      REINS_PROXY_BYPASS: 'localhost,127.0.0.1',
    },
    refused,
    close: () => proxy.close().closeAllConnections(),
  };
}

// Stands in for `lightpanda`: it takes the same arguments, keeps the same limits, and relays to a real browser.
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { WebSocket, WebSocketServer } from 'ws';

const text = { type: 'string' };
// Strict, as Lightpanda is: `--timeout` is fatal.
const { values, positionals } = parseArgs({
  options: { host: text, port: text, http_proxy: text },
  allowPositionals: true,
});
if (positionals.join() !== 'serve') throw new Error('unknown command');
const { FAKE_BROWSER, FAKE_RECORD, LIGHTPANDA_DISABLE_TELEMETRY: telemetryOff } = process.env;
writeFileSync(FAKE_RECORD, JSON.stringify({ ...values, telemetryOff, pid: process.pid }));

const ONCE_ONLY = ['Target.createBrowserContext', 'Target.createTarget'];
const UNKNOWN = /^(Page\.(printToPDF|startScreencast|setPrerenderingAllowed)|Tracing|DOMStorage|DOMDebugger)/;

const server = new WebSocketServer({ host: values.host, port: Number(values.port), maxPayload: 2 ** 20 });
server.on('connection', (client) => {
  const upstream = new WebSocket(FAKE_BROWSER);
  const opened = once(upstream, 'open');
  const seen = new Set();
  upstream.on('message', (data) => client.send(String(data)));
  client.on('message', (data) => {
    const { id, sessionId, method } = JSON.parse(data);
    const isRefused = UNKNOWN.test(method) || (ONCE_ONLY.includes(method) && seen.has(method));
    seen.add(method);
    if (isRefused) client.send(JSON.stringify({ id, sessionId, error: { code: -31998, message: 'UnknownMethod' } }));
    else opened.then(() => upstream.send(String(data)));
  });
});

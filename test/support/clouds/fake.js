// A vendor's API on loopback. A contract (contracts.js) supplies the routes; this checks, counts and fails on request.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { WebSocket, WebSocketServer } from 'ws';

export async function startFake(contract, browserEndpoint) {
  const sockets = new WebSocketServer({ noServer: true });
  const faults = [];
  const fake = {
    /** Each request, as "METHOD /path", with its body and query. */
    calls: [],
    /** Whatever broke the contract. */
    breaches: [],
    /** Every browser that was made. */
    browsers: [],
    /** The CDP methods that were sent. */
    methods: new Set(),
    running: () => fake.browsers.filter(({ isRunning }) => isRunning),
    callsTo: (pattern) => fake.calls.filter(({ line }) => pattern.test(line)),
    /**
     * The next `times` requests that match get `status`. With `after`, they are carried out first.
     * With `until`, they are only answered late. A handshake is "WS /path".
     */
    fail: (pattern, fault) => faults.push({ pattern, times: 1, ...fault }),
    mend: () => faults.splice(0),
    make(more) {
      const browser = { id: `s${fake.browsers.length + 1}`, isRunning: true, ...more };
      fake.browsers.push(browser);
      return browser;
    },
    find: (id) => fake.running().find((browser) => browser.id === id),
    end(id) {
      const browser = fake.find(id);
      if (!browser) return [404, contract.error('No such session')];
      browser.isRunning = false;
      browser.socket?.terminate();
      return [200, {}];
    },
  };

  function serve(call) {
    if (!contract.admits(call, fake))
      return [contract.refusal ?? 401, contract.error(`Bad key in ${call.credentials}`)];
    for (const [pattern, schema, handle] of contract.routes) {
      const [matched, id] = new RegExp(`^${pattern}$`).exec(call.line) ?? [];
      if (!matched) continue;
      const { error } = schema?.safeParse(call.body) ?? {};
      if (!error) return handle(fake, { ...call, id });
      fake.breaches.push(`${call.line}: ${error.message}`);
      return [400, contract.error('Invalid body')];
    }
    fake.breaches.push(`no route for ${call.line}`);
    return [404, contract.error('Not found')];
  }

  async function answer(request, verb, raw) {
    const url = new URL(request.url, fake.origin);
    const { headers, method } = request;
    const call = {
      line: `${verb} ${url.pathname}`,
      method,
      url,
      headers,
      raw,
      body: raw ? JSON.parse(raw) : undefined,
    };
    call.credentials = `${url.href} ${Object.values(headers).filter((value) => /secret|^Basic/.test(value))}`;
    fake.calls.push(call);
    const fault = faults.find(({ pattern, times }) => times > 0 && pattern.test(call.line));
    if (!fault) return serve(call);
    fault.times--;
    const served = (fault.after || fault.until) && serve(call);
    await fault.until;
    return fault.until ? served : [fault.status, contract.error(fault.message ?? 'Not now'), fault.headers];
  }

  function relay(client, browser) {
    const upstream = new WebSocket(browserEndpoint);
    const opened = once(upstream, 'open');
    browser.socket = client;
    client.on('message', (data) => {
      fake.methods.add(JSON.parse(data).method);
      opened.then(
        () => upstream.send(String(data)),
        () => {},
      );
    });
    upstream.on('message', (data) => client.send(String(data))).on('error', () => client.terminate());
    client.on('close', () => {
      upstream.terminate();
      if (browser.endsWithSocket) browser.isRunning = false;
    });
  }

  const server = createServer(async (request, response) => {
    const [status, body, headers] = await answer(request, request.method, await text(request));
    if (status)
      response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
    else response.destroy();
  });
  server.on('upgrade', async (request, socket, head) => {
    const [status, browser] = await answer(request, 'WS', '');
    if (status === 101 && browser) sockets.handleUpgrade(request, socket, head, (client) => relay(client, browser));
    else socket.end(`HTTP/1.1 ${status === 101 ? 404 : status} No\r\nretry-after: 0\r\ncontent-length: 0\r\n\r\n`);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  fake.host = `127.0.0.1:${server.address().port}`;
  fake.origin = `http://${fake.host}`;
  fake.close = () => {
    for (const client of sockets.clients) client.terminate();
    server.close().closeAllConnections();
  };
  return fake;
}

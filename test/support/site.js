import { once } from 'node:events';
import { createReadStream, statSync } from 'node:fs';
import { createServer } from 'node:http';
import { extname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const MODULES = fileURLToPath(new URL('../../node_modules', import.meta.url));

const TYPES = {
  '.html': 'text/html; charset=utf-8',
  '.css': 'text/css',
  '.js': 'text/javascript',
  '.mjs': 'text/javascript',
  '.svg': 'image/svg+xml',
};

/** A request handler that answers after a pause. */
export const later =
  (ms, body = '', status = 200, headers = {}) =>
  (_, response) =>
    setTimeout(() => response.writeHead(status, headers).end(body), ms);

/** A local web server. It serves node_modules under /lib/, and whatever `route` adds. */
export async function startSite() {
  const routes = new Map();
  const requests = [];
  const server = createServer((request, response) => {
    const { pathname } = new URL(request.url, 'http://site');
    requests.push({ url: request.url, method: request.method, headers: request.headers });
    const file = pathname.startsWith('/lib/') && join(MODULES, decodeURIComponent(pathname.slice(5)));
    if (routes.has(pathname)) routes.get(pathname)(request, response);
    else if (file && statSync(file, { throwIfNoEntry: false })?.isFile()) {
      createReadStream(file).pipe(
        response.writeHead(200, { 'content-type': TYPES[extname(file)] ?? 'application/octet-stream' }),
      );
    } else response.writeHead(404).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  const origin = `http://127.0.0.1:${port}`;
  return {
    server,
    requests,
    origin,
    /** The same server under a name that a browser treats as another site. */
    otherOrigin: `http://localhost:${port}`,
    /** Serves HTML, or a request handler, at `path`, and gives its URL. */
    route(path, content) {
      const page = (_, response) =>
        response.writeHead(200, { 'content-type': TYPES['.html'] }).end(`<!doctype html>${content}`);
      routes.set(path, typeof content === 'function' ? content : page);
      return origin + path;
    },
    /** Leaves requests for `path` unanswered. Gives a promise of the first one's response, for the test to end. */
    hold: (path) => new Promise((resolve) => routes.set(path, (_, response) => resolve(response))),
    close: () => server.close().closeAllConnections(),
  };
}

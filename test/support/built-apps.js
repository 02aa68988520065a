// Apps as their developers' tools build and serve them.
import { cpSync, mkdtempSync, readFileSync, realpathSync, symlinkSync, unlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import react from '@vitejs/plugin-react';
import { build, createServer, preview } from 'vite';
import { onTestFinished } from 'vitest';
import webpack from 'webpack';
import { removeFolder } from './folders.js';
import { MODULES } from './site.js';

const SHOP = fileURLToPath(new URL('../fixtures/vite-shop', import.meta.url));

/** A copy of a shop in React and TypeScript. It has three bugs: an error at checkout, a wrong rule and an overflow. */
export async function startViteShop(mode) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'rv-')));
  cpSync(SHOP, root, { recursive: true });
  symlinkSync(MODULES, join(root, 'node_modules'), 'junction');
  const config = {
    root,
    mode,
    configFile: false,
    logLevel: 'silent',
    plugins: [react()],
    // A copy that is named as a real app's is, outside the shared node_modules.
    cacheDir: join(root, 'cache/node_modules/.vite'),
    server: { host: '127.0.0.1', port: 0 },
    preview: { host: '127.0.0.1', port: 0 },
    build: { sourcemap: true },
  };
  const { NODE_ENV } = process.env;
  process.env.NODE_ENV = mode;
  const server = await (mode === 'production'
    ? build(config).then(() => preview(config))
    : createServer(config).then((made) => made.listen()));
  process.env.NODE_ENV = NODE_ENV;
  onTestFinished(async () => {
    await server.close();
    unlinkSync(join(root, 'node_modules'));
    await removeFolder(root);
  });
  return {
    root,
    url: server.resolvedUrls.local[0],
    /** Resolves once the dev server has seen the change. */
    edit(name, from, to) {
      const path = join(root, name);
      const text = readFileSync(path, 'utf8');
      if (!text.includes(from)) throw new Error(`${name} has no ${from}`);
      writeFileSync(path, text.replace(from, to));
      return new Promise((resolve) => server.watcher.once('change', resolve));
    },
  };
}

/** Bundles `src/main.js` of `folder`, and serves the result at /main.js. */
export async function serveWebpackBundle(site, folder, options) {
  const path = join(folder, 'bundled');
  const stats = await new Promise((resolve, reject) =>
    webpack({ context: folder, entry: './src/main.js', output: { path }, ...options }, (error, result) =>
      error ? reject(error) : resolve(result),
    ),
  );
  if (stats.hasErrors()) throw new Error(stats.toString());
  for (const name of ['main.js', 'main.js.map'])
    site.route(`/${name}`, (_, response) =>
      response.writeHead(200, { 'content-type': 'text/javascript' }).end(readFileSync(join(path, name))),
    );
}

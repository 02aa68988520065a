// `test` gives each test `reins`, the built command in a session of its own, and `site`, a local web server.
// The tests of a file share a daemon and a browser. A test that must own them takes `alone` in place of `reins`.
// Commands go through the Node client, and in the `launcher` project through the launcher.
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test as base, expect } from 'vitest';
import { createHome } from './home.js';
import { startSite } from './site.js';

/** The controls in a reply, each with the line that it is on. */
export function elementsIn(text) {
  const pattern = /\b([a-z]+)(?: "((?:[^"\\]|\\.)*)")? \[([^\]]*?)ref=(e\d+)/g;
  const matches = text.split('\n').flatMap((line) => [...line.matchAll(pattern)].map((match) => match.with(0, line)));
  return matches.map(([line, role, name = '', states, ref]) => ({
    role,
    name: name.replace(/\\(.)/g, '$1'),
    states,
    ref: `@${ref}`,
    line,
  }));
}

export function drive(home, site, extraEnv) {
  let pages = 0;
  const reins = {
    home: home.folder,
    /** Changes to it hold for the rest of the test. */
    env: { ...home.env, ...extraEnv },
    /** A last argument that is an object holds `env`, `stdin`, `cwd` and `client`. */
    start(...args) {
      const options = typeof args.at(-1) === 'object' ? args.pop() : {};
      return home.start(args, { ...options, env: { ...reins.env, ...options.env } });
    },
    run: (...args) => reins.start(...args).done,
    /** Gives the stdout of a command that must succeed. */
    async ok(...args) {
      const { code, stdout, stderr } = await reins.run(...args);
      expect(code, `reins ${args.join(' ')}\n${stdout}${stderr}`).toBe(0);
      return stdout;
    },
    /** Gives the stderr of a command that must fail. */
    async fails(...args) {
      const { code, stdout, stderr } = await reins.run(...args);
      expect(code, `reins ${args.join(' ')}\n${stdout}${stderr}`).toBeGreaterThan(0);
      return stderr;
    },
    json: async (...args) => JSON.parse(await reins.ok('--json', ...args)).data,
    js: async (script, ...options) => (await reins.json(...options, 'eval', script)).result,
    /** Serves `html` and opens it. */
    open: (html, ...options) => reins.ok(...options, 'open', site.route(`/page${++pages}`, html)),
    async ref(name, role) {
      const snapshot = await reins.ok('snapshot', '-i');
      const found = elementsIn(snapshot).find(
        (element) => (name === undefined || element.name === name) && (!role || element.role === role),
      );
      expect(found, `no ${role ?? 'element'} "${name}" in\n${snapshot}`).toBeDefined();
      return found.ref;
    },
    file(name, content) {
      const path = join(home.folder, name);
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, content);
      return path;
    },
  };
  return reins;
}

let sessions = 0;

export const test = base.extend({
  // biome-ignore lint/correctness/noEmptyPattern: vitest reads a fixture's needs from this pattern
  site: async ({}, use) => {
    const site = await startSite();
    await use(site);
    site.close();
  },
  sharedHome: [
    // biome-ignore lint/correctness/noEmptyPattern: as above
    async ({}, use) => {
      const home = createHome();
      await home.start(['--session', 'keeps-the-browser-running', 'open']).done;
      await use(home);
      await home.remove();
    },
    { scope: 'file' },
  ],
  reins: async ({ sharedHome, site }, use) => {
    const env = { REINS_SESSION: `test${++sessions}` };
    await use(drive(sharedHome, site, env));
    await sharedHome.start(['close'], { env: { ...sharedHome.env, ...env } }).done;
  },
  alone: async ({ site }, use) => {
    const home = createHome();
    await use(drive(home, site));
    await home.remove();
  },
});

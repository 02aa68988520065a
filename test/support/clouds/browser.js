// The one real Chromium that every fake hands over.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { removeFolder } from '../folders.js';
import { BROWSER, OFFLINE_FLAGS } from '../home.js';

export async function startBrowser() {
  const folder = mkdtempSync(join(tmpdir(), 'rt-cloud-'));
  const flags = ['--headless', '--no-sandbox', '--remote-debugging-port=0', `--user-data-dir=${folder}`];
  const child = spawn(BROWSER, [...flags, ...OFFLINE_FLAGS, 'about:blank'], {
    cwd: folder,
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  const exited = once(child, 'exit');
  const endpoint = await new Promise((resolve, reject) => {
    let said = '';
    child.stderr.on('data', (text) => {
      said += text;
      const [, url] = /listening on (\S+)\s/.exec(said) ?? [];
      if (url) resolve(url);
    });
    exited.then(() => reject(new Error(said)), reject);
  });
  const ask = (path) => fetch(`http://${new URL(endpoint).host}/json/${path}`);
  const pages = async () => (await (await ask('list')).json()).filter(({ type }) => type === 'page');
  const [first] = await pages();
  return {
    endpoint,
    /** Closes what a test left open. */
    async tidy() {
      for (const { id } of await pages()) if (id !== first?.id) await ask(`close/${id}`);
    },
    async close() {
      child.kill();
      await exited;
      await removeFolder(folder);
    },
  };
}

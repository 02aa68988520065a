// The system's Firefox, kept from every host but this machine.

import { once } from 'node:events';
import { mkdtempSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { findOnPath } from '../../src/hosts/find-browser.ts';
import { removeFolder } from './folders.js';
import { needs, ON_UNIX } from './needs.js';

const FIREFOX = (await findOnPath('firefox', process.env)) ?? (await findOnPath('firefox-esr', process.env));

export const WITH_FIREFOX = { ...needs(FIREFOX ?? 'firefox', 'ps'), ...ON_UNIX };

/** The program in `env` expects `--profile FOLDER` first, and adds its preferences there. */
export async function firefoxEnv() {
  const proxy = createServer((socket) => socket.destroy());
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  const { port } = proxy.address();
  const preferences = Object.entries({
    'network.dns.disabled': true,
    'network.proxy.type': 1,
    'network.proxy.http': '127.0.0.1',
    'network.proxy.http_port': port,
    'network.proxy.ssl': '127.0.0.1',
    'network.proxy.ssl_port': port,
    'network.proxy.no_proxies_on': 'localhost, 127.0.0.1',
    'network.proxy.failover_direct': false,
    'network.proxy.allow_bypass': false,
  }).map((pair) => `user_pref(${JSON.stringify(pair).slice(1, -1)});`);
  const folder = mkdtempSync(join(tmpdir(), 'rt-'));
  const program = join(folder, 'offline-firefox');
  const script = ['#!/bin/sh', `cat >> "$2/user.js" <<'END'`, ...preferences, 'END', `exec "${FIREFOX}" "$@"`, ''];
  writeFileSync(program, script.join('\n'), { mode: 0o755 });
  return {
    env: { REINS_ENGINE: 'firefox', REINS_EXECUTABLE_PATH: program },
    async close() {
      proxy.close();
      await removeFolder(folder);
    },
  };
}

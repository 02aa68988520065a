// What the scripts that measure sessions share: a home of their own, a local site, and a view of the processes.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const CLI = fileURLToPath(new URL('../../dist/cli.js', import.meta.url));

/** With these a browser reaches nothing but this machine. */
export const OFFLINE_FLAGS = ['--disable-gpu', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'];

/** @param {import('node:http').RequestListener} serve */
export async function openLab(serve) {
  const home = realpathSync(mkdtempSync(join(tmpdir(), 'reins-lab-')));
  const server = createServer(serve);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = /** @type {import('node:net').AddressInfo} */ (server.address());
  const { PATH, REINS_EXECUTABLE_PATH, REINS_ENGINE } = process.env;
  const env = { PATH, REINS_EXECUTABLE_PATH, REINS_ENGINE, HOME: home, TMPDIR: home };

  /** @param {string[]} args */
  function start(args) {
    const started = performance.now();
    const child = spawn(process.execPath, [CLI, '--json', ...args], {
      env,
      cwd: home,
      stdio: ['ignore', 'pipe', 'ignore'],
    });
    let printed = '';
    child.stdout.setEncoding('utf8').on('data', (text) => {
      printed += text;
    });
    const done = once(child, 'close').then(() => ({
      ms: performance.now() - started,
      // A client that was killed has no reply.
      ...(child.signalCode ? { success: false, code: 'killed' } : JSON.parse(printed)),
    }));
    return { child, done };
  }

  /** @param {string[]} args */
  async function ok(...args) {
    const reply = await start(args).done;
    if (!reply.success) throw new Error(`reins ${args.join(' ')}: ${reply.error}`);
    return reply;
  }

  async function close() {
    await start(['close', '--all']).done;
    server.close().closeAllConnections();
    rmSync(home, { recursive: true, force: true, maxRetries: 10 });
  }
  return { home, env, origin: `http://127.0.0.1:${port}`, start, ok, close };
}

export function allProcesses() {
  const table = execFileSync('ps', ['-A', '-ww', '-o', 'pid=,ppid=,stat=,rss=,command='], {
    encoding: 'utf8',
    maxBuffer: 2 ** 26,
  });
  return [...table.matchAll(/^\s*(\d+)\s+(\d+)\s+[^Z\s]\S*\s+(\d+)\s+(.*)/gm)].map(
    ([, pid, parent, kilobytes, command = '']) => ({
      pid: Number(pid),
      parent: Number(parent),
      megabytes: Number(kilobytes) / 1024,
      command,
    }),
  );
}

/** A process and all that it started, at any remove. @param {number} root */
export function familyOf(root) {
  const all = allProcesses();
  const pids = new Set([root]);
  for (const pid of pids) for (const child of all) if (child.parent === pid) pids.add(child.pid);
  return all.filter(({ pid }) => pids.has(pid));
}

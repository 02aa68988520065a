// What the measuring scripts share: a home of their own, a local site, and a view of the processes.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';

export const REINS = [process.execPath, fileURLToPath(new URL('../../dist/cli.js', import.meta.url))];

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

  /** Starts any program in this home, and times it. @param {string[]} command @param {number} [limitMs] */
  function startProgram([program = '', ...args], limitMs) {
    const started = performance.now();
    const child = spawn(program, args, {
      env,
      cwd: home,
      stdio: ['ignore', 'pipe', 'pipe'],
      timeout: limitMs,
      killSignal: 'SIGKILL',
    });
    const done = Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]).then(
      ([stdout, stderr]) => ({ stdout, stderr, ms: performance.now() - started }),
    );
    return { child, done };
  }

  /** Starts Reins, and parses its reply. @param {string[]} args */
  function start(args) {
    const { child, done } = startProgram([...REINS, '--json', ...args]);
    // A client that was killed has no reply.
    const killed = { success: false, code: 'killed' };
    return {
      child,
      done: done.then(({ ms, stdout }) => ({ ms, ...(child.signalCode ? killed : JSON.parse(stdout)) })),
    };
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
  return { home, env, origin: `http://127.0.0.1:${port}`, startProgram, start, ok, close };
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

/** Processes and all that they started, at any remove. @param {number[]} roots */
export function familyOf(...roots) {
  const all = allProcesses();
  const pids = new Set(roots);
  for (const pid of pids) for (const child of all) if (child.parent === pid) pids.add(child.pid);
  return all.filter(({ pid }) => pids.has(pid));
}

/** @param {number[]} values */
export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return (Number(sorted[Math.floor(middle)]) + Number(sorted[Math.ceil(middle)])) / 2;
}

// One request to a plugin is one process: JSON in, JSON out, and no shell.
import { type ChildProcess, spawn } from 'node:child_process';
import { dirname, join } from 'node:path';
import { ReinsError, systemCodeOf } from '../../base/errors.ts';
import { type Environment, resolvePath, userHome } from '../../base/home.ts';
import type { Operation } from '../../base/operation.ts';
import type { Plugin } from '../../settings/groups/logins.ts';

const LARGEST_REPLY_MB = 8;
const IS_WINDOWS = process.platform === 'win32';

export interface ProcessContext {
  cwd: string;
  env: Environment;
}

function start({ command, args = [], source }: Plugin, { cwd, env }: ProcessContext) {
  // On Windows npx is a batch file, which only a shell can run.
  const [program = '', ...words] =
    IS_WINDOWS && command === 'npx'
      ? [process.execPath, join(dirname(process.execPath), 'node_modules', 'npm', 'bin', 'npx-cli.js'), ...args]
      : [/[\\/]/.test(command) ? resolvePath(command, cwd, env) : command, ...args];
  return spawn(program, words, {
    // npx would prefer the packages and the registry of whatever project it is run in.
    cwd: source || command === 'npx' ? userHome(env) : cwd,
    env: Object.fromEntries(
      Object.entries(env).filter(([name]) => !/^(REINS|AGENT_BROWSER)_ENCRYPTION_KEY$/.test(name)),
    ),
    stdio: ['pipe', 'pipe', 'ignore'],
    detached: !IS_WINDOWS,
    windowsHide: true,
  });
}

/** Kills the whole process tree, since npx runs the plugin as a child. */
function kill({ pid }: ChildProcess): void {
  if (!pid) return;
  try {
    if (IS_WINDOWS) spawn('taskkill', ['/pid', String(pid), '/t', '/f'], { windowsHide: true }).on('error', () => {});
    else process.kill(-pid, 'SIGKILL');
  } catch {
    // It has ended by itself.
  }
}

function parse(chunks: Buffer[]): unknown {
  try {
    return JSON.parse(new TextDecoder().decode(Buffer.concat(chunks)));
  } catch {
    return undefined;
  }
}

function cannotStart({ name, command }: Plugin, error: unknown): ReinsError {
  const code = systemCodeOf(error);
  const reason = code === 'ENOENT' ? 'was not found' : code === 'EACCES' ? 'is not executable' : `failed (${code})`;
  return new ReinsError('failed', `Plugin "${name}" could not start: ${command} ${reason}.`, {
    hint: 'Its "command" must be one program, not a batch file or a shell line. Arguments go in "args".',
  });
}

/** `reply` is undefined unless the output was JSON. No error quotes the output, which may hold a secret. */
export async function runPluginProcess(
  op: Operation,
  plugin: Plugin,
  context: ProcessContext,
  message: object,
  limitMs: number,
): Promise<{ reply: unknown; exit: number | string }> {
  op.signal.throwIfAborted();
  let child: ReturnType<typeof start>;
  try {
    child = start(plugin, context);
  } catch (error) {
    throw cannotStart(plugin, error);
  }
  const ended = new Promise<{ reply: unknown; exit: number | string }>((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    // A browser that the plugin left running may hold its output open, so a whole reply is enough.
    const finish = (isClosed: boolean) => {
      const exit = child.exitCode ?? child.signalCode;
      if (exit === null) return;
      const reply = parse(chunks);
      if (isClosed || reply !== undefined) resolve({ reply, exit });
    };
    child.stdout.on('data', (chunk: Buffer) => {
      size += chunk.length;
      if (size > LARGEST_REPLY_MB * 2 ** 20)
        reject(new ReinsError('limit_reached', `Plugin "${plugin.name}" printed more than ${LARGEST_REPLY_MB} MB.`));
      chunks.push(chunk);
      finish(false);
    });
    child.on('error', (error) => reject(cannotStart(plugin, error)));
    child.on('exit', () => finish(false)).on('close', () => finish(true));
    child.stdin.on('error', () => {}).end(JSON.stringify(message));
  });
  try {
    op.waitingFor = `plugin "${plugin.name}"`;
    const outcome = await op.within(limitMs, ended);
    op.waitingFor = '';
    if (outcome) return outcome;
    throw new ReinsError(
      'failed',
      `Plugin "${plugin.name}" did not answer within ${limitMs / 1000} s, and was stopped.`,
    );
  } catch (error) {
    kill(child);
    throw error;
  } finally {
    child.stdout.destroy();
  }
}

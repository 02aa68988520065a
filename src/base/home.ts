// Where Reins keeps things. The client loads this on every call, so it imports next to nothing.
import { join, resolve } from 'node:path';

export type Environment = Record<string, string | undefined>;

export const DEFAULT_NAMESPACE = 'default';

/** The shortest limit on a Unix socket's path, which is macOS's, less the closing NUL. */
const LONGEST_SOCKET_PATH = 103;

export function userHome(env: Environment): string {
  return (process.platform === 'win32' ? env.USERPROFILE : env.HOME) || process.getBuiltinModule('node:os').homedir();
}

export function reinsHome(env: Environment): string {
  return env.REINS_HOME ? resolve(env.REINS_HOME) : join(userHome(env), '.reins');
}

export interface DaemonAddress {
  socket: string;
  /** The start of the path of the daemon's `.pid`, `.lock` and `.token` files. */
  stem: string;
}

/** Follows from the home and the namespace alone, so that a desktop, ssh and cron reach the same daemon. */
export function daemonAddress(env: Environment, namespace: string): DaemonAddress {
  const stem = join(reinsHome(env), 'run', namespace);
  const digest = () => process.getBuiltinModule('node:crypto').hash('sha256', stem).slice(0, 24);
  if (process.platform === 'win32') return { stem, socket: `\\\\.\\pipe\\reins-${digest()}` };
  const fits = Buffer.byteLength(`${stem}.sock`) <= LONGEST_SOCKET_PATH;
  return { stem, socket: fits ? `${stem}.sock` : `/tmp/reins-${process.getuid?.()}/${digest()}.sock` };
}

/** Resolves a path as a shell would have: against `cwd`, with a leading `~` for the home folder. */
export function resolvePath(path: string, cwd: string, env: Environment): string {
  return resolve(cwd, /^~(?=$|[\\/])/.test(path) ? userHome(env) + path.slice(1) : path);
}

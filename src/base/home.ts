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

/** Callers that name different folders here get different daemons, and share the rest of their home. */
export function socketFolder(env: Environment): string | undefined {
  const named = env.REINS_SOCKET_DIR || env.AGENT_BROWSER_SOCKET_DIR;
  return named ? resolve(named) : undefined;
}

/** It is made private, so in a folder that the caller names it is a subfolder, apart from agent-browser's own sockets. */
export function runFolder(env: Environment): string {
  const named = socketFolder(env);
  return named ? join(named, 'reins') : join(reinsHome(env), 'run');
}

export interface DaemonAddress {
  socket: string;
  /** The start of the path of the daemon's `.pid`, `.lock` and `.token` files. */
  stem: string;
}

/** Follows from that folder and the namespace alone, so that a desktop, ssh and cron reach the same daemon. */
export function daemonAddress(env: Environment, namespace: string): DaemonAddress {
  const stem = join(runFolder(env), namespace);
  const digest = () => process.getBuiltinModule('node:crypto').hash('sha256', stem).slice(0, 24);
  if (process.platform === 'win32') return { stem, socket: `\\\\.\\pipe\\reins-${digest()}` };
  const fits = Buffer.byteLength(`${stem}.sock`) <= LONGEST_SOCKET_PATH;
  return { stem, socket: fits ? `${stem}.sock` : `/tmp/reins-${process.getuid?.()}/${digest()}.sock` };
}

/** Windows pays no heed to the case of a variable's name, but a copy of the variables does. */
export function windowsVariable(env: Environment, name: string): string | undefined {
  return Object.entries(env).find(([key]) => key.toUpperCase() === name.toUpperCase())?.[1];
}

/** Where programs are installed on Windows. An MCP client passes on only some of the variables that say so. */
export function programFolders(env: Environment): string[] {
  const drive = windowsVariable(env, 'SystemDrive');
  return [
    windowsVariable(env, 'LocalAppData'),
    windowsVariable(env, 'ProgramFiles') ?? (drive && `${drive}\\Program Files`),
    windowsVariable(env, 'ProgramFiles(x86)') ?? (drive && `${drive}\\Program Files (x86)`),
  ].filter((folder) => folder !== undefined);
}

/** Resolves a path as a shell would have: against `cwd`, with a leading `~` for the home folder. */
export function resolvePath(path: string, cwd: string, env: Environment): string {
  return resolve(cwd, /^~(?=$|[\\/])/.test(path) ? userHome(env) + path.slice(1) : path);
}

// Temporary folders and files that may hold logins. A daemon that is killed cannot remove its own, so it keeps a list for the next.
import { readdirSync, readFileSync, readlinkSync, rmSync, writeFileSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import type { Environment } from '../base/home.ts';
import { logFailure } from '../base/log.ts';
import { isRunning } from '../base/processes.ts';
import { temporaryFolderOf } from './surroundings.ts';

const live = new Set<string>();
let listPath: string | undefined;

/** For reading what may not be there. */
function attempt<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

function saveList(): void {
  if (!listPath) return;
  try {
    if (live.size) writeFileSync(listPath, [...live].join('\n'));
    else rmSync(listPath, { force: true });
  } catch (error) {
    logFailure('listing temporary folders')(error);
  }
}

async function remove(folder: string): Promise<void> {
  // Chromium keeps a socket in a temporary folder of its own, and leaves it there when it is killed.
  const socket = attempt(() => readlinkSync(join(folder, 'SingletonSocket')));
  const socketFolder =
    socket && /chrom|edge|brave|scoped_dir/i.test(basename(dirname(socket))) ? [dirname(socket)] : [];
  for (const path of [...socketFolder, folder])
    await rm(path, { recursive: true, force: true, maxRetries: 5 }).catch(logFailure('removing a temporary folder'));
}

export interface Scratch {
  path: string;
  remove(): Promise<void>;
}

export async function makeScratch(purpose: string, env: Environment): Promise<Scratch> {
  return listed(await mkdtemp(join(await temporaryFolderOf(env), `reins-${purpose}-`)));
}

/** Has the next daemon remove `path` if this one is killed. Its name must start with `reins-` or `.reins-`. */
export function listed(path: string): Scratch {
  live.add(path);
  saveList();
  return {
    path,
    async remove() {
      await remove(path);
      live.delete(path);
      saveList();
    },
  };
}

/** From now on this process lists its folders beside the daemon's other files, which start with `stem`. */
export function listScratchAt(stem: string): void {
  listPath = `${stem}.scratch-${process.pid}`;
}

/** Removes what daemons that have died left behind. */
export async function sweepScratch(stem: string): Promise<void> {
  const prefix = `${basename(stem)}.scratch-`;
  for (const name of attempt(() => readdirSync(dirname(stem))) ?? []) {
    if (!name.startsWith(prefix) || isRunning(Number(name.slice(prefix.length)))) continue;
    const list = join(dirname(stem), name);
    const folders = attempt(() => readFileSync(list, 'utf8').split('\n')) ?? [];
    await Promise.all(folders.filter((folder) => /^\.?reins-/.test(basename(folder))).map(remove));
    await rm(list, { force: true });
  }
}

// An upgrade replaces the package's files, while a daemon or a server loads its code piece by piece for hours. So those
// run from a copy in ~/.reins/code, made once for each build, of hard links where the disk allows.
import { hash } from 'node:crypto';
import * as fs from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { type Environment, reinsHome } from '../base/home.ts';
import { logFailure } from '../base/log.ts';
import { ORIGIN_FILE, packagePath } from '../base/package.ts';
import { isRunning } from '../base/processes.ts';

/** Holds an empty file for each process that runs from the copy, named by its id. */
const USERS = 'users';

function fill(copy: string): void {
  for (const folder of ['dist/lib', 'dist/vendor']) {
    fs.mkdirSync(join(copy, folder), { recursive: true });
    for (const name of fs.readdirSync(packagePath(folder))) {
      const [from, to] = [packagePath(join(folder, name)), join(copy, folder, name)];
      try {
        fs.linkSync(from, to);
      } catch {
        fs.copyFileSync(from, to);
      }
    }
  }
  const manifest = packagePath('package.json');
  const { dependencies } = JSON.parse(fs.readFileSync(manifest, 'utf8')) as { dependencies: object };
  for (const name of Object.keys(dependencies)) {
    const places = createRequire(manifest).resolve.paths(name) ?? [];
    const installed = places.map((place) => join(place, name)).find(fs.existsSync);
    if (!installed) throw new Error(`${name} is in no node_modules folder.`);
    const link = join(copy, 'node_modules', name);
    fs.mkdirSync(dirname(link), { recursive: true });
    fs.symlinkSync(installed, link, 'junction');
  }
  fs.writeFileSync(join(copy, ORIGIN_FILE), packagePath(''));
}

function markUser(copy: string, pid: number): void {
  fs.mkdirSync(join(copy, USERS), { recursive: true, mode: 0o700 });
  fs.writeFileSync(join(copy, USERS, String(pid)), '');
}

/** Gives true if no user is left. */
function forgetDeadUsers(copy: string): boolean {
  const users = fs.existsSync(join(copy, USERS)) ? fs.readdirSync(join(copy, USERS)) : undefined;
  const dead = users?.filter((pid) => !isRunning(Number(pid))) ?? [];
  for (const pid of dead) fs.rmSync(join(copy, USERS, pid), { force: true });
  return dead.length === users?.length;
}

function keep(home: string): string {
  const { ctimeMs } = fs.statSync(packagePath('dist/version'));
  const copy = join(home, hash('sha256', `${packagePath('')} ${ctimeMs}`).slice(0, 12));
  if (!fs.existsSync(join(copy, ORIGIN_FILE))) {
    const draft = `${copy}.${process.pid}`;
    markUser(draft, process.pid);
    try {
      fill(draft);
      fs.renameSync(draft, copy);
    } catch (error) {
      fs.rmSync(draft, { recursive: true, force: true });
      // Another client may have been quicker.
      if (!fs.existsSync(join(copy, ORIGIN_FILE))) throw error;
    }
  }
  markUser(copy, process.pid);
  for (const name of fs.readdirSync(home))
    if (forgetDeadUsers(join(home, name))) fs.rmSync(join(home, name), { recursive: true, force: true });
  return copy;
}

export interface KeptCode {
  /** The path of an entry, such as `daemon`. */
  pathOf(entry: string): string;
  /** Keeps the copy for as long as that process runs. This one is already counted. */
  keepFor(pid: number): void;
}

/** Of the build that is installed now. If no copy can be made, the package's own files do. */
export function keptCode(env: Environment): KeptCode {
  try {
    const copy = keep(join(reinsHome(env), 'code'));
    return { pathOf: (entry) => join(copy, 'dist/lib', `${entry}.js`), keepFor: (pid) => markUser(copy, pid) };
  } catch (error) {
    logFailure('keeping a copy of the code')(error);
    return { pathOf: (entry) => packagePath(`dist/lib/${entry}.js`), keepFor() {} };
  }
}

export const importKept = (entry: string): Promise<unknown> =>
  import(pathToFileURL(keptCode(process.env).pathOf(entry)).href);

// An upgrade replaces the package's files, while a daemon or a server loads its code piece by piece for hours. So those
// run from a copy in ~/.reins/code, made once for each build, of hard links where the disk allows. It holds the
// dependencies too, since an upgrade may drop or change them.
import { hash } from 'node:crypto';
import * as fs from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { type Environment, reinsHome } from '../base/home.ts';
import { logFailure } from '../base/log.ts';
import { ORIGIN_FILE, packagePath } from '../base/package.ts';
import { isRunning } from '../base/processes.ts';

/** Holds an empty file for each process that runs from the copy, named by its id. */
const USERS = 'users';

/** Types, source maps and manuals. */
const NOT_RUN = /\.([cm]?ts|map|md)$/;

function copyFolder(source: string, copy: string): void {
  fs.mkdirSync(copy, { recursive: true });
  for (const entry of fs.readdirSync(source, { withFileTypes: true })) {
    const [from, to] = [join(source, entry.name), join(copy, entry.name)];
    if (entry.isDirectory() ? entry.name === 'node_modules' : NOT_RUN.test(entry.name)) continue;
    if (entry.isDirectory()) copyFolder(from, to);
    else {
      try {
        fs.linkSync(from, to);
      } catch {
        fs.copyFileSync(from, to);
      }
    }
  }
}

/** By name, the real folder of each package that the one in `folder` needs. */
function dependenciesOf(folder: string): [name: string, folder: string][] {
  const manifest = join(folder, 'package.json');
  const { dependencies, optionalDependencies = {} } = JSON.parse(fs.readFileSync(manifest, 'utf8')) as Record<
    string,
    object | undefined
  >;
  const { resolve } = createRequire(manifest);
  return Object.keys({ ...dependencies, ...optionalDependencies }).flatMap((name) => {
    // With the slash, a package that is named like one of Node's modules is looked for too.
    const installed = resolve
      .paths(`${name}/`)
      ?.map((place) => join(place, name))
      .find(fs.existsSync);
    if (!installed && !(name in optionalDependencies)) throw new Error(`${name} is in no node_modules folder.`);
    return installed ? [[name, fs.realpathSync(installed)]] : [];
  });
}

/** Each goes to the top, or beside the package that needs it where another version has its name there. */
function copyDependencies(root: string, top: string): void {
  const atTop = new Map<string, string>();
  const queue = [{ folder: root, copy: top, nearer: new Map<string, string>() }];
  for (const { folder, copy, nearer: inherited } of queue) {
    const nearer = new Map(inherited);
    for (const [name, installed] of dependenciesOf(folder)) {
      const found = nearer.get(name) ?? atTop.get(name);
      if (found === installed) continue;
      const place = join(found ? copy : top, 'node_modules', name);
      (found ? nearer : atTop).set(name, installed);
      copyFolder(installed, place);
      queue.push({ folder: installed, copy: place, nearer: found ? nearer : new Map() });
    }
  }
}

function fill(copy: string): void {
  for (const folder of ['dist/lib', 'dist/vendor']) copyFolder(packagePath(folder), join(copy, folder));
  copyDependencies(packagePath(''), copy);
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

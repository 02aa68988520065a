// Starts the browser while a new daemon is still loading the code that could tell which browser is wanted:
//
// 1. For a command line with no launch option, the client names the occasion: its folder and its command.
// 2. If the last daemon launched a plain browser on the same occasion and with the same variables, this one launches
//    that again at once.
// 3. The first command takes it if it comes to the same program, flags and variables. Otherwise it is ended, unused.
import { hash } from 'node:crypto';
import { readFile, rm, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { ignore } from '../../base/errors.ts';
import type { Environment } from '../../base/home.ts';
import { log, logFailure } from '../../base/log.ts';
import { BrowserProcess } from '../process/browser-process.ts';
import { makeScratch } from '../scratch.ts';

export interface PlainLaunch {
  program: string;
  flags: string[];
}

export interface Running {
  running: BrowserProcess;
  /** Resolves once its folder has been removed. */
  gone: Promise<void>;
}

interface HeadStart {
  /** The file that remembers the launch. */
  path: string;
  key: string;
  early?: Running & { launch: PlainLaunch };
}

const SETTINGS = /^(PATH$|REINS_|AGENT_BROWSER_)/i;
/** The client adds these to the daemon's variables, or takes them away. */
const DAEMONS_OWN = /^(NODE|REINS)_/i;

let headStart: HeadStart | undefined;

const variablesOf = (env: Environment, test: (name: string) => boolean) =>
  Object.entries(env)
    .filter(([name]) => test(name))
    .map(([name, value]) => `${process.platform === 'win32' ? name.toUpperCase() : name}=${value}`)
    .sort();

const inherited = (env: Environment) => variablesOf(env, (name) => !DAEMONS_OWN.test(name));

async function launchEarly({ program, flags }: PlainLaunch): Promise<HeadStart['early']> {
  const scratch = await makeScratch('profile', process.env);
  const env = { ...process.env, TMPDIR: dirname(scratch.path) };
  const running = new BrowserProcess(program, [...flags, `--user-data-dir=${scratch.path}`], env);
  return { launch: { program, flags }, running, gone: running.exited.then(scratch.remove) };
}

/** `stem` begins the names of the daemon's files. */
export async function beginHeadStart(stem: string, occasion: string): Promise<void> {
  const settings = variablesOf(process.env, (name) => SETTINGS.test(name));
  const [path, key] = [`${stem}.launch`, hash('sha256', JSON.stringify([REINS_VERSION, occasion, settings]))];
  const again = async () => {
    const last = JSON.parse(await readFile(path, 'utf8')) as PlainLaunch & { key: string };
    return last.key === key ? launchEarly(last) : undefined;
  };
  headStart = { path, key, early: await again().catch(ignore) };
}

/** Gives the browser that was started early, if it is this one. Otherwise the next daemon will start this one early. */
export async function takeHeadStart(launch: PlainLaunch, env: Environment): Promise<Running | undefined> {
  if (!headStart || !isDeepStrictEqual(inherited(env), inherited(process.env))) return undefined;
  const { path, key, early } = headStart;
  if (isDeepStrictEqual(early?.launch, launch)) {
    headStart = undefined;
    log(`${launch.program} was started early`);
    return early;
  }
  await endHeadStart();
  await writeFile(path, JSON.stringify({ key, ...launch }), { mode: 0o600 }).catch(logFailure('noting a launch'));
  return undefined;
}

/** For when the first command has ended. A guess that was wrong is not made again. */
export async function endHeadStart(): Promise<void> {
  const { path, early } = headStart ?? {};
  headStart = undefined;
  if (!path || !early) return;
  early.running.kill();
  await Promise.all([early.gone, rm(path, { force: true })]).catch(logFailure('ending an unused browser'));
}

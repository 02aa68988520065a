import { once } from 'node:events';
import {
  accessSync,
  chmodSync,
  constants,
  existsSync,
  readdirSync,
  readFileSync,
  rmSync,
  statfsSync,
  statSync,
} from 'node:fs';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { messageOf, systemCodeOf, toReinsError } from '../../../../base/errors.ts';
import { daemonAddress, reinsHome } from '../../../../base/home.ts';
import { count } from '../../../../base/text.ts';
import { chooseBrowser, findBrowser, findOnPath } from '../../../../hosts/find-browser.ts';
import { installBrowser, stableVersion } from '../../../../hosts/install.ts';
import { sweepScratch } from '../../../../hosts/scratch.ts';
import { configPlaces } from '../../../../settings/files.ts';
import { resolveSettings } from '../../../../settings/resolve.ts';
import type { BaseContext } from '../../../command.ts';
import { buildOf, installerOf } from '../traits.ts';
import type { Check, Finding } from './index.ts';
import { tryBrowser } from './trial.ts';

const LEAST_FREE_BYTES = 500e6;
const NETWORK_LIMIT_MS = 5000;

const pass = (message: string): Finding => ({ status: 'pass', message });

function checkNode(): Finding {
  const message = `Reins ${REINS_VERSION} on Node ${process.versions.node}, ${process.platform} ${process.arch}`;
  const isRecent = process.versions.node.localeCompare('20.19', 'en', { numeric: true }) >= 0;
  return isRecent ? pass(message) : { status: 'fail', message, fix: 'Install Node 20.19 or later.' };
}

function checkHome({ caller }: BaseContext, mayFix: boolean): Finding {
  const home = reinsHome(caller.env);
  let existing = home;
  while (!existsSync(existing) && dirname(existing) !== existing) existing = dirname(existing);
  if (!statSync(existing).isDirectory()) throw new Error(`${existing} is not a folder`);
  accessSync(existing, constants.W_OK);
  if (existing !== home) return pass(`${home} will be made when it is needed`);
  if (process.platform === 'win32' || !(statSync(home).mode & 0o077)) return pass(home);
  if (!mayFix)
    return { status: 'warn', message: `Other users can look into ${home}`, fix: 'Run `reins doctor --fix`.' };
  chmodSync(home, 0o700);
  return { status: 'fixed', message: `Made ${home} private` };
}

function checkSpace(): Finding {
  const { bavail, bsize } = statfsSync(tmpdir());
  const message = `${((bavail * bsize) / 1e9).toFixed(1)} GB free in ${tmpdir()}`;
  return bavail * bsize < LEAST_FREE_BYTES ? { status: 'warn', message, fix: 'Free some space there.' } : pass(message);
}

function checkConfig({ options, caller: { cwd, env }, settings }: BaseContext): Finding {
  const { warnings } = resolveSettings(options, cwd, env);
  if (warnings.length) return { status: 'warn', message: warnings.join('\n'), fix: 'Correct or remove those keys.' };
  const paths = configPlaces(settings.config, cwd, env).map(({ path }) => path);
  return pass(paths.join(', ') || 'No config file');
}

function checkKey({ settings: { encryptionKey: key } }: BaseContext): Finding {
  if (!key || /^[\da-f]{64}$/i.test(key)) return pass(key ? 'The encryption key is set' : 'No encryption key is set');
  const fix = 'Use one from `openssl rand -hex 32`. Files saved with the old key still need it.';
  return { status: 'warn', message: 'The encryption key is not 64 hex digits, so it may be guessable', fix };
}

function isAlive(pid: number): boolean {
  try {
    return pid > 0 && process.kill(pid, 0);
  } catch (error) {
    return systemCodeOf(error) === 'EPERM';
  }
}

async function isListening(path: string): Promise<boolean> {
  const socket = connect(path);
  const isRefused = await once(socket, 'connect').then(
    () => false,
    (error: unknown) => systemCodeOf(error) !== 'EAGAIN',
  );
  socket.destroy();
  return !isRefused;
}

async function checkDaemons({ caller: { env } }: BaseContext): Promise<Finding> {
  const folder = join(reinsHome(env), 'run');
  const files = existsSync(folder) ? readdirSync(folder) : [];
  const running: string[] = [];
  let removed = 0;
  for (const namespace of new Set(files.flatMap((file) => /^(.+)\.(?:pid|sock)$/.exec(file)?.[1] ?? []))) {
    const { socket, stem } = daemonAddress(env, namespace);
    const pid = existsSync(`${stem}.pid`) ? Number(readFileSync(`${stem}.pid`, 'utf8')) : 0;
    if (await isListening(socket)) running.push(`${namespace} (process ${pid})`);
    else if (!isAlive(pid)) {
      for (const ending of ['pid', 'sock', 'token']) rmSync(`${stem}.${ending}`, { force: true });
      await sweepScratch(stem);
      removed++;
    }
  }
  const state = running.length ? `Running: ${running.join(', ')}` : 'None is running';
  return removed
    ? { status: 'fixed', message: `${state}; removed the files of ${count(removed, 'dead daemon')}` }
    : pass(state);
}

async function checkBrowser(context: BaseContext, mayInstall: boolean): Promise<Finding> {
  const { settings, caller } = context;
  const build = buildOf(context);
  if (!mayInstall || settings.executablePath || findBrowser(caller.env, process.platform, build))
    return pass(chooseBrowser(settings.executablePath, caller.cwd, caller.env, build));
  const path = await installBrowser({ build, mirror: settings.browserMirror }, installerOf(context));
  return { status: 'fixed', message: `Installed ${path}` };
}

function checkExtras({ caller: { env }, settings }: BaseContext): Finding {
  const hasDisplay = process.platform !== 'linux' || env.DISPLAY || env.WAYLAND_DISPLAY || findOnPath('Xvfb', env);
  if (settings.headed && !hasDisplay)
    return { status: 'fail', message: '--headed has no display', fix: 'Install Xvfb, or set DISPLAY.' };
  if (findOnPath('ffmpeg', env)) return pass('ffmpeg is there, for `record`');
  return { status: 'warn', message: 'Without ffmpeg, `record` cannot make videos', fix: 'Install ffmpeg.' };
}

/** Only `install` needs the network, so this is never more than a warning. */
function checkNetwork({ settings, caller: { env } }: BaseContext): Promise<Finding> {
  return stableVersion(settings.browserMirror, { env, signal: AbortSignal.timeout(NETWORK_LIMIT_MS) }).then(
    (version) => pass(`Chrome for Testing ${version} is on offer`),
    (error: unknown) => ({
      status: 'warn',
      message: `Cannot download a browser: ${messageOf(error)}`,
      fix: 'Check the connection, or set HTTPS_PROXY or --browser-mirror.',
    }),
  );
}

export async function runChecks(
  { fix, offline, quick }: { fix: boolean; offline: boolean; quick: boolean },
  context: BaseContext,
): Promise<Check[]> {
  const checks: Check[] = [];
  async function check(id: string, find: () => Finding | Promise<Finding>, usualFix: string): Promise<boolean> {
    try {
      checks.push({ id, ...(await find()) });
    } catch (error) {
      const { message, hint = usualFix } = toReinsError(error);
      checks.push({ id, status: 'fail', message, fix: hint });
    }
    return checks.at(-1)?.status !== 'fail';
  }
  const homeFix = 'Set REINS_HOME to a folder that you can write to.';
  await check('node', checkNode, 'Install Node 20.19 or later.');
  await check('home', () => checkHome(context, fix), homeFix);
  await check('space', checkSpace, 'Set TMPDIR to a folder that exists.');
  await check('config', () => checkConfig(context), 'Correct the file, or move it away.');
  await check('key', () => checkKey(context), 'Unset REINS_ENCRYPTION_KEY.');
  await check('daemons', () => checkDaemons(context), homeFix);
  const hasBrowser = await check('browser', () => checkBrowser(context, fix && !offline), 'Run `reins install`.');
  await check('extras', () => checkExtras(context), 'Check PATH.');
  if (!offline) await check('network', () => checkNetwork(context), 'Check --browser-mirror.');
  if (hasBrowser && !quick)
    await check('launch', () => tryBrowser(context, 'page'), 'Run `reins install --with-deps`.');
  if (hasBrowser && context.settings.webgpu)
    await check('webgpu', () => tryBrowser(context, 'webgpu'), 'Update the browser and the graphics driver.');
  return checks;
}

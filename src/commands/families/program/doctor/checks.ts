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
import { tmpdir } from 'node:os';
import { dirname } from 'node:path';
import { messageOf, systemCodeOf, toReinsError } from '../../../../base/errors.ts';
import { daemonAddress, reinsHome, resolvePath, runFolder } from '../../../../base/home.ts';
import { isListening } from '../../../../base/sandbox.ts';
import { count, oneLine } from '../../../../base/text.ts';
import { findOnPath } from '../../../../hosts/find-browser.ts';
import { stableVersion } from '../../../../hosts/install/browser.ts';
import { pluginsOf } from '../../../../hosts/plugins/call.ts';
import { hasDisplay } from '../../../../hosts/process/display.ts';
import { sweepScratch } from '../../../../hosts/scratch.ts';
import type { BaseContext } from '../../../../pipeline/command.ts';
import { configPlaces } from '../../../../settings/files.ts';
import { resolveSettings } from '../../../../settings/resolve.ts';
import { checkBrowser, checkProvider } from './browser.ts';
import { type Check, type Finding, pass } from './finding.ts';
import { tryBrowser } from './trial.ts';

const LEAST_FREE_BYTES = 500e6;
const NETWORK_LIMIT_MS = 5000;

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

async function checkConfig({ options, caller: { cwd, env }, settings }: BaseContext): Promise<Finding> {
  const { warnings } = await resolveSettings(options, cwd, env);
  if (warnings.length) return { status: 'warn', message: warnings.join('\n'), fix: 'Correct or remove those keys.' };
  const paths = (await configPlaces(settings.config, cwd, env)).map(({ path }) => path);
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

async function checkDaemons({ caller: { env } }: BaseContext): Promise<Finding> {
  const folder = runFolder(env);
  const files = existsSync(folder) ? readdirSync(folder) : [];
  const running: string[] = [];
  let removed = 0;
  for (const namespace of new Set(files.flatMap((file) => /^(.+)\.(?:pid|sock)$/.exec(file)?.[1] ?? []))) {
    const { socket, stem } = daemonAddress(env, namespace);
    const pid = existsSync(`${stem}.pid`) ? Number(readFileSync(`${stem}.pid`, 'utf8')) : 0;
    if (await isListening(socket, env)) running.push(`${namespace} (process ${pid})`);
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

async function checkDisplay({ caller: { env }, settings }: BaseContext): Promise<Finding> {
  if (hasDisplay(env)) return pass('There is a display, for --headed');
  if (!settings.noXvfb && (await findOnPath('Xvfb', env))) return pass('Xvfb stands in for a display, for --headed');
  return {
    status: 'fail',
    message: '--headed has no display',
    fix: 'Set DISPLAY, or install Xvfb and leave out --no-xvfb.',
  };
}

async function checkFfmpeg({ caller: { env } }: BaseContext): Promise<Finding> {
  if (await findOnPath('ffmpeg', env)) return pass('ffmpeg is there, for `record`');
  return { status: 'warn', message: 'Without ffmpeg, `record` cannot make videos', fix: 'Install ffmpeg.' };
}

async function checkPlugins({ settings, caller: { cwd, env } }: BaseContext): Promise<Finding> {
  const plugins = pluginsOf(settings);
  const exists = (program: string) =>
    /[\\/]/.test(program) ? existsSync(resolvePath(program, cwd, env)) : findOnPath(program, env);
  const found = await Promise.all(plugins.map(({ command }) => exists(command)));
  const lost = plugins.filter((_, at) => !found[at]);
  if (!lost.length) return pass(plugins.map(({ name }) => name).join(', '));
  const message = lost
    .map(({ name, command }) => `The program of "${name}" is missing: ${oneLine(command)}`)
    .join('\n');
  return { status: 'fail', message, fix: 'Install it, or correct the "command" of its entry.' };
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
  const { provider, plugins, headed, webgpu } = context.settings;
  if (plugins?.length) await check('plugins', () => checkPlugins(context), 'Correct the list of plugins.');
  if (provider)
    await check('provider', () => checkProvider(context, provider, offline), "Correct the provider's variables.");
  const hasBrowser =
    !provider && (await check('browser', () => checkBrowser(context, fix && !offline), 'Run `reins install`.'));
  if (hasBrowser && headed) await check('display', () => checkDisplay(context), 'Check PATH.');
  await check('ffmpeg', () => checkFfmpeg(context), 'Check PATH.');
  if (!offline && !provider) await check('network', () => checkNetwork(context), 'Check --browser-mirror.');
  if (hasBrowser && !quick)
    await check('launch', () => tryBrowser(context, 'page'), 'Run `reins install --with-deps`.');
  if (hasBrowser && webgpu)
    await check('webgpu', () => tryBrowser(context, 'webgpu'), 'Update the browser and the graphics driver.');
  return checks;
}

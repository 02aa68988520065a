import { arg } from '../../../base/argument.ts';
import { ReinsError } from '../../../base/errors.ts';
import type { Environment } from '../../../base/home.ts';
import { chooseBrowser, findBrowser } from '../../../hosts/find-browser.ts';
import { adviceFor, installPackage } from '../../../hosts/install/system-packages.ts';
import { command } from '../../../pipeline/command.ts';
import { buildLauncher } from './launcher.ts';
import { buildOf, installerOf, SET_UP } from './traits.ts';

/** For each browser that Reins does not install itself, what does. */
const ADVICE = {
  firefox: async (env: Environment) =>
    (await adviceFor('firefox', env)) ??
    (process.platform === 'win32' ? 'winget install Mozilla.Firefox' : 'brew install --cask firefox'),
  webkit: async (env: Environment) => (await adviceFor('webkit', env)) ?? 'sudo apt-get install webkit2gtk-driver xvfb',
  safari: () => 'safaridriver --enable',
  ios: () => 'npm install -g appium && appium driver install xcuitest',
  lightpanda: () => 'npm install @lightpanda/browser',
};

const BROWSERS = ['chrome', 'chrome-headless-shell', 'firefox', 'webkit', 'safari', 'ios', 'lightpanda'] as const;

export const install = command({
  words: 'install',
  summary: 'Install a browser, unless there is one, or the launcher',
  details:
    "On Linux it tries the system's package manager, and then, as on other systems, downloads Chrome for Testing. For a browser that is not Chrome it gives the command to run.",
  examples: [
    'install',
    'install --with-deps',
    'install chrome-headless-shell',
    'install --from download',
    'install --launcher',
  ],
  args: { browser: arg.choice(BROWSERS, 'By default, that of --engine').optional() },
  flags: {
    withDeps: arg.flag('On Linux, also install the libraries that a downloaded browser needs').short('d'),
    from: arg.choice(['system', 'download'], 'Install from here, even if there is a browser').optional(),
    launcher: arg.flag('Instead, compile a `reins` command that starts without Node, and print its path'),
  },
  ...SET_UP,
  async run({ browser, withDeps, from: source, launcher }, context) {
    if (launcher && (browser || withDeps || source))
      throw new ReinsError('usage', '--launcher installs no browser, so it takes nothing else.');
    if (launcher) return { installed: true, path: await buildLauncher(installerOf(context)), libraries: false };
    const { caller, settings } = context;
    const { cwd, env } = caller;
    const build = browser ?? BROWSERS.find((name) => name === settings.engine) ?? buildOf(context);
    if (build !== 'chrome' && build !== 'chrome-headless-shell') {
      const line = await ADVICE[build](env);
      throw new ReinsError('unsupported', `Reins does not install ${build} itself. Nothing was installed.`, {
        hint: `Run: ${line}`,
        data: { command: line },
      });
    }
    const installer = installerOf(context);
    const libraries = withDeps && process.platform === 'linux';
    if (libraries) await installPackage('libraries', installer);
    const named = browser ? undefined : settings.executablePath;
    const found =
      !source && (await (named ? chooseBrowser(named, cwd, env) : findBrowser(env, process.platform, build)));
    if (found) return { installed: false, path: found, libraries };
    const { installBrowser } = await import('../../../hosts/install/browser.ts');
    const path = await installBrowser({ build, source, mirror: settings.browserMirror }, installer);
    return { installed: true, path, libraries };
  },
  render: ({ installed, path, libraries }, { launcher }) =>
    launcher
      ? path
      : `${libraries ? '✓ Installed the system libraries\n' : ''}✓ ${installed ? 'Installed' : 'Found'} a browser: ${path}`,
});

// Browsers and their libraries, from a Linux system's package manager.
import { ReinsError } from '../../base/errors.ts';
import type { Environment } from '../../base/home.ts';
import { findOnPath } from '../find-browser.ts';
import { commandLine, type Installer, runProgram } from './run-program.ts';

export type SystemPackage = 'chrome' | 'chrome-headless-shell' | 'libraries' | 'firefox' | 'webkit' | 'vulkan';

interface Manager {
  refresh?: string;
  install: string;
  packages: Partial<Record<SystemPackage, string>>;
}

const MANAGERS: Record<string, Manager> = {
  'apt-get': {
    refresh: 'update',
    // Unlike `install`, it takes a name that newer releases only provide, as libasound2t64 does libasound2.
    install: 'satisfy -y --no-install-recommends',
    packages: {
      chrome: 'chromium fonts-liberation',
      'chrome-headless-shell': 'chromium-headless-shell fonts-liberation',
      libraries:
        'ca-certificates fonts-liberation libasound2t64|libasound2 libatk-bridge2.0-0 libatk1.0-0 libcairo2 libcups2 libdbus-1-3 libdrm2 libgbm1 libnss3 libpango-1.0-0 libxcomposite1 libxdamage1 libxfixes3 libxkbcommon0 libxrandr2',
      firefox: 'firefox-esr|firefox',
      webkit: 'webkit2gtk-driver xvfb',
      vulkan: 'libvulkan1 mesa-vulkan-drivers',
    },
  },
  dnf: {
    install: 'install -y',
    packages: {
      chrome: 'chromium',
      libraries:
        'alsa-lib at-spi2-atk cairo cups-libs liberation-sans-fonts libdrm libXcomposite libXdamage libXfixes libxkbcommon libXrandr mesa-libgbm nss pango',
      firefox: 'firefox',
      vulkan: 'vulkan-loader mesa-vulkan-drivers',
    },
  },
  pacman: {
    install: '-S --noconfirm --needed',
    packages: { chrome: 'chromium', libraries: 'alsa-lib gtk3 libcups mesa nss ttf-liberation', firefox: 'firefox' },
  },
  zypper: {
    install: '--non-interactive install',
    packages: {
      chrome: 'chromium',
      libraries: 'libasound2 libcups2 libgbm1 libgtk-3-0 liberation-fonts mozilla-nss',
      firefox: 'MozillaFirefox',
    },
  },
  apk: { install: 'add', packages: { chrome: 'chromium', firefox: 'firefox' } },
};

/** The commands that install it here, or undefined where no known manager has it. */
export async function commandsFor(wanted: SystemPackage, env: Environment): Promise<string[][] | undefined> {
  const managers = process.platform === 'linux' ? Object.entries(MANAGERS) : [];
  const programs = await Promise.all(managers.map(([name]) => findOnPath(name, env)));
  const found = managers[programs.findIndex(Boolean)];
  if (!found) return undefined;
  const [name, { refresh, install, packages }] = found;
  const sudo = process.getuid?.() === 0 ? [] : ['sudo'];
  if (!packages[wanted]) return undefined;
  return [refresh ?? [], `${install} ${packages[wanted]}`].flat().map((args) => [...sudo, name, ...args.split(' ')]);
}

export async function adviceFor(wanted: SystemPackage, env: Environment): Promise<string | undefined> {
  return (await commandsFor(wanted, env))?.map(commandLine).join(' && ');
}

export async function installPackage(wanted: SystemPackage, installer: Installer): Promise<void> {
  const commands = await commandsFor(wanted, installer.env);
  if (!commands) throw new ReinsError('unsupported', `Reins knows no package of ${wanted} for this system.`);
  const env = { ...installer.env, DEBIAN_FRONTEND: 'noninteractive' };
  for (const words of commands) await runProgram(words, { ...installer, env });
}

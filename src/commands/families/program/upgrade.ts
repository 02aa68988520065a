import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { arg } from '../../../base/argument.ts';
import { ReinsError } from '../../../base/errors.ts';
import { packagePath } from '../../../base/package.ts';
import { commandLine, runProgram } from '../../../hosts/install/run-program.ts';
import { command } from '../../../pipeline/command.ts';
import { installerOf, SET_UP } from './traits.ts';

const NAME = 'reins-browser';

const MANAGERS = {
  pnpm: { lock: 'pnpm-lock.yaml', globalPath: /\/pnpm\/global\//, add: 'add', addGlobally: 'add -g', update: 'update' },
  yarn: {
    lock: 'yarn.lock',
    globalPath: /\/yarn\/(data\/)?global\//i,
    add: 'add',
    addGlobally: 'global add',
    update: 'upgrade',
  },
  bun: {
    lock: 'bun.lock',
    globalPath: /\/\.bun\/install\/global\//,
    add: 'add',
    addGlobally: 'add -g',
    update: 'update',
  },
  npm: { lock: 'package-lock.json', globalPath: /(?!)/, add: 'install', addGlobally: 'install -g', update: 'update' },
};

interface Plan {
  method: string;
  folder: string;
  commands: string[][];
}

const manifestIn = (folder: string): { version?: string } =>
  JSON.parse(new TextDecoder().decode(readFileSync(join(folder, 'package.json'))));

function planFor(root: string, source: string | undefined): Plan {
  const path = root.replaceAll('\\', '/');
  const needsSource = (why: string) =>
    new ReinsError('missing_arguments', why, { hint: 'Name the new tarball or git URL: `reins upgrade SOURCE`.' });
  if (path.includes('/_npx/'))
    throw new ReinsError('unsupported', "This copy is in npx's cache.", {
      hint: 'Give npx the new tarball or git URL.',
    });
  if (!path.includes('/node_modules/')) {
    if (source || !existsSync(join(root, '.git')))
      throw new ReinsError('unsupported', `This copy runs from its source in ${root}.`, {
        hint: 'Update that folder, then run `node scripts/setup.js` in it.',
      });
    const commands = [
      ['git', 'pull', '--ff-only'],
      [process.execPath, 'scripts/setup.js'],
    ];
    return { method: 'git', folder: root, commands };
  }
  const folder = root.slice(0, path.indexOf('/node_modules/'));
  const managers = Object.entries(MANAGERS);
  const global = managers.find(([, { globalPath }]) => globalPath.test(path));
  if (!global && existsSync(join(folder, 'package.json'))) {
    const [name, { add, update }] = managers.find(([, { lock }]) => existsSync(join(folder, lock))) ?? [
      'npm',
      MANAGERS.npm,
    ];
    // An update follows what the project's package.json names.
    return { method: `${name}, in a project`, folder, commands: [source ? [name, add, source] : [name, update, NAME]] };
  }
  // Asking a registry for the bare name could fetch someone else's package.
  if (!source) throw needsSource('A global install does not record where it came from.');
  const [name, { addGlobally }] = global ?? ['npm', MANAGERS.npm];
  const prefix = global ? [] : ['--prefix', folder.replace(/\/lib$/, '')];
  return { method: `${name}, global`, folder, commands: [[name, ...addGlobally.split(' '), ...prefix, source]] };
}

export const upgrade = command({
  words: 'upgrade',
  summary: 'Upgrade Reins, in the way that it was installed',
  details: "A clone is pulled and built, and a project's dependency is updated. A global install needs SOURCE.",
  examples: ['upgrade', 'upgrade ./reins-browser-0.2.0.tgz', 'upgrade --dry-run'],
  args: { source: arg.text('The tarball or git URL to install').optional() },
  flags: { dryRun: arg.flag('Only print the commands') },
  ...SET_UP,
  exemptFrom: ['badConfig'] as const,
  async run({ source, dryRun }, context) {
    const { way, cwd } = context.caller;
    if (source && way === 'mcp') throw new ReinsError('denied', 'A tool call cannot choose what to install.');
    if (source?.startsWith('-')) throw new ReinsError('usage', 'SOURCE must be a tarball or a git URL.');
    const root = resolve(packagePath(''));
    const { method, folder, commands } = planFor(
      root,
      source && existsSync(resolve(cwd, source)) ? resolve(cwd, source) : source,
    );
    if (!dryRun) for (const words of commands) await runProgram(words, installerOf(context), folder);
    // pnpm keeps each version in a folder of its own, and links to the current one.
    const installed = [join(folder, 'node_modules', NAME), root].find(existsSync) ?? root;
    return {
      method,
      folder,
      commands: commands.map(commandLine),
      from: REINS_VERSION,
      to: manifestIn(installed).version,
    };
  },
  render: ({ method, folder, commands, from, to }, { dryRun }) =>
    dryRun
      ? [`Installed by ${method}. In ${folder} this would run:`, ...commands].join('\n  ')
      : from === to
        ? `✓ Reins is still at version ${to}`
        : `✓ Upgraded Reins from ${from} to ${to}`,
});

import { mkdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf, ReinsError } from '../../../base/errors.ts';
import { reinsHome } from '../../../base/home.ts';
import { packagePath } from '../../../base/package.ts';
import { type Installer, runProgram } from '../../../hosts/install/run-program.ts';

/** In octal, so that no character of a path can mean anything to the compiler. */
const stringInC = (text: string) =>
  `"${[...Buffer.from(text)].map((byte) => `\\${byte.toString(8).padStart(3, '0')}`).join('')}"`;

/** Compiles launcher/reins.c for this installation, and gives the program's path. */
export async function buildLauncher(installer: Installer): Promise<string> {
  if (process.platform === 'win32')
    throw new ReinsError('unsupported', 'There is no launcher for Windows. Nothing was installed.', {
      hint: 'The MCP server and the library start no process for a call.',
    });
  const folder = join(reinsHome(installer.env), 'bin');
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const [path, draft] = [join(folder, 'reins'), join(folder, `.reins-${process.pid}`)];
  const paths = {
    NODE: process.execPath,
    CLIENT: packagePath('dist/cli.js'),
    VERSION_FILE: packagePath('dist/version'),
  };
  const definitions = Object.entries(paths).map(([name, value]) => `-D${name}=${stringInC(value)}`);
  const compiler = installer.env.CC || 'cc';
  try {
    const line = [compiler, '-O2', ...definitions, '-o', draft, packagePath('launcher/reins.c')];
    await runProgram(line, { ...installer, say() {} });
  } catch (error) {
    rmSync(draft, { force: true });
    throw new ReinsError('failed', `Could not compile the launcher with ${compiler}. Nothing was installed.`, {
      hint: 'It needs a C compiler: install gcc or clang (on macOS, `xcode-select --install`), or name one in CC.',
      data: { reason: messageOf(error) },
    });
  }
  renameSync(draft, path);
  return path;
}

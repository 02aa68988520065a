import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { ReinsError } from '../../base/errors.ts';
import type { Environment } from '../../base/home.ts';

export interface Installer {
  env: Environment;
  signal: AbortSignal;
  say(text: string): void;
}

export const commandLine = (words: string[]) =>
  words.map((word) => (/^[\w@%+=:,./\\-]+$/.test(word) ? word : `"${word}"`)).join(' ');

/** Runs a set-up program where the user can watch it. Its output goes to stderr, since stdout carries the reply. */
export async function runProgram(words: string[], { env, signal, say }: Installer, cwd?: string): Promise<void> {
  const [program = '', ...args] = words;
  say(`Running: ${commandLine(words)}`);
  const options = { cwd, env, signal, stdio: ['ignore', 2, 2] as ['ignore', 2, 2] };
  // On Windows the package managers are batch files, which only a shell starts.
  const child =
    process.platform === 'win32'
      ? spawn(commandLine(words), { ...options, shell: true })
      : spawn(program, args, options);
  const [code] = await once(child, 'exit').catch((error: Error) => {
    throw new ReinsError('failed', `Could not run ${program}: ${error.message}`);
  });
  if (code !== 0) throw new ReinsError('failed', `\`${commandLine(words)}\` exited with code ${code}.`);
}

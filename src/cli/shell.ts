// The caller that a shell's command has. The client loads this on every call, so it imports next to nothing.
import { readToLimit } from '../client/stdin.ts';
import type { Caller, Consent } from '../pipeline/command.ts';

let stdin: Promise<string> | undefined;

function readStdin(): Promise<string> {
  stdin ??= readToLimit(process.stdin);
  return stdin;
}

async function ask(question: string): Promise<Consent> {
  if (!process.stdin.isTTY) return 'nobody';
  const terminal = process.getBuiltinModule('node:readline').createInterface(process.stdin, process.stderr);
  const answer = await new Promise<string>((resolve) =>
    terminal.on('close', () => resolve('')).question(`${question}\nAllow? [y/N] `, resolve),
  );
  terminal.close();
  return /^y(es)?$/i.test(answer.trim()) ? 'yes' : 'no';
}

export function shellCaller(): Caller {
  return { way: 'cli', cwd: process.cwd(), env: process.env, readStdin, ask, progress: (text) => console.error(text) };
}

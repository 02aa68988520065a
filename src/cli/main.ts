#!/usr/bin/env node
import { writeSync } from 'node:fs';
import { DEFAULT_NAMESPACE, daemonAddress } from '../base/home.ts';
// The `reins` command. It passes its words to the daemon and prints the answer; all else is the slow path's.
import { daemonEnvironment } from '../client/daemon-environment.ts';
import { OCCASION } from '../client/protocol.ts';
import { type Relayed, relay } from '../client/relay.ts';
import type { OnSight } from '../pipeline/command.ts';
import { shellCaller } from './shell.ts';

/** The build supplies this, from the commands' declarations. */
declare const WORDS_ON_SIGHT: Record<OnSight, string[]>;

const suggests = (argv: string[], trait: OnSight) => argv.some((word) => WORDS_ON_SIGHT[trait].includes(word));

/** Writes straight to the descriptor, since setting up `process.stdout` takes longer than most commands. */
function write(descriptor: 1 | 2, text: string): void {
  const bytes = Buffer.from(text);
  for (let done = 0; done < bytes.length; ) {
    try {
      done += writeSync(descriptor, bytes, done);
    } catch (error) {
      // A reader that has gone, such as `head`, wants no more.
      if ((error as NodeJS.ErrnoException).code !== 'EAGAIN') return;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
    }
  }
}

/** Undefined if an option could bear on which browser the command needs. */
function occasionOf(argv: string[]): string | undefined {
  if (argv.some((word) => /^-(?!-(session|json|debug)(=|$))/.test(word))) return undefined;
  return JSON.stringify([process.cwd(), argv.filter((word) => WORDS_ON_SIGHT.startDaemon.includes(word))]);
}

async function tryDaemon(argv: string[]): Promise<Relayed> {
  const { env } = process;
  // The launcher has sent the command already, and got no reply.
  const outcome = env.REINS_LAUNCHER_OUTCOME;
  if (outcome === 'silent' || outcome === 'lost') return { outcome };
  const isOrdinary =
    !env.REINS_NAMESPACE &&
    !env.AGENT_BROWSER_NAMESPACE &&
    !argv.some((word) => /^(--namespace|--help$|-h$)/.test(word));
  if (!isOrdinary) return { outcome: 'elsewhere' };
  const send = () => relay(daemonAddress(env, DEFAULT_NAMESPACE), argv, shellCaller());
  const relayed = await send();
  const isRemote = env.REINS_REMOTE || argv.some((word) => word.startsWith('--remote'));
  if (relayed.outcome !== 'absent' || !suggests(argv, 'startDaemon') || isRemote) return relayed;
  // A failure is the slow path's to explain.
  const { relayToNewDaemon } = await import('../client/start-daemon.ts');
  const ofDaemon = { ...daemonEnvironment(env), [OCCASION]: occasionOf(argv) };
  return relayToNewDaemon(DEFAULT_NAMESPACE, ofDaemon, send).catch(() => relayed);
}

async function loadProgram(argv: string[]): Promise<typeof import('./program.ts')> {
  if (!suggests(argv, 'keepCode')) return import('./program.ts');
  const { importKept } = await import('../client/code-copy.ts');
  return (await importKept('program')) as typeof import('./program.ts');
}

async function main(argv: string[]): Promise<void> {
  const first = await tryDaemon(argv);
  const { stdout, stderr, code } =
    first.outcome === 'replied' ? first : await (await loadProgram(argv)).runSlowly(argv, first);
  // A Windows console takes UTF-8 only through Node's own stream.
  if (process.platform === 'win32')
    await Promise.all([
      new Promise((done) => process.stderr.write(stderr, done)),
      new Promise((done) => process.stdout.write(stdout, done)),
    ]);
  else {
    write(2, stderr);
    write(1, stdout);
  }
  process.exit(code);
}

void main(process.argv.slice(2));

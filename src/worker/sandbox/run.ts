// The daemon's side of a script's sandbox. It is a thread, which starts and answers sooner than a process: the script's
// memory is one block, which goes with it.
import { on } from 'node:events';
import { readFile } from 'node:fs/promises';
import { Worker } from 'node:worker_threads';
import type { Operation } from '../../base/operation.ts';
import type { Ending, FromSandbox, Script, StepOutcome, Words } from './protocol.ts';

/** QuickJS stops itself at its limit, except within a built-in function such as a long search. */
const GRACE_MS = 3000;

export interface ScriptHost {
  /** To throw is to end the script, which cannot catch that. */
  step(words: Words, line: number | undefined): Promise<StepOutcome>;
  print(text: string): void;
  takeResult(value: unknown): void;
}

/** Compiled once, for all the scripts of a process. */
let quickJs: WebAssembly.Module | undefined;

export async function inSandbox(op: Operation, script: Script, host: ScriptHost): Promise<Ending> {
  quickJs ??= await WebAssembly.compile(await readFile(new URL('../vendor/quickjs.wasm', import.meta.url)));
  // All the built code is in one folder.
  const thread = new Worker(new URL('sandbox.js', import.meta.url), {
    workerData: { ...script, wasmModule: quickJs },
    env: {},
    execArgv: [],
    resourceLimits: { stackSizeMb: 8 },
  });
  const messages: AsyncIterator<FromSandbox[]> = on(thread, 'message');
  try {
    for (;;) {
      const message: FromSandbox | undefined = (await op.within(script.computeMs + GRACE_MS, messages.next()))
        ?.value[0];
      if (!message) return { how: 'overLimit', limit: 'time' };
      if (message.type === 'end') return message.ending;
      if (message.type === 'print') host.print(message.text);
      else if (message.type === 'return') host.takeResult(JSON.parse(message.json));
      else thread.postMessage(JSON.stringify(await host.step(message.words, message.line)));
    }
  } finally {
    void thread.terminate();
  }
}

// The thread that runs one script. The script lives in QuickJS, compiled to WebAssembly, and has no way out but texts:
//
// 1. The prelude gives it `reins`, `vars` and `console`. A call of `reins` only joins a queue.
// 2. The script runs until all of it waits.
// 3. The first step in the queue goes to the daemon, and its outcome back in. Then 2 again, until the queue is empty.
//
// Its memory is a WebAssembly memory with a maximum, and QuickJS asks as it goes whether its time is up.
import { once } from 'node:events';
import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import variant from '@jitl/quickjs-wasmfile-release-sync';
import { newQuickJSWASMModuleFromVariant, newVariant, type QuickJSHandle } from 'quickjs-emscripten-core';
import { type Controls, type Next, prelude } from './prelude.ts';
import { type Ending, type FromSandbox, MEMORY_MB, MOST_OUTPUT, type Script } from './protocol.ts';

const PAGES_PER_MB = 16;
const STACK_BYTES = 2 ** 19;
const FILE_NAME = 'script.js';

const port = parentPort as MessagePort;
const { source, vars, computeMs, wasmModule } = workerData as Script & { wasmModule: WebAssembly.Module };
const post = (message: FromSandbox) => port.postMessage(message);

const wasmMemory = new WebAssembly.Memory({ initial: 16 * PAGES_PER_MB, maximum: MEMORY_MB * PAGES_PER_MB });
// The package's types describe its CommonJS build, whose default export is one level further down.
const base = variant as unknown as typeof variant.default;
const quickJs = await newQuickJSWASMModuleFromVariant(newVariant(base, { wasmModule, wasmMemory }));
// No handle is disposed of but those that a step makes: the rest go with the thread.
const vm = quickJs.newContext();
vm.runtime.setMaxStackSize(STACK_BYTES);

let deadline = performance.now() + computeMs;
let printed = 0;
let exceeded: 'time' | 'output' | undefined;
vm.runtime.setInterruptHandler(() => {
  if (performance.now() > deadline) exceeded ??= 'time';
  return exceeded !== undefined;
});

function lineIn(stack: string): number | undefined {
  const line = Number(new RegExp(`${FILE_NAME}:(\\d+)`).exec(stack)?.[1]);
  // What is left open is noticed only in the line that closes the script's function.
  return Math.min(line, source.trimEnd().split('\n').length) || undefined;
}

function endingOf({ name = '', message = '', stack = '' }): Ending {
  const line = lineIn(stack);
  // An interrupt knows only the last line that made a call, which may be far from the loop.
  if (exceeded) return { how: 'overLimit', limit: exceeded };
  // With no room even for an error, QuickJS throws null.
  const isFull = wasmMemory.buffer.byteLength > 0.8 * MEMORY_MB * 2 ** 20;
  if (name === 'InternalError' ? message === 'out of memory' : !name && isFull)
    return { how: 'overLimit', limit: 'memory', line };
  return { how: 'threw', name, message, line };
}

/** An error that came out of the sandbox, since nothing inside it could catch it. */
class Escaped extends Error {
  readonly ending: Ending;

  constructor(error: QuickJSHandle) {
    super();
    this.ending = endingOf({ ...vm.dump(error) });
  }
}

function unwrap<Value>(result: { value: Value; error?: undefined } | { error: QuickJSHandle }): Value {
  if (result.error) throw new Escaped(result.error);
  return result.value;
}

const send = vm.newFunction('send', (type, given) => {
  const text = vm.getString(given);
  printed += text.length + 1;
  if (printed > MOST_OUTPUT) exceeded ??= 'output';
  if (!exceeded) post(vm.getString(type) === 'print' ? { type: 'print', text } : { type: 'return', json: text });
});

async function run(): Promise<Ending> {
  const setUp = unwrap(vm.evalCode(`(${prelude})`, 'prelude.js'));
  const controls = unwrap(vm.callFunction(setUp, vm.undefined, send, vm.newString(JSON.stringify(vars))));
  const call = (name: keyof Controls, ...args: QuickJSHandle[]) => unwrap(vm.callMethod(controls, name, args));
  // The function opens on the script's first line, so that line numbers hold.
  call('start', unwrap(vm.evalCode(`(async () => {${source.replace(/^#!/, '//')}\n})`, FILE_NAME)));
  for (;;) {
    unwrap(vm.runtime.executePendingJobs());
    const next: Next = JSON.parse(call('next').consume((json) => vm.getString(json)));
    if ('thrown' in next) return endingOf(next.thrown);
    if (exceeded) return endingOf({});
    if ('ending' in next) return next.ending;
    post({ type: 'step', words: next.words, line: lineIn(next.stack) });
    const [outcome] = await once(port, 'message');
    deadline = performance.now() + computeMs;
    vm.newString(outcome).consume((json) => call('answer', json));
  }
}

const ending = await run().catch((error: Error) =>
  error instanceof Escaped ? error.ending : endingOf({ message: error.message }),
);
post({ type: 'end', ending });

// All that is out of the ordinary for the client: no daemon or no answer, a namespace, or a command that runs here.
import { toReinsError } from '../base/errors.ts';
import { deliver } from '../client/deliver.ts';
import type { Relayed } from '../client/relay.ts';
import { FAMILIES } from '../commands/registry.ts';
import { parseOrFail, wantsJson } from '../pipeline/command-line/run.ts';
import { failure, type Printed, print } from '../pipeline/reply.ts';
import { Runtime } from '../pipeline/runtime.ts';
import { shellCaller } from './shell.ts';

export async function runSlowly(argv: string[], first: Relayed): Promise<Printed> {
  const runtime = new Runtime(FAMILIES);
  const call = parseOrFail(argv, process.env, runtime);
  if (!('command' in call)) return print(call);
  try {
    const earlier = first.outcome === 'silent' || first.outcome === 'lost' ? first : undefined;
    const delivered = await deliver(runtime, { call, caller: shellCaller(), request: argv, earlier });
    if ('here' in delivered) return print(delivered.here);
    return 'daemon' in delivered ? delivered.daemon : delivered.remote;
  } catch (error) {
    return print(failure(toReinsError(error), wantsJson(argv, process.env)));
  }
}

// What the daemon and the client both do with a command line before it runs.

import { toReinsError } from '../../base/errors.ts';
import type { Environment } from '../../base/home.ts';
import type { Call } from '../execute.ts';
import { failure, type Reply } from '../reply.ts';
import type { Runtime } from '../runtime.ts';
import { parse } from './parse.ts';

export function wantsJson(argv: string[], env: Environment): boolean {
  return argv.includes('--json') || /^(1|true)$/i.test(env.REINS_JSON ?? env.AGENT_BROWSER_JSON ?? '');
}

export function parseOrFail(argv: string[], env: Environment, runtime: Runtime): Call | Reply {
  try {
    return parse(argv, [...runtime.commands.values()]);
  } catch (error) {
    return failure(toReinsError(error), wantsJson(argv, env));
  }
}

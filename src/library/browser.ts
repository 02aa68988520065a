// Gives every command a method, whichever way its calls travel.
import { type ErrorCode, ReinsError } from '../base/errors.ts';
import type { ProgramCaller } from '../client/daemon-client.ts';
import { FAMILIES } from '../commands/registry.ts';
import type { Call } from '../pipeline/execute.ts';
import type { Answer } from '../pipeline/reply.ts';
import { resolveSettings } from '../settings/resolve.ts';
import type { Browser, BrowserOptions, CallOptions, Result } from './api.ts';

export interface Route {
  send(call: Call, caller: ProgramCaller): Promise<Answer>;
  close?(): Promise<unknown>;
}

const readStdin = () => Promise.reject(new ReinsError('usage', 'A call from a program has no standard input.'));

function resultOf({ envelope, stdout }: Answer): Result<unknown> {
  const { success, data, error, code, hint, report, news = [], warning } = envelope;
  if (success) return { data, text: stdout.replace(/\n$/, ''), report, news, warning };
  const facts = data || report ? { ...data, ...(report && { report }) } : undefined;
  throw new ReinsError(code as ErrorCode, error ?? '', { hint, data: facts });
}

const defined = (settings: object) =>
  Object.fromEntries(Object.entries(settings).filter(([, value]) => value !== undefined));

export async function createBrowser(
  route: Route,
  { cwd = process.cwd(), env = process.env, ...shared }: BrowserOptions,
): Promise<Browser> {
  // A mistake in the settings shows here, not at the first call.
  await resolveSettings(defined(shared), cwd, env);
  const underWay = new Set<AbortController>();
  let disposal: Promise<void> | undefined;

  async function run(command: Call['command'], input: unknown, { signal, onProgress, ...own }: CallOptions) {
    if (disposal) throw new ReinsError('cancelled', 'This browser has been disposed of.');
    if (signal?.aborted) throw new ReinsError('cancelled', 'The command was cancelled.');
    if (typeof input !== 'object' || !input || Array.isArray(input)) {
      const [first] = Object.keys(command.args ?? {});
      throw new ReinsError(
        'usage',
        `The input of \`${command.words}\` must be an object${first ? `, such as { ${first}: … }` : ''}.`,
      );
    }
    const controller = new AbortController();
    const abort = () => controller.abort();
    signal?.addEventListener('abort', abort);
    underWay.add(controller);
    try {
      const call = { command, input: { ...input }, options: { ...defined(shared), ...defined(own) } };
      const caller = { way: 'library' as const, cwd, env, readStdin, signal: controller.signal, progress: onProgress };
      return resultOf(await route.send(call, caller));
    } finally {
      signal?.removeEventListener('abort', abort);
      underWay.delete(controller);
    }
  }

  function dispose(): Promise<void> {
    for (const controller of underWay) controller.abort();
    disposal ??= Promise.resolve(route.close?.()).then(() => {});
    return disposal;
  }

  const methods = FAMILIES.flatMap(({ commands }) => Object.entries(commands))
    .filter(([, { role }]) => role !== 'terminal')
    .map(([name, command]) => [name, (input: unknown = {}, options: CallOptions = {}) => run(command, input, options)]);
  return { ...Object.fromEntries(methods), dispose, [Symbol.asyncDispose]: dispose };
}

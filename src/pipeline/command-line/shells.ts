// What a shell does to a command line before Reins sees it. Reins can only guess at that, so it says "if".
import { ReinsError } from '../../base/errors.ts';
import type { Environment } from '../../base/home.ts';
import { stateOf } from '../../base/state.ts';
import { parseRef } from '../../page/targets.ts';
import type { Session } from '../../session/session.ts';
import { type CallContext, type Caller, type Command, parametersOf, valuesOfKind } from '../command.ts';

type Input = Record<string, unknown>;

export const SWALLOWED_REF = 'If you wrote a ref as @e7, the shell may have dropped it, as PowerShell does. Write e7.';

/** PowerShell always sets this. On Windows so may the system, for every shell. */
const mayBePowerShell = (env: Environment) =>
  !env.MSYSTEM && Object.keys(env).some((name) => name.toUpperCase() === 'PSMODULEPATH');

function lacksRef(command: Command, input: Input, { way }: Caller): boolean {
  const places = Object.values(command.args ?? {}).filter(({ traits }) => traits.kind === 'selector').length;
  return way === 'cli' && valuesOfKind(command, input, 'selector').filter(parseRef).length < places;
}

/** Without its ref, a command lacks an argument, or takes the next word for the selector. */
export function explainSwallowed(error: ReinsError, command: Command, input: Input, caller: Caller): ReinsError {
  const { code, message, hint, data, cause } = error;
  const isLikely =
    code === 'missing_arguments' || ((code === 'not_found' || code === 'usage') && mayBePowerShell(caller.env));
  if (!isLikely || error.constructor !== ReinsError || !lacksRef(command, input, caller)) return error;
  return new ReinsError(code, message, { hint: [hint, SWALLOWED_REF].filter(Boolean).join('\n'), data, cause });
}

/** The first argument is an element, and the command would go ahead without it. */
function goesAheadWithoutElement(command: Command, input: Input): boolean {
  const [key = '', first] = Object.entries(command.args ?? {})[0] ?? [];
  return first?.traits.kind === 'selector' && input[key] === undefined && command.effect === 'read';
}

/** Git Bash puts its own folder before a word that starts with a slash, and takes one of two slashes away. */
function isRewrittenByGitBash(command: Command, input: Input, env: Environment): boolean {
  if (!env.MSYSTEM || env.MSYS_NO_PATHCONV || env.MSYS2_ARG_CONV_EXCL === '*') return false;
  return Object.entries(parametersOf(command)).some(
    ([key, { traits }]) =>
      traits.kind !== 'path' &&
      [input[key]].flat().some((value) => {
        const text = typeof value === 'string' ? value : '';
        return /(^|=)[A-Z]:\//.test(text) || (traits.kind === 'selector' && /^\/(?!\/|html)/.test(text));
      }),
  );
}

/** Most such calls mean the page, so a session is told once for each command. */
const toldOf = stateOf((_: Session) => new Set<Command>());

/** For damage that would not make the command fail. */
export function shellWarnings(command: Command, input: Input, { runtime, settings, caller }: CallContext): string[] {
  const { way, env } = caller;
  if (way !== 'cli') return [];
  const session = runtime.sessions.peek(settings.session);
  if (session && mayBePowerShell(env) && goesAheadWithoutElement(command, input) && !toldOf(session).has(command)) {
    toldOf(session).add(command);
    return [`No element was named, so this is of the page. ${SWALLOWED_REF}`];
  }
  return isRewrittenByGitBash(command, input, env)
    ? ['Git Bash may have rewritten an argument that starts with a slash. `export MSYS_NO_PATHCONV=1` stops that.']
    : [];
}

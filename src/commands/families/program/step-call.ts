import { ReinsError } from '../../../base/errors.ts';
import { checkToolSettings } from '../../../pipeline/checks/tool-settings.ts';
import { type BaseContext, reachOf } from '../../../pipeline/command.ts';
import { parse } from '../../../pipeline/command-line/parse.ts';
import type { Call } from '../../../pipeline/execute.ts';

/** The call that these words make as a step of a batch or a script, unless they ask for what no step may. */
export function stepCall(words: string[], context: BaseContext, runner: 'batch' | 'script'): Call {
  const call = parse(words, [...context.runtime.commands.values()]);
  const { command, input, options } = call;
  const refuse = (code: 'usage' | 'denied', what: string) =>
    new ReinsError(code, `A step of a ${runner} cannot ${what}.`);
  // The set-up commands would run in the daemon, far from the terminal that they may need.
  const isSetUp = command.scope === 'local' && command.effect === 'write' && reachOf(command) !== 'session';
  // The steps of an inner runner would escape a script's limits.
  const isNested = runner === 'script' ? command.role === 'runner' : command.words === 'batch';
  if (command.role === 'terminal' || isNested || isSetUp) throw refuse('usage', `be \`${command.words}\``);
  if (options.namespace !== undefined) throw refuse('usage', 'choose a namespace');
  if (context.caller.way !== 'mcp') return call;
  const reach = reachOf(command, input);
  // Every model has `run`, so it must not bring the tools that a server's starter has to ask for.
  if (options.session !== undefined || reach === 'daemon' || (reach === 'machine' && runner === 'script'))
    throw refuse('denied', "reach beyond the tool call's session");
  const checked = checkToolSettings(call, context);
  // A script's replies cost a model nothing, so they need no budget.
  return runner === 'script' ? call : checked;
}

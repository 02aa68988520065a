// Every command, from every way in, runs through here: validate, guard, queue, run, settle, render, log.
import { ReinsError, toReinsError } from '../base/errors.ts';
import { Operation } from '../base/operation.ts';
import type { Session } from '../session/session.ts';
import { resolveSettings } from '../settings/resolve.ts';
import type { BaseContext, Caller, Command, TabContext } from './command.ts';
import { onTab } from './on-tab.ts';
import type { Reply } from './reply.ts';
import type { Runtime } from './runtime.ts';
import { validate } from './validate.ts';

export interface Call {
  command: Command;
  input: Record<string, unknown>;
  /** Settings for this call alone. */
  options: Record<string, unknown>;
}

async function sessionFor(command: Command, { op, runtime, settings, caller }: BaseContext): Promise<Session> {
  const session = command.starts
    ? await runtime.sessions.ensure(op, { settings, cwd: caller.cwd, env: caller.env })
    : await runtime.sessions.find(op, settings.session);
  if (session) return session;
  const which = settings.session === 'default' ? '' : ` in session "${settings.session}"`;
  throw new ReinsError('no_browser', `No browser is open${which}.`, { hint: 'Start one with `reins open URL`.' });
}

function checkCapabilities({ needs = [], words }: Command, { session, page }: TabContext): void {
  const missing = needs.find((name) => !(name in page.driver.capabilities || name in session.context.capabilities));
  if (missing) throw new ReinsError('unsupported', `This browser cannot run \`${words}\`. Nothing was done.`);
}

async function run(
  command: Command,
  input: Record<string, unknown>,
  context: BaseContext,
  reply: Reply,
): Promise<object> {
  if (command.scope === 'local' || command.scope === 'daemon') return context.op.race(command.run(input, context));
  const session = await sessionFor(command, context);
  const inSession = { ...context, session };
  reply.news.push(...session.takeNews());
  try {
    if (command.scope === 'session') {
      return await command.run(input, {
        ...inSession,
        onTab: (tab, work) => onTab(command, inSession, reply, tab, work),
      });
    }
    const tab = await session.tabFor(context.op, context.settings.tab, command.starts ?? false);
    return await onTab(command, inSession, reply, tab, (onItsTab) => {
      checkCapabilities(command, onItsTab);
      return context.op.race(command.run(input, onItsTab));
    });
  } finally {
    session.events.emit('commandEnded', { effect: command.effect });
    reply.news.push(...session.takeNews());
  }
}

/** Never rejects: a failure is a reply too. */
export async function execute(
  runtime: Runtime,
  { command, input: given, options }: Call,
  caller: Caller,
): Promise<Reply> {
  using _hold = runtime.hold();
  const reply: Reply = { news: [], warnings: [], steps: [], json: options.json === true };
  const started = performance.now();
  let sessionName = '';
  try {
    const { settings, sources, warnings } = resolveSettings(options, caller.cwd, caller.env);
    Object.assign(reply, { warnings, json: settings.json });
    sessionName = settings.session;
    const input = validate(command, given, caller);
    using op = new Operation(command.deadlineMs?.(input, settings) ?? settings.timeout, caller.signal);
    if (settings.debug) reply.steps = op.steps;
    const warn = (text: string) => void reply.warnings.push(text);
    reply.data = await run(command, input, { op, runtime, caller, settings, sources, options, warn }, reply);
    reply.text = command.render(reply.data, input);
    op.step('done');
  } catch (error) {
    reply.error = toReinsError(error);
    if (reply.error.code === 'internal' && error instanceof Error) runtime.log(error.stack ?? error.message);
  }
  // Only the command's name is logged: its arguments may be secret.
  runtime.log(
    `${sessionName} ${command.words} ${reply.error?.code ?? 'ok'} ${Math.round(performance.now() - started)}ms`,
  );
  return reply;
}

// Every command, from every way in, runs through here: validate, guard, queue, run, settle, render, log.

import { disposable } from '../base/emitter.ts';
import { ReinsError, toReinsError } from '../base/errors.ts';
import { Operation } from '../base/operation.ts';
import { count } from '../base/text.ts';
import { wantsToAttach } from '../hosts/host.ts';
import { type ResolvedSettings, resolveSettings } from '../settings/resolve.ts';
import type { Settings } from '../settings/table.ts';
import { seekConfirmation } from './checks/confirmation.ts';
import { checkEngineSupport } from './checks/engine.ts';
import { guard } from './checks/index.ts';
import { bindSession, mayHaveToWait, NeedsConfirmation, underLimits } from './checks/policy.ts';
import {
  type BaseContext,
  type Caller,
  type Command,
  powersOf,
  type SessionContext,
  type TabContext,
} from './command.ts';
import { reachSession, reachTab } from './find-session.ts';
import { recordStep } from './journal.ts';
import { onTab } from './on-tab.ts';
import { scopeHeaders } from './page-setup.ts';
import { explainBlocked, Screen, tellBlocked, withoutSecrets } from './redact.ts';
import { innerReplyOf, type Reply } from './reply.ts';
import type { Activity, Runtime } from './runtime.ts';
import { maskEchoes } from './typed-secrets.ts';
import { validate } from './validate.ts';

export interface Call {
  command: Command;
  input: Record<string, unknown>;
  /** Settings for this call alone. */
  options: Record<string, unknown>;
}

export function settingsOf({ command, options }: Call, { cwd, env }: Caller): ResolvedSettings {
  return resolveSettings(options, cwd, env, command.toleratesBadConfig);
}

/** Whether a call that finds no daemon must start one. Any other is answered by there being no session. */
export function needsDaemon({ command, input }: Call, settings: Settings): boolean {
  if (command.starts || mayHaveToWait(command, settings)) return true;
  const usesSession = command.scope === 'session' || command.scope === 'tab' || command.usesSession?.(input);
  return usesSession === true && wantsToAttach(settings);
}

/** Counts the command against the daemon's capacity until disposed of. */
function admit(command: Command, { runtime, settings: { maxCommands } }: BaseContext): Disposable | undefined {
  if (command.alwaysAnswers || command.skipsQueue) return undefined;
  if (maxCommands && runtime.load >= maxCommands) {
    const message = `The daemon is at its capacity of ${count(maxCommands, 'command')}. This one was not started.`;
    throw new ReinsError('limit_reached', message, {
      hint: 'Try again shortly. `reins status` shows what is running.',
    });
  }
  runtime.load++;
  return disposable(() => runtime.load--);
}

function checkCapabilities({ needs = [], words }: Command, { session, page }: TabContext): void {
  const missing = needs.find((name) => !(name in page.driver.capabilities || name in session.context.capabilities));
  if (missing) throw new ReinsError('unsupported', `This browser cannot run \`${words}\`. Nothing was done.`);
}

async function runInSession(
  command: Command,
  input: Record<string, unknown>,
  context: SessionContext,
  reply: Reply,
): Promise<object> {
  if (command.scope === 'session') {
    return command.run(input, {
      ...context,
      onTab: (tab, work) =>
        onTab(command, context, reply, tab, async (onItsTab) => {
          await scopeHeaders(command, input, onItsTab);
          return work(onItsTab);
        }),
    });
  }
  const powers = powersOf(command, input);
  const tab = await reachTab(command, command.effect === 'write' && powers.includes('navigate'), context);
  return onTab(command, context, reply, tab, async (onItsTab) => {
    checkCapabilities(command, onItsTab);
    await scopeHeaders(command, input, onItsTab);
    return context.op.race(command.run(input, onItsTab));
  });
}

async function run(
  command: Command,
  input: Record<string, unknown>,
  context: BaseContext,
  reply: Reply,
): Promise<object> {
  guard(command, input, context);
  checkEngineSupport(command, context);
  using _admitted = admit(command, context);
  if (command.scope === 'local' || command.scope === 'daemon') return context.op.race(command.run(input, context));
  const session = await reachSession(command.starts ?? false, context);
  using _attended = context.runtime.sessions.attend(context.op, session.name, context.settings.idleTimeout);
  bindSession(session, context);
  reply.news.push(...session.takeNews());
  tellBlocked(session, reply);
  try {
    const data = await runInSession(command, input, { ...context, session }, reply);
    recordStep(session, command, input, data, withoutSecrets(session, reply.report));
    return data;
  } catch (error) {
    throw explainBlocked(error, session, tellBlocked(session, reply));
  } finally {
    tellBlocked(session, reply);
    session.events.emit('commandEnded', { effect: command.effect });
    await Promise.all([...session.beforeReply].map((hook) => hook()));
    reply.news = [...reply.news, ...session.takeNews()].map((notice) => maskEchoes(session, notice));
    if (reply.report) reply.report.notices = reply.report.notices.map((notice) => maskEchoes(session, notice));
  }
}

/** A first start on iOS builds WebDriverAgent. */
const IOS_START_MS = 240_000;

function deadlineOf(
  command: Command,
  input: Record<string, unknown>,
  { runtime, settings, sources }: Pick<BaseContext, 'runtime' | 'settings' | 'sources'>,
): number {
  const usual = command.deadlineMs?.(input, settings) ?? settings.timeout;
  const startsIos = settings.provider === 'ios' && !runtime.sessions.peek(settings.session);
  return startsIos && !sources.timeout ? Math.max(usual, IOS_START_MS) : usual;
}

let lastCallId = 0;

/** Never rejects: a failure is a reply too. */
export async function execute(
  runtime: Runtime,
  call: Call,
  outer: Caller,
  resolved?: ResolvedSettings,
): Promise<Reply> {
  const { command, options } = call;
  using _hold = runtime.hold();
  const draft: Reply = { news: [], warnings: [], steps: [], json: options.json === true };
  const started = performance.now();
  let activity: Activity | undefined;
  let screen: Screen | undefined;
  /** Of the action that was confirmed, which has been through here by itself. */
  let inner: Reply | undefined;
  try {
    const { sources, warnings, ...asked } = resolved ?? settingsOf(call, outer);
    const { settings, caller } = underLimits({ runtime, caller: outer, settings: asked.settings });
    Object.assign(draft, { warnings, json: settings.json });
    screen = new Screen(command, { runtime, caller, settings });
    caller.progress &&= screen.screening(caller.progress);
    const input = validate(command, call.input, caller);
    activity = { id: ++lastCallId, command, input, session: settings.session, tab: settings.tab };
    runtime.events.emit('commandStarted', activity);
    try {
      using op = new Operation(deadlineOf(command, input, { runtime, settings, sources }), caller.signal);
      if (settings.debug) draft.steps = op.steps;
      const warn = (text: string) => void draft.warnings.push(text);
      draft.data = await run(command, input, { op, runtime, caller, settings, sources, options, warn }, draft);
      draft.text = command.render(draft.data, input);
      inner = innerReplyOf(draft.data);
      op.step('done');
    } catch (error) {
      if (!(error instanceof NeedsConfirmation)) throw error;
      const waiting = { runtime, caller, settings, call: { ...call, input } };
      inner = await seekConfirmation(error, waiting, draft, (confirmed) => execute(runtime, call, confirmed));
    }
  } catch (error) {
    draft.error = toReinsError(error);
    const trace = draft.error.code === 'internal' && error instanceof Error && (error.stack ?? error.message);
    if (trace) runtime.log(screen?.mask(trace) ?? trace);
  }
  const reply = inner ? { ...inner, json: draft.json } : (screen?.apply(draft) ?? draft);
  const ms = Math.round(performance.now() - started);
  if (activity) runtime.events.emit('commandEnded', { ...activity, reply, ms });
  // Only the command's name is logged: its arguments may be secret.
  const outcome = reply.error?.code ?? (reply.isPending ? 'pending' : 'ok');
  runtime.log(`${activity?.session ?? '-'} ${command.words} ${outcome} ${ms}ms`);
  return reply;
}

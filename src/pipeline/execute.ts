// The life of a command, from whichever way in:
//
// 1. Resolve its settings, add the limits that it inherits, and validate its input.
// 2. Start its deadline. Every wait from here on goes through that `Operation`.
// 3. Run the checks (checks/). One may throw `NeedsConfirmation`, which ends in a question, not in the command.
// 4. Find its session and tab, starting or recovering them if need be (find-session.ts).
// 5. Wait for its turn on the tab and call `run` (on-tab.ts). An action in it settles and builds the report.
//    A request that it sets off may pause it, with a question as an early reply (checks/sending.ts).
// 6. Render the data, and gather what else has happened, into a `Draft`.
// 7. Mask the draft's secrets and word its notices (redact.ts). That `Reply` is all that leaves the pipeline.

import { disposable } from '../base/emitter.ts';
import { hasCode, ReinsError, toReinsError } from '../base/errors.ts';
import { log, logFailure } from '../base/log.ts';
import { Operation } from '../base/operation.ts';
import { count, printable } from '../base/text.ts';
import { wantsToAttach } from '../hosts/host.ts';
import { notAllowed } from '../security/allowlist.ts';
import { enclose, truncate } from '../security/page-text.ts';
import { explainSilence } from '../session/recovery/pulse.ts';
import type { Session } from '../session/session.ts';
import { type ResolvedSettings, resolveSettings } from '../settings/resolve.ts';
import type { Settings } from '../settings/table.ts';
import { nameOfCaller } from './caller-identity.ts';
import { seekConfirmation } from './checks/confirmation.ts';
import { checkCapabilities } from './checks/engine.ts';
import { runChecks } from './checks/index.ts';
import { mayDownload, mayHaveToWait, mayShowPage, NeedsConfirmation, readPolicies } from './checks/policy.ts';
import { guardSending } from './checks/sending.ts';
import {
  type BaseContext,
  type CallContext,
  type Caller,
  type Command,
  isExempt,
  type SessionContext,
  secretInputOf,
  usesSession,
} from './command.ts';
import { explainSwallowed, shellWarnings } from './command-line/shells.ts';
import { findSession, findTab } from './find-session.ts';
import { recordSteps } from './journal.ts';
import { framingOf, inheritLimits, persistLimits } from './limits.ts';
import { onTab } from './on-tab.ts';
import { scopeHeaders } from './page-setup.ts';
import { Redactor } from './redact.ts';
import { type Draft, innerReplyOf, isEncoded, type Reply } from './reply.ts';
import type { CommandRun, Runtime } from './runtime.ts';
import { extendTrail } from './trail.ts';
import { validate } from './validate.ts';

/** A first start on iOS builds WebDriverAgent. */
const IOS_START_MS = 240_000;

type Input = Record<string, unknown>;

export interface Call {
  command: Command;
  input: Input;
  /** Settings for this call alone. */
  options: Record<string, unknown>;
}

export function settingsOf({ command, options }: Call, { cwd, env }: Caller): Promise<ResolvedSettings> {
  return resolveSettings(options, cwd, env, { toleratesBadConfig: isExempt(command, 'badConfig') });
}

/** Whether a call that finds no daemon must start one. Any other is answered by there being no session. */
export function needsDaemon({ command, input }: Call, settings: Settings): boolean {
  return command.starts || mayHaveToWait(command, settings) || (usesSession(command, input) && wantsToAttach(settings));
}

function deadlineOf(command: Command, input: Input, context: CallContext & Pick<BaseContext, 'sources'>): number {
  const { runtime, settings, sources } = context;
  const usual = command.deadlineMs?.(input, settings) ?? settings.timeout;
  const startsIos = settings.provider === 'ios' && !runtime.sessions.peek(settings.session);
  return startsIos && !sources.timeout ? Math.max(usual, IOS_START_MS) : usual;
}

/** Counts the command against the daemon's capacity until disposed of. */
function admit(command: Command, { runtime, settings: { maxCommands } }: BaseContext): Disposable | undefined {
  if (isExempt(command, 'capacity')) return undefined;
  if (maxCommands && runtime.load >= maxCommands) {
    const message = `The daemon is at its capacity of ${count(maxCommands, 'command')}. This one was not started.`;
    throw new ReinsError('limit_reached', message, {
      hint: 'Try again shortly. `reins status` shows what is running.',
    });
  }
  runtime.load++;
  return disposable(() => runtime.load--);
}

/** Of a navigation that the allowlist stopped, the browser only knows that its proxy hung up. */
function explainBlocked(error: unknown, session: Session, { report, news }: Draft): unknown {
  if (!hasCode(error, 'navigation_failed')) return error;
  const shown = [...session.tabs.values()].map(({ page }) => URL.parse(page.url)?.hostname);
  const host = [...(report?.notices ?? []), ...news]
    .flatMap((notice) => (notice.type === 'hostsBlocked' ? notice.hosts : []))
    .find((each) => shown.includes(each));
  return host ? notAllowed(session.settings.allowedDomains ?? [], host) : error;
}

async function runInSession(command: Command, input: Input, context: SessionContext, draft: Draft): Promise<object> {
  if (command.scope === 'session') {
    return command.run(input, {
      ...context,
      onTab: (tab, work) =>
        onTab(command, context, draft, tab, async (onItsTab) => {
          await scopeHeaders(command, input, onItsTab);
          return work(onItsTab);
        }),
    });
  }
  return onTab(command, context, draft, await findTab(command, input, context), async (onItsTab) => {
    checkCapabilities(command, onItsTab);
    await scopeHeaders(command, input, onItsTab);
    return context.op.race(command.run(input, onItsTab));
  });
}

async function run(command: Command, input: Input, context: BaseContext, draft: Draft): Promise<object> {
  await context.op.race(runChecks(command, input, context));
  using _admitted = admit(command, context);
  if (command.scope === 'local' || command.scope === 'daemon') return context.op.race(command.run(input, context));
  const session = await findSession(command.starts ?? false, context);
  using _inUse = context.runtime.sessions.markInUse(context.op, session.name, context.settings.idleTimeout);
  persistLimits(session, context);
  session.downloads.isRefusing = !mayDownload(context);
  if (session.context.refuseDownloads)
    await context.op.race(session.context.refuseDownloads(session.downloads.isRefusing));
  await guardSending({ ...context, session }, (call, caller) => execute(context.runtime, call, caller));
  draft.news.push(...session.takeNews());
  try {
    const data = await runInSession(command, input, { ...context, session }, draft);
    if (!context.caller.isRepeating) recordSteps(session, command, input, draft);
    extendTrail(session, command, input, draft);
    return data;
  } catch (error) {
    draft.news.push(...session.takeBlocked());
    throw explainSilence(explainBlocked(error, session, draft), session);
  } finally {
    session.events.emit('commandEnded', { effect: command.effect });
    await Promise.all([...session.beforeReply].map((hook) => hook().catch(logFailure('a check before the reply'))));
    draft.news.push(...session.takeNews());
    if (draft.isUnheard) for (const notice of draft.news.splice(0)) session.notify(notice);
  }
}

/** Lines that are shown while the command runs are masked and framed as its reply will be. */
function safeProgress(command: Command, context: CallContext, redactor: Redactor): Caller['progress'] {
  const { progress } = context.caller;
  if (!progress) return undefined;
  return (text) => {
    const line = printable(redactor.mask(text));
    const framing = command.scope === 'daemon' ? undefined : framingOf(command, context, redactor);
    progress(framing ? enclose(truncate(line, framing), framing.boundary) : line);
  };
}

let lastRunId = 0;

/** Never rejects: a failure is a reply too. */
export function execute(runtime: Runtime, call: Call, caller: Caller, resolved?: ResolvedSettings): Promise<Reply> {
  let answer: (reply: Reply | Promise<Reply>) => void;
  const nextReply = () =>
    new Promise<Reply>((resolve) => {
      answer = resolve;
    });
  const first = nextReply();
  const last = runToEnd(runtime, call, caller, resolved, (early) => {
    answer(early);
    return nextReply();
  });
  const end = () => answer(last);
  last.then(end, end);
  return first;
}

async function runToEnd(
  runtime: Runtime,
  call: Call,
  outer: Caller,
  resolved: ResolvedSettings | undefined,
  replyEarly: (reply: Reply) => Promise<Reply>,
): Promise<Reply> {
  const { command, options } = call;
  const { sessions } = runtime;
  using _hold = runtime.hold();
  const draft: Draft = { news: [], warnings: [], steps: [], json: options.json === true };
  const started = performance.now();
  let redactor = Redactor.of(undefined);
  let context: CallContext | undefined;
  let running: CommandRun | undefined;
  /** The reply of an action that was confirmed, which has been through here by itself. */
  let inner: Reply | undefined;
  const replyOf = (outcome: Draft): Reply => ({
    ...redactor.reply(command, outcome),
    framing: context && framingOf(command, context, redactor, outcome.data),
    isOwnText: isEncoded(outcome.data) || outcome.error?.exitCode === 2,
  });
  draft.replyEarly = (outcome) =>
    replyEarly(
      replyOf({
        news: draft.news.splice(0),
        warnings: draft.warnings.splice(0),
        steps: [],
        json: draft.json,
        ...outcome,
      }),
    );
  draft.onQuestion = (confirmationId) => running && runtime.events.emit('commandAsked', { ...running, confirmationId });
  try {
    const { sources, warnings, settings: asked } = resolved ?? (await settingsOf(call, outer));
    const { settings, caller } = inheritLimits({ runtime, caller: outer, settings: asked });
    context = { runtime, caller, settings };
    await readPolicies(context);
    settings.report &&= mayShowPage(context);
    draft.warnings = [...warnings, ...shellWarnings(command, call.input, context)];
    draft.json = settings.json;
    const names = () => (command.scope === 'daemon' ? sessions.names : [settings.session]);
    redactor = new Redactor(() => names().map((name) => sessions.peek(name)));
    caller.progress = safeProgress(command, context, redactor);
    const input = validate(command, call.input, caller);
    const secretInput = secretInputOf(command, input);
    running = {
      id: ++lastRunId,
      command,
      input,
      secretInput,
      session: settings.session,
      tab: settings.tab,
      who: nameOfCaller(context),
    };
    runtime.running.add(running);
    runtime.events.emit('commandStarted', running);
    try {
      using op = new Operation(deadlineOf(command, input, { ...context, sources }), caller.signal);
      if (settings.debug) draft.steps = op.steps;
      const warn = (text: string) => void draft.warnings.push(text);
      draft.data = await run(command, input, { ...context, op, sources, options, warn }, draft);
      draft.text = command.render(draft.data, input);
      inner = innerReplyOf(draft.data);
      op.step('done');
    } catch (error) {
      if (!(error instanceof NeedsConfirmation)) throw error;
      const waiting = { ...context, call: { ...call, input } };
      inner = await seekConfirmation(error, waiting, draft, (confirmed) => execute(runtime, call, confirmed));
    }
  } catch (error) {
    draft.error = explainSwallowed(toReinsError(error), command, call.input, outer);
    if (draft.error.code === 'internal' && error instanceof Error) log(redactor.maskAll(error.stack ?? error.message));
  }
  const reply = inner ? { ...inner, json: draft.json } : replyOf(draft);
  const ms = Math.round(performance.now() - started);
  if (running) {
    runtime.running.delete(running);
    runtime.events.emit('commandEnded', { ...running, reply, ms });
  }
  // Only the command's name is logged: its arguments may be secret.
  log(
    `${running?.session ?? '-'} ${command.words} ${reply.error?.code ?? (reply.isPending ? 'pending' : 'ok')} ${ms}ms`,
  );
  return reply;
}

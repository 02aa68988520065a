// The questions of `--confirm-actions send`:
//
// 1. The session's gate (session/network/send-gate.ts) stops a request that an action set off, and asks here.
// 2. If the action's command is still running, its `Operation` is paused, and its caller gets the question as an early
//    reply. A yes lets the request and the command go on, and whoever confirmed gets the command's next reply.
// 3. If the command has ended, as before a timer fires, the question waits by itself and the next reply names it.
// 4. A tab has one question at a time. Meanwhile it can be read, and not acted on.
// 5. Anything but a yes drops the request and ends the command. So that a page's retries ask no more, the tab then
//    sends nothing of an action's until the next one.

import { disposable } from '../../base/emitter.ts';
import { ignore, messageOf, ReinsError, toReinsError } from '../../base/errors.ts';
import { stateOf } from '../../base/state.ts';
import { shorten } from '../../base/text.ts';
import type { OutgoingRequest } from '../../engines/capabilities.ts';
import type { NetworkRequest } from '../../engines/request.ts';
import { canRun } from '../../engines/support.ts';
import { watched } from '../../page/report/observe.ts';
import { SEND } from '../../security/categories.ts';
import { CONFIRMATION_MS, type Fate } from '../../security/confirmations.ts';
import type { Session } from '../../session/session.ts';
import type { Tab } from '../../session/tab.ts';
import { allPowersOf, type Caller, type Command, commandNamed, type SessionContext } from '../command.ts';
import type { Call } from '../execute.ts';
import type { Draft, Reply } from '../reply.ts';
import { askPerson, asksAtOnce, commandsFor, type Pending, questionFor } from './confirmation.ts';
import { engineOf } from './engine.ts';
import { describeHeld } from './held-request.ts';
import { outcomeOfSending } from './policy.ts';

/** A tab behind a dialog is guarded later, and holds up no command on another. */
const OTHER_TABS_MS = 1000;
const JUDGING_MS = 1500;

type Execute = (call: Call, caller: Caller) => Promise<Reply>;

/** A command that may set requests off. Its caller is whoever last confirmed one. */
interface Actor {
  context: SessionContext;
  draft: Draft;
  /** The request that was last confirmed, until a reply has told of it. */
  sent?: Pick<NetworkRequest, 'method' | 'url' | 'status'>;
}

interface Held {
  tab: Tab;
  request: OutgoingRequest;
  description: string;
}

interface Questions {
  actor?: Actor;
  /** The one that is open. A page answers nothing while its form is held. */
  open?: { refusal: ReinsError; blocksPage: boolean };
  last: Promise<unknown>;
  hasRefused: boolean;
}

const questionsOf = stateOf((_: Tab): Questions => ({ last: Promise.resolve(), hasRefused: false }));

const REASONS: Record<Exclude<Fate, 'confirmed'>, string> = {
  denied: 'it was denied',
  expired: `nobody confirmed it within ${CONFIRMATION_MS / 1000} s`,
  withdrawn: 'the page gave it up while it waited for a confirmation',
};

/** A popup's requests are put to the command that opened it. */
function actingTab({ tabs }: Session, tab: Tab): Tab | undefined {
  return [tab, ...tabs.values()].find((each) => questionsOf(each).actor && tab.claim.descendsFrom(each.claim));
}

const inFlight = ({ tab, request }: Held) =>
  [...tab.page.inFlight].filter(({ engineId }) => engineId === request.engineId);

/** Calls back if the page cancels the request, as on its own timeout, or has gone. */
function onGivenUp(held: Held, giveUp: () => void): Disposable {
  const { events } = held.tab.page.driver;
  const subscriptions = [
    events.on('closed', giveUp),
    events.on('crashed', giveUp),
    events.on('requestEnded', ({ engineId, cancelled }) => {
      if (cancelled && engineId === held.request.engineId) giveUp();
    }),
  ];
  return disposable(() => {
    for (const subscription of subscriptions) subscription[Symbol.dispose]();
  });
}

/** Lists the question under an id, until it has a fate. `goOn` makes the reply for whoever confirms. */
async function awaitFate(
  { runtime, session, settings }: SessionContext,
  home: Tab,
  held: Held,
  tell: (id: string, pending: Pending) => void,
  goOn: Pending['run'],
): Promise<Fate> {
  let lapse: (fate: Fate) => void = ignore;
  const fate = new Promise<Fate>((resolve) => {
    lapse = resolve;
  });
  const run: Pending['run'] = (confirmer) => {
    lapse('confirmed');
    return goOn(confirmer);
  };
  const pending: Pending = { session: session.name, action: SEND, description: held.description, run, lapse };
  const id = runtime.confirmations.add(pending, () => runtime.hold());
  const [request = ''] = held.description.split('\n');
  const message = `Tab ${home.name} is holding ${shorten(request, 200)} for a confirmation. Nothing was done.`;
  const hint = `Run \`${commandsFor(id, settings).join('` or `')}\` first.`;
  const questions = questionsOf(home);
  const blocksPage = held.tab === home && held.request.resourceType === 'document';
  questions.open = { refusal: new ReinsError('tab_busy', message, { hint }), blocksPage };
  using _givenUp = onGivenUp(held, () => runtime.confirmations.dropWhere((each) => each === pending));
  tell(id, pending);
  return await fate.finally(() => {
    questions.open = undefined;
  });
}

/** Pauses the command meanwhile. */
async function askMidway(actor: Actor, home: Tab, held: Held): Promise<Fate> {
  const { context, draft } = actor;
  const { op, caller } = context;
  using _paused = op.pause();
  // A no to this one must not read as if nothing had been sent.
  if (actor.sent) {
    const { method, url, status } = actor.sent;
    draft.news.push({ type: 'sentEarlier', method, url, status, pageUrl: home.page.url });
  }
  if (asksAtOnce(context)) {
    let isGivenUp = false;
    using _givenUp = onGivenUp(held, () => {
      isGivenUp = true;
    });
    const refusal = await askPerson(caller, { action: SEND, description: held.description }).catch(toReinsError);
    if (!refusal) return isGivenUp ? 'withdrawn' : 'confirmed';
    const message = refusal.message.replace('Nothing was done.', 'The request was not sent.');
    op.abort(new ReinsError(refusal.code, message));
    return 'denied';
  }
  let next: Promise<Reply> | undefined;
  const tell = (id: string, pending: Pending) => {
    // The caller is about to leave, with the question.
    op.follow(undefined);
    draft.onQuestion?.(id);
    next = draft.replyEarly?.(
      questionFor(id, pending, context, 'The page has made this request, and it has not been sent.'),
    );
  };
  const fate = await awaitFate(context, home, held, tell, (confirmer) => {
    op.follow(confirmer.signal);
    actor.context = {
      ...context,
      caller: { ...caller, way: confirmer.way, ask: confirmer.ask, signal: confirmer.signal },
    };
    return next ?? Promise.reject(new ReinsError('internal', 'The command has no further reply.'));
  });
  if (fate === 'confirmed') return fate;
  draft.isUnheard = true;
  op.abort(new ReinsError('denied', `The request was not sent: ${REASONS[fate]}.`));
  return fate;
}

/** For a request whose command has ended. What follows is told by a `wait`. */
async function askLate(context: SessionContext, held: Held, execute: Execute): Promise<Fate> {
  const { runtime, session, settings } = context;
  const { tab, description } = held;
  // Nobody is at the terminal now, and an id would let the agent answer for them.
  if (session.limits.confirmInteractive)
    throw new ReinsError('denied', 'it came after its command had ended, with nobody to ask');
  const [line = ''] = description.split('\n');
  const tell = (id: string) => {
    runtime.events.emit('pageAsked', { session: session.name, tab: tab.id, line, confirmationId: id });
    const message = `The page has made a request that waits for a confirmation: ${description.replace('\n', ' ')}`;
    session.notify({ type: 'warning', message: `${message}. Run \`${commandsFor(id, settings).join('` or `')}\`` });
  };
  return awaitFate(context, tab, held, tell, async (confirmer) => {
    tab.page.unfinished = [...new Set([...tab.page.unfinished, ...inFlight(held)])];
    const call = { command: commandNamed(runtime, 'wait'), input: {}, options: { session: session.name, tab: tab.id } };
    const reply = await execute(call, confirmer);
    return reply.isPending ? reply : { ...reply, error: undefined, data: { sent: true }, text: `✓ Sent ${line}` };
  });
}

function ask(
  context: SessionContext,
  tab: Tab,
  request: OutgoingRequest,
  documentId: string,
  execute: Execute,
): Promise<boolean> {
  const { session } = context;
  const home = actingTab(session, tab) ?? tab;
  const questions = questionsOf(home);
  const { method, url } = request;
  const described = describeHeld(session, request);
  const drop = (reason: string) => {
    session.notify({ type: 'notSent', method, url, pageUrl: tab.page.url, reason });
    return false;
  };
  const inTurn = async () => {
    const held = { tab, request, description: await described };
    if (questions.hasRefused) return drop('an earlier request of the action was not confirmed');
    if (tab.page.ended || tab.page.driver.mainFrame.documentId !== documentId)
      return drop('its page left before it could be confirmed');
    const { actor } = questions;
    const fate = await (actor ? askMidway(actor, home, held) : askLate(context, held, execute));
    const [own] = fate === 'confirmed' ? inFlight(held) : [];
    if (own) tab.page.confirmed.add(own);
    if (actor) actor.sent = fate === 'confirmed' ? (own ?? request) : undefined;
    questions.hasRefused = fate === 'denied' || fate === 'expired';
    return fate === 'expired' || fate === 'withdrawn' ? drop(REASONS[fate]) : fate === 'confirmed';
  };
  const answered = questions.last.then(inTurn).catch((error: unknown) => drop(messageOf(error)));
  questions.last = answered;
  return answered;
}

/** Each command does this first, so that an edit of the policy holds from the next one. */
export async function guardSending(context: SessionContext, execute: Execute): Promise<void> {
  const { op, session } = context;
  const { sendGate } = session;
  const outcome = outcomeOfSending(context);
  const wasGuarded = sendGate.rule !== undefined;
  const tabs = [...session.tabs.values()].filter(({ page }) => !page.ended);
  if (outcome === 'allow') {
    sendGate.rule = undefined;
    if (wasGuarded) await op.race(Promise.all(tabs.map((tab) => tab.setup.guard(undefined))));
    return;
  }
  if (!canRun(engineOf(session.settings), { needs: ['interception'] }))
    throw new ReinsError(
      'unsupported',
      `This browser cannot hold requests back, which '${SEND}' needs. Nothing was done.`,
      {
        hint: 'Use a session with --engine chrome or --engine firefox.',
      },
    );
  sendGate.rule = {
    outcome,
    isActing: (tab) => actingTab(session, tab) !== undefined,
    ask: (tab, request, documentId) => ask(context, tab, request, documentId, execute),
  };
  const own = wasGuarded ? [] : tabs.filter((tab) => !tab.belongsToPerson);
  await op.within(OTHER_TABS_MS, Promise.all(own.map((tab) => tab.setup.guard(sendGate))));
}

const mayAct = (command: Command) => command.effect === 'write' || allPowersOf(command).includes('wait');

/** True if the command is to go past the one that a question has paused. Throws if it cannot run until the answer. */
export function passesQuestion(command: Command, tab: Tab): boolean {
  const { open } = questionsOf(tab);
  if (open && (open.blocksPage || mayAct(command))) throw open.refusal;
  return open !== undefined;
}

/** Runs a command's work on a tab, with the questions that it raises put to its caller. */
export async function answeringForSends<T>(
  command: Command,
  actor: Actor,
  tab: Tab,
  work: () => Promise<T>,
): Promise<T> {
  const { op, session } = actor.context;
  const { sendGate } = session;
  const questions = questionsOf(tab);
  if (!sendGate.rule || !mayAct(command) || questions.actor) return work();
  await op.race(tab.setup.guard(sendGate));
  questions.actor = actor;
  questions.hasRefused &&= command.effect !== 'write';
  using _left = disposable(() => {
    questions.actor = undefined;
  });
  // A script is no action to the hook, which would take the script's timers for the page's own.
  const runsScript = command.effect === 'write' && allPowersOf(command).includes('eval');
  const result = await (runsScript ? watched(op, tab.page, work) : work());
  await op.within(JUDGING_MS, sendGate.judged());
  await op.race(questions.last);
  return result;
}

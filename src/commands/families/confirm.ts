import { arg } from '../../base/argument.ts';
import { stateOf } from '../../base/state.ts';
import { askPerson, type Pending } from '../../pipeline/checks/confirmation.ts';
import { type BaseContext, command } from '../../pipeline/command.ts';
import { replyingWith } from '../../pipeline/reply.ts';
import type { Runtime } from '../../pipeline/runtime.ts';
import { SEND } from '../../security/categories.ts';

const ANSWERS = {
  args: { id: arg.text('The id that the waiting command printed') },
  scope: 'daemon',
  reach: 'session',
  output: 'own',
  role: 'forPeople' as const,
  effect: 'write',
  duringDialog: 'run',
} as const;

const MOST_KEPT = 100;

/** By id: the replies of actions that a person approved in the dashboard, until the agent asks for them. */
const uncollectedOf = stateOf((_: Runtime) => new Map<string, ReturnType<typeof runConfirmed>>());

function tellAgent({ runtime, caller }: BaseContext, id: string, pending: Pending, isApproved: boolean): void {
  if (caller.via !== 'dashboard') return;
  const description = pending.description.replace(/\n.*/s, '');
  runtime.sessions.peek(pending.session)?.notify({ type: 'answeredInDashboard', id, description, isApproved });
}

async function runConfirmed(id: string, context: BaseContext) {
  const { runtime, caller } = context;
  const pending = runtime.confirmations.take(id);
  // Where there is a person to ask, a model's word is not enough.
  if (caller.way === 'mcp' && caller.ask)
    await askPerson(caller, pending).catch((error: unknown) => {
      pending.lapse?.('denied');
      throw error;
    });
  const reply = await pending.run(caller);
  tellAgent(context, id, pending, true);
  return { action: pending.action, reply };
}

const confirm = command({
  words: 'confirm',
  summary: 'Run an action that is waiting for a confirmation',
  details: 'An id works once, for 60 s, and only while the page and the files that the action names are the same.',
  examples: ['confirm c_3f9a1c0b7d2e4a6b8c5d9e1f'],
  ...ANSWERS,
  // The action meets the policy, and its deadline, by itself.
  policy: [],
  deadlineMs: () => Number.POSITIVE_INFINITY,
  profiles: [],
  async run({ id }, context) {
    const { runtime, caller } = context;
    const uncollected = uncollectedOf(runtime);
    const isFromDashboard = caller.via === 'dashboard';
    const earlier = isFromDashboard ? undefined : uncollected.get(id);
    const running = earlier ?? runConfirmed(id, context);
    if (earlier) uncollected.delete(id);
    else if (isFromDashboard && !uncollected.has(id)) uncollected.set(id, running);
    for (const oldest of uncollected.keys()) if (uncollected.size > MOST_KEPT) uncollected.delete(oldest);
    const { action, reply } = await running;
    const result = { id, success: !reply.error, data: reply.data ?? null };
    const warnings = earlier
      ? ['The person approved this in the dashboard. It has run once, and this is its reply.']
      : [];
    return replyingWith({ ...reply, warnings: [...warnings, ...reply.warnings] }, { confirmed: true, action, result });
  },
  render: ({ action }) => `✓ Confirmed ${action}`,
});

const deny = command({
  words: 'deny',
  summary: 'Drop an action that is waiting for a confirmation',
  examples: ['deny c_3f9a1c0b7d2e4a6b8c5d9e1f'],
  ...ANSWERS,
  policy: [],
  profiles: [],
  exemptFrom: ['badPolicy'],
  async run({ id }, context) {
    const pending = context.runtime.confirmations.take(id, 'denied');
    pending.lapse?.('denied');
    tellAgent(context, id, pending, false);
    return { denied: true, action: pending.action };
  },
  render: ({ action }) => `✓ Denied ${action}. ${action === SEND ? 'The request was not sent' : 'Nothing was done'}.`,
});

export const confirmations = { confirm, deny };

import { arg } from '../../base/argument.ts';
import { askPerson } from '../../pipeline/checks/confirmation.ts';
import { command } from '../../pipeline/command.ts';
import { replyingWith } from '../../pipeline/reply.ts';

const ANSWERS = {
  args: { id: arg.text('The id that the waiting command printed') },
  scope: 'daemon',
  reach: 'session',
  output: 'own',
  role: 'forPeople' as const,
  effect: 'write',
  duringDialog: 'run',
} as const;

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
  async run({ id }, { runtime, caller }) {
    const pending = runtime.confirmations.take(id);
    // Where there is a person to ask, a model's word is not enough.
    if (caller.way === 'mcp' && caller.ask) await askPerson(caller, pending);
    const reply = await pending.run(caller);
    const result = { id, success: !reply.error, data: reply.data ?? null };
    return replyingWith(reply, { confirmed: true, action: pending.action, result });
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
  run: async ({ id }, { runtime }) => ({ denied: true, action: runtime.confirmations.take(id).action }),
  render: ({ action }) => `✓ Denied ${action}. Nothing was done.`,
});

export const confirmations = { confirm, deny };

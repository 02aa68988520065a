import { arg } from '../../base/argument.ts';
import { ReinsError } from '../../base/errors.ts';
import { describeDialog } from '../../page/notices.ts';
import { command, type TabContext } from '../../pipeline/command.ts';

const DIALOG = {
  scope: 'tab',
  reach: 'session',
  duringDialog: 'run',
  exemptFrom: ['queue', 'capacity'] as const,
} as const;

async function answer({ op, page, act }: TabContext, accepted: boolean, text?: string) {
  const { dialog } = page;
  if (!dialog) throw new ReinsError('failed', 'No dialog is open.');
  if (text !== undefined && dialog.type !== 'prompt')
    throw new ReinsError('usage', `Only a prompt takes text, and this is ${describeDialog(dialog)}.`);
  await act(async () => {
    await page.mutate(op, () => page.driver.answerDialog(accepted, text ?? dialog.defaultPrompt));
    await op.poll(async () => page.dialog !== dialog || undefined);
  });
  return { handled: true, accepted, dialog: describeDialog(dialog) };
}

const ANSWERS = {
  ...DIALOG,
  effect: 'write' as const,
  policy: ['interact' as const],
  profiles: ['core' as const, 'tabs' as const],
  render: ({ accepted, dialog }: { accepted: boolean; dialog: string }) =>
    `✓ ${accepted ? 'Accepted' : 'Dismissed'} ${dialog}`,
};

const dialogAccept = command({
  words: 'dialog accept',
  summary: 'Accept the open dialog',
  examples: ['dialog accept', 'dialog accept "my answer"'],
  args: { text: arg.secret("A prompt's answer").optional() },
  role: 'step',
  policyNames: ['dialog'],
  run: ({ text }, context) => answer(context, true, text),
  ...ANSWERS,
});

const dialogDismiss = command({
  words: 'dialog dismiss',
  summary: 'Dismiss the open dialog',
  examples: ['dialog dismiss'],
  role: 'step',
  policyNames: ['dialog'],
  run: (_, context) => answer(context, false),
  ...ANSWERS,
});

const dialogStatus = command({
  words: 'dialog status',
  aliases: ['dialog', 'dialog list'],
  summary: 'Say whether a dialog is open',
  examples: ['dialog status'],
  ...DIALOG,
  effect: 'read',
  policy: [],
  profiles: ['tabs'],
  run: async (_, { page: { dialog } }) => (dialog ? { hasDialog: true, ...dialog } : { hasDialog: false as const }),
  render: (status) => (status.hasDialog ? `The page has opened ${describeDialog(status)}.` : 'No dialog is open.'),
});

const dialogPolicy = command({
  words: 'dialog policy',
  summary: "Show or set how the session's later dialogs are answered",
  details:
    'Under manual, alerts and leave-page prompts are accepted unless --no-auto-dialog was given, and the rest wait for an answer.',
  examples: ['dialog policy accept'],
  args: { policy: arg.choice(['manual', 'accept', 'dismiss'], 'The policy').optional() },
  scope: 'session',
  reach: 'session',
  effect: 'write',
  duringDialog: 'run',
  policy: ['interact'],
  profiles: ['tabs'],
  async run({ policy }, { session }) {
    session.dialogPolicy = policy ?? session.dialogPolicy;
    return { policy: session.dialogPolicy };
  },
  render: ({ policy }, input) => (input.policy ? `✓ The dialog policy is ${policy}` : policy),
});

export const dialogs = { dialogAccept, dialogDismiss, dialogStatus, dialogPolicy };

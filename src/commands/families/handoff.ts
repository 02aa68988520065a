import { randomUUID } from 'node:crypto';
import { arg } from '../../base/argument.ts';
import { disposable } from '../../base/emitter.ts';
import { ReinsError } from '../../base/errors.ts';
import { quote, shorten } from '../../base/text.ts';
import { command, type TabContext } from '../../pipeline/command.ts';
import type { Handoff } from '../../pipeline/runtime.ts';
import { timeSpan } from '../../session/claim.ts';
import { loadDashboard } from '../dashboard-port.ts';

const LONGEST_MESSAGE = 500;

/** Gives how long the person took. */
async function handOver(context: TabContext, message: string, waitMs: number): Promise<number> {
  const { op, runtime, caller, session, tab, page } = context;
  let end: Handoff['end'] = () => {};
  const ended = new Promise<{ error: ReinsError | undefined }>((resolve) => {
    end = (error) => resolve({ error });
  });
  const started = Date.now();
  const entry = { id: randomUUID(), session, tab, message, expiresAt: started + waitMs, end };
  const refusal = `Tab ${tab.name} has been handed to a person: ${quote(shorten(message, 100))}. Nothing was done.`;
  tab.claim.handedOver = new ReinsError('tab_busy', refusal, {
    hint: 'Wait until they press Done, or work in another tab with `reins tab open NAME`.',
  });
  runtime.handoffs.add(entry);
  using _takenBack = disposable(() => {
    tab.claim.handedOver = undefined;
    runtime.handoffs.delete(entry);
  });
  using _closed = page.driver.events.on('closed', () => end(new ReinsError('tab_gone', 'The tab has closed.')));
  using _crashed = page.driver.events.on('crashed', () => end(new ReinsError('crashed', 'The page crashed.')));
  using invitation = await (await loadDashboard()).invite(entry, context);
  caller.progress?.(
    `Waiting up to ${timeSpan(waitMs)} for a person to open this link and press Done:\n${invitation.url}`,
  );
  const outcome = await op.within(waitMs, ended);
  if (outcome?.error) throw outcome.error;
  if (!outcome)
    throw new ReinsError('timeout', `Nobody pressed Done within ${timeSpan(waitMs)}. The tab is yours again.`, {
      hint: 'Allow more time with --wait, or see where the page stands with `reins snapshot -i`.',
    });
  return Date.now() - started;
}

export const handoff = command({
  words: 'handoff',
  summary: 'Hand the tab to a person, as for a login or a CAPTCHA, and wait until they press Done',
  details: 'The link goes to stderr at once. Until the person is done, every other command on the tab is refused.',
  examples: ['handoff "Please log in"', 'handoff "Please solve the CAPTCHA" --wait 2m'],
  args: { message: arg.text('What the person is asked to do').default('Please take over') },
  flags: { wait: arg.duration('How long the person has', { min: 1, max: 86_400_000 }).default(600_000) },
  scope: 'tab',
  reach: 'machine',
  effect: 'write',
  duringDialog: 'run',
  // Whoever has the link sees the page, and has its mouse and keyboard.
  policy: ['snapshot', 'interact', 'click', 'fill', 'scroll'],
  profiles: ['state'],
  deadlineMs: ({ wait }, { timeout }) => wait + timeout,
  async run({ message, wait }, context) {
    if (message.length > LONGEST_MESSAGE)
      throw new ReinsError('usage', `The message is longer than ${LONGEST_MESSAGE} characters.`);
    // What the person does is input too: the command must not run again if they navigate.
    const waitedMs = await context.act(() => context.page.mutate(context.op, () => handOver(context, message, wait)));
    return { done: true, waitedMs };
  },
  render: ({ waitedMs }) => `✓ The person handed the tab back after ${timeSpan(waitedMs)}`,
});

// Gives a tab to a person, and takes it back.
import { randomUUID } from 'node:crypto';
import { disposable } from '../../../base/emitter.ts';
import { ignore, ReinsError } from '../../../base/errors.ts';
import { Operation } from '../../../base/operation.ts';
import { quote, shorten } from '../../../base/text.ts';
import { endFileRequest, stopCatchingChoosers } from '../../../live/file-request.ts';
import { inputDelivered } from '../../../live/person-input.ts';
import { lookForSecret } from '../../../live/person-secrets.ts';
import type { TabContext } from '../../../pipeline/command.ts';
import type { Handoff } from '../../../pipeline/runtime.ts';
import { timeSpan } from '../../../session/claim.ts';
import type { Tab } from '../../../session/tab.ts';
import { loadDashboard } from '../../dashboard-port.ts';
import type { Picker } from './picker.ts';

const LOOK_EVERY_MS = 200;
const LAST_INPUT_LIMIT_MS = 5000;
const TIDYING_LIMIT_MS = 3000;

const tabsOf = ({ session, tab }: Handoff) =>
  [...session.tabs.values()].filter(({ claim }) => claim.descendsFrom(tab.claim));

const lookForSecrets = (handoff: Handoff) =>
  Promise.all(tabsOf(handoff).map(({ page }) => lookForSecret(handoff.session.secrets, page)));

/** Where the browser has a window, the person may type there. */
function watchWindow(handoff: Handoff): Disposable | undefined {
  const { host, settings } = handoff.session;
  if (host.kind === 'launched' && !settings.headed) return undefined;
  let isLooking = false;
  const timer = setInterval(async () => {
    if (isLooking) return;
    isLooking = true;
    await lookForSecrets(handoff);
    isLooking = false;
  }, LOOK_EVERY_MS);
  return disposable(() => clearInterval(timer));
}

/** It has a deadline of its own, since a cancelled hand-off must be tidied too. */
async function tidy(handoff: Handoff, earlierTabs: Tab[]): Promise<void> {
  using op = new Operation(TIDYING_LIMIT_MS);
  const tabs = tabsOf(handoff);
  for (const { page } of tabs) endFileRequest(page);
  const work = [
    lookForSecrets(handoff),
    ...tabs.map(({ page }) => stopCatchingChoosers(page)),
    ...[...handoff.cleanUps.values()].map((cleanUp) => cleanUp()),
  ];
  await op.race(Promise.allSettled(work)).catch(ignore);
  for (const { id, page } of tabs.filter((tab) => !earlierTabs.includes(tab)))
    handoff.tab.page.notify({ type: 'tabOpened', tabId: id, url: page.url, isFollowed: false });
}

export interface Request {
  message: string;
  waitMs: number;
  picker: Picker | undefined;
}

export async function handOver(context: TabContext, { message, waitMs, picker }: Request) {
  const { op, runtime, caller, session, tab, page } = context;
  let end: (outcome: { note: string } | { error: ReinsError }) => void = ignore;
  const ended = new Promise<Parameters<typeof end>[0]>((resolve) => {
    end = resolve;
  });
  const started = Date.now();
  const handoff: Handoff = {
    id: randomUUID(),
    session,
    tab,
    message,
    expiresAt: started + waitMs,
    cleanUps: new Map(),
    mark: picker && ((area) => picker.mark(area)),
    finish(note) {
      if (picker && !picker.picked) throw new ReinsError('usage', 'Point at something first, or draw a box.');
      end({ note });
    },
    fail: (error) => end({ error }),
  };
  const earlierTabs = tabsOf(handoff);
  const refusal = `Tab ${tab.name} has been handed to a person, with its popups: ${quote(shorten(message, 100))}. Nothing was done.`;
  tab.claim.handedOver = new ReinsError('tab_busy', refusal, {
    hint: 'Wait until they press Done, or work in another tab with `reins tab open NAME`.',
  });
  runtime.handoffs.add(handoff);
  await using _takenBack = {
    async [Symbol.asyncDispose]() {
      runtime.handoffs.delete(handoff);
      await tidy(handoff, earlierTabs);
      tab.claim.handedOver = undefined;
    },
  };
  using _watching = watchWindow(handoff);
  using _closed = page.driver.events.on('closed', () =>
    handoff.fail(new ReinsError('tab_gone', 'The tab has closed.')),
  );
  using _crashed = page.driver.events.on('crashed', () => handoff.fail(new ReinsError('crashed', 'The page crashed.')));
  using invitation = await (await loadDashboard()).invite(handoff, context);
  const task = picker ? 'point' : 'press Done';
  caller.progress?.(`Waiting up to ${timeSpan(waitMs)} for a person to open this link and ${task}:\n${invitation.url}`);
  const outcome = await op.within(waitMs, ended);
  if (!outcome)
    throw new ReinsError(
      'timeout',
      `Nobody ${picker ? 'pointed' : 'pressed Done'} within ${timeSpan(waitMs)}. The tab is yours again.`,
      {
        hint: 'Allow more time with --wait, or see where the page stands with `reins snapshot -i`.',
      },
    );
  if ('error' in outcome) throw outcome.error;
  // Done may overtake the last keys, which would be dropped with the person's connection.
  await op.within(LAST_INPUT_LIMIT_MS, Promise.all(tabsOf(handoff).map(({ page }) => inputDelivered(page))));
  return { waitedMs: Date.now() - started, note: outcome.note || undefined };
}

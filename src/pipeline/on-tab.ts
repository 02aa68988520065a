// The part of the pipeline that concerns one tab: its queue, its dialog, settling and the report.

import { hasCode, ReinsError } from '../base/errors.ts';
import { waitForLoadState } from '../page/navigation.ts';
import { DIALOG_HINT, describeDialog } from '../page/notices.ts';
import type { Page } from '../page/page.ts';
import { awaitRest } from '../page/report/first-view.ts';
import { observe } from '../page/report/observe.ts';
import { BYTES_PER_TOKEN } from '../page/snapshot/budget.ts';
import { explainBusyPage } from '../session/busy-page.ts';
import type { Tab } from '../session/tab.ts';
import { identifyCaller } from './caller-identity.ts';
import { answeringForSends, passesQuestion } from './checks/sending.ts';
import { allPowersOf, type Command, isExempt, type SessionContext, type TabContext } from './command.ts';
import { limitsOf } from './limits.ts';
import type { Draft } from './reply.ts';

/** Since every action settles, an element that is missing for this long is not about to appear. */
const PATIENCE_MS = 3000;
/** Left for the lines above a report's own. */
const HEADER_BYTES = 200;
const LEAST_BYTES = 400;
/** A skim has too few lines to fill a larger view. */
const MOST_SKIMMED_BYTES = 8000;

function tabContext(command: Command, context: SessionContext, draft: Draft, tab: Tab): TabContext {
  const { op, session, settings, sources } = context;
  const { page } = tab;
  const { caller } = context;
  const { inputs } = page;
  const reader = caller.reader ?? identifyCaller(command, context, tab).who;
  const visit: Draft['visit'] = { tab, setup: tab.setup.current };
  draft.visit = visit;
  const shownOn = (each: Page) => caller.unprinted?.of(each, each.shownTo(reader)) ?? each.shownTo(reader);
  return {
    ...context,
    tab,
    page,
    shown: shownOn(page),
    strict: settings.strict,
    inputMode: settings.inputMode,
    patienceMs: sources.timeout === '--timeout' ? settings.timeout : PATIENCE_MS,
    hasSentInput: () => page.inputs !== inputs,
    keepSecret: (text) => session.secrets.typed.add(text),
    recordAs(steps) {
      draft.journalSteps = steps;
    },
    onTab: (other, work) => onTab(command, context, draft, other, work),
    async act(action, options) {
      const { settle, settleMs, report, reportTokens } = settings;
      // A line that --max-output would cut off must not count as shown.
      const bytes = Math.min(
        reportTokens * BYTES_PER_TOKEN,
        settings.json ? Number.POSITIVE_INFINITY : Math.max(limitsOf(context).maxOutput - HEADER_BYTES, LEAST_BYTES),
      );
      const shownOf = (each: Page) => (caller.hidesReports ? undefined : shownOn(each));
      // A report that shows nothing of its page is not outdated by the next, so its notices are kept.
      const earlier = options?.kind === 'quietNavigation' ? (draft.report?.notices ?? []) : [];
      const observing = {
        settle,
        settleMs,
        report,
        bytes,
        // Only a caller who now takes time to think gains by a skim.
        maySkim:
          report && bytes <= MOST_SKIMMED_BYTES && !(caller.hidesReports || caller.unprinted || caller.isRepeating),
        shownOf,
        opener: tab.opener?.page,
        earlier,
        takeOtherNotices: () => session.takeBlocked(),
      };
      const outcome = await observe(op, page, observing, action, options);
      draft.report = outcome.report;
      visit.seen = outcome.seen;
      if ('error' in outcome) throw outcome.error;
      return outcome.value;
    },
  };
}

/** A page may navigate by itself under a command. That is harmless until the command has sent it something. */
async function retryingOnNavigation<T>({ op, page }: TabContext, work: () => Promise<T>): Promise<T> {
  for (const inputs = page.inputs; ; ) {
    try {
      return await work();
    } catch (error) {
      if (!hasCode(error, 'document_gone') || page.inputs !== inputs) throw error;
      await op.sleep(20);
      await waitForLoadState(op, page, 'domcontentloaded');
    }
  }
}

export async function onTab<T>(
  command: Command,
  context: SessionContext,
  draft: Draft,
  tab: Tab,
  work: (context: TabContext) => Promise<T>,
): Promise<T> {
  const { op } = context;
  const { page } = tab;
  using _use = tab.claim.use(identifyCaller(command, context, tab));
  using turn = passesQuestion(command, tab) || isExempt(command, 'queue') ? undefined : await tab.takeTurn(op);
  if (turn) await awaitRest(op, page);
  const takeNews = () => page.isActing || draft.news.push(...page.takeNotices());
  takeNews();
  const dialogBefore = page.dialog;
  try {
    if (page.ended) throw page.ended;
    if (page.dialog && command.duringDialog === 'refuse')
      throw new ReinsError('dialog_open', `The page is blocked by ${describeDialog(page.dialog)}.`, {
        hint: DIALOG_HINT,
      });
    const own = tabContext(command, context, draft, tab);
    return await answeringForSends(command, { context, draft }, tab, () => retryingOnNavigation(own, () => work(own)));
  } catch (error) {
    if (hasCode(error, 'crashed') && !error.hint)
      throw new ReinsError(
        'crashed',
        context.session.browser.connected ? error.message : 'The connection to the browser was lost.',
        {
          hint: 'The next command restores it: try `reins snapshot -i`.',
        },
      );
    throw await explainBusyPage(error, context.session, tab, allPowersOf(command).includes('eval'));
  } finally {
    takeNews();
    const isUntold =
      page.dialog === dialogBefore ? command.duringDialog === 'run' && !isExempt(command, 'queue') : !draft.report;
    if (page.dialog && isUntold)
      draft.warnings.push(`The page has opened ${describeDialog(page.dialog)}. ${DIALOG_HINT}`);
  }
}

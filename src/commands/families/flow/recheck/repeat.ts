// Repeats a tab's trail (session/trail.ts):
//
// 1. Refuse, unless all that the steps reached was on this machine, or the caller insists.
// 2. Put back what the steps changed of the viewport and the clock, and go past the browser's caches.
// 3. Replay the steps as a flow. They pass through the pipeline, which records them as a new trail.
// 4. Compare the two trails. The new one is "the last time" from now on, unless a step failed.
import { ReinsError, toReinsError } from '../../../../base/errors.ts';
import { logFailure } from '../../../../base/log.ts';
import { Operation } from '../../../../base/operation.ts';
import { oneLine } from '../../../../base/text.ts';
import { isLoopback } from '../../../../base/urls.ts';
import { hasRef } from '../../../../page/identity/tracker.ts';
import { navigate } from '../../../../page/navigation.ts';
import type { SessionContext, TabContext } from '../../../../pipeline/command.ts';
import { restoreIfCrashed } from '../../../../pipeline/find-session.ts';
import { checkMayChange } from '../../../../pipeline/page-setup.ts';
import { Redactor } from '../../../../pipeline/redact.ts';
import { type PageSetup, startingViewport } from '../../../../session/network/page-setup.ts';
import type { Session } from '../../../../session/session.ts';
import type { Tab } from '../../../../session/tab.ts';
import { MOST_TRAIL_STEPS, type Trail } from '../../../../session/trail.ts';
import { composeFlow } from '../compose.ts';
import { describeStep, type Step } from '../format.ts';
import { replay } from '../replay.ts';
import { compareRuns } from './compare.ts';
import { formatDifferences, formatRemaining } from './format.ts';

const FAULTS_NAMED = 3;
const TIDYING_LIMIT_MS = 2000;

type Context = SessionContext & Pick<TabContext, 'onTab'>;

function checkLocal(urls: string[], ending: string): void {
  const host = urls
    .flatMap((url) => (/^https?:/.test(url) ? new URL(url).hostname : []))
    .find((hostname) => !isLoopback(hostname));
  if (host === undefined) return;
  throw new ReinsError('denied', `The steps reach ${oneLine(host)}, where they would send their data again.${ending}`, {
    hint: 'If that is harmless, run `reins recheck --force`.',
  });
}

function trailOf(session: Session, { id }: Tab, force: boolean): Trail {
  const trail = session.trails.get(id);
  if (!trail)
    throw new ReinsError('failed', 'Nothing has been opened in this tab, so there is nothing to repeat.', {
      hint: 'Run `reins open URL` and use the page. After an edit, `reins recheck` does the same again.',
    });
  if (trail.isFull)
    throw new ReinsError('limit_reached', `Over ${MOST_TRAIL_STEPS} steps have followed the last \`open\`.`, {
      hint: 'Start again with `reins open URL`.',
    });
  const reached = trail.steps.flatMap(({ entry, url, outcome }) => [
    String(entry.input.url),
    url,
    ...(outcome?.written ?? []),
  ]);
  if (!force) checkLocal(reached, ' Nothing was done.');
  return trail;
}

/** What the steps themselves change must be as it was before them. */
function rewound(session: Session, { steps, setup }: Trail, current: PageSetup): Partial<PageSetup> {
  const sets = (words: string) => steps.some(({ entry }) => entry.words === words);
  const viewport = setup.emulation.viewport ?? startingViewport(session);
  return {
    ...(sets('set viewport') && { emulation: { ...current.emulation, viewport } }),
    ...(sets('set clock') && { clock: setup.clock }),
  };
}

async function setCaching(op: Operation, session: Session, tab: Tab, skipsCache: boolean): Promise<void> {
  if (tab.page.driver.capabilities.interception && !tab.page.ended)
    await session.pageSetup.change(op, tab, true, () => ({ skipsCache }));
}

/** A popup has another id each time, so it is known by being the newest that no step has used yet. */
function tabChooser({ op, session }: Context, root: Tab, trail: Trail): (index: number) => Promise<Tab> {
  const taken = new Set(session.tabs.keys());
  const chosen = new Map([[root.id, root]]);
  const newest = async () =>
    [...session.tabs.values()].findLast(({ id, lineage }) => !taken.has(id) && lineage.includes(root.id));
  return async (index) => {
    const { tabId = root.id } = trail.steps[index] ?? {};
    const tab = chosen.get(tabId) ?? (await op.poll(newest, TIDYING_LIMIT_MS));
    if (!tab) throw new ReinsError('tab_gone', 'The popup that it was done in has not opened.');
    chosen.set(tabId, tab);
    taken.add(tab.id);
    return tab;
  };
}

export async function repeat(context: Context, force: boolean) {
  const { op, session, settings, warn } = context;
  const current = await session.tabFor(op, settings.tab, false);
  const rootId = current.lineage.find((id) => session.trails.has(id));
  const root = await restoreIfCrashed(context, session.tabs.get(rootId ?? '') ?? current);
  const last = trailOf(session, root, force);
  checkMayChange(root);
  const entries = last.steps.map(({ entry }) => entry);
  const flow = composeFlow(entries, {});
  // The steps will open their popups again.
  for (const tabId of new Set(last.steps.map((step) => step.tabId))) {
    const popup = session.tabs.get(tabId);
    if (popup && popup !== root) await context.onTab(popup, () => session.closeTab(op, popup));
  }
  const choose = tabChooser(context, root, last);

  await context.onTab(root, async ({ page, tab }) => {
    await session.pageSetup.change(op, tab, true, (setup) => rewound(session, last, setup));
    // An address with a fragment would only move within the document that is open.
    if (String(entries[0]?.input.url).includes('#')) await navigate(op, page, 'about:blank');
    page.takeNotices();
    await setCaching(op, session, tab, true);
  });
  if (settings.tab === undefined) session.active = root;
  session.trails.delete(root.id);
  let failure: ReinsError | undefined;
  try {
    const caller = { ...context.caller, isRepeating: true };
    const doubts = await replay({ ...context, caller }, flow, {}, async (index) => {
      const tab = await choose(index);
      if (!force && index) checkLocal([tab.page.url], '');
      return { tab: tab.id };
    });
    for (const { step, doubt } of doubts) warn(`Step ${step} is in doubt: ${doubt}`);
  } catch (error) {
    failure = toReinsError(error);
  }
  const now = session.trails.get(root.id);
  if (failure || !now) session.trails.set(root.id, last);
  using tidying = new Operation(TIDYING_LIMIT_MS);
  await setCaching(tidying, session, root, false).catch(logFailure('turning the cache on again'));

  for (const words of last.unrepeatable) now?.unrepeatable.add(words);
  if (last.unrepeatable.size)
    warn(`Not repeated: ${[...last.unrepeatable].map((words) => `\`${words}\``).join(', ')}.`);
  const redactor = Redactor.of(session);
  const open = new Set([...session.tabs.values()].map(({ page }) => page.driver.mainFrame.documentId));
  const { differences, faults, isCompared } = compareRuns(last.steps, now?.steps ?? [], {
    action: (index) => describeStep(flow.steps[index] as Step),
    fault: (notice) => redactor.word(notice).text,
    ref: (entry, { documentId }) =>
      hasRef(entry) && open.has(documentId) ? (session.refs.peek(entry) ?? session.refs.refFor(entry)) : undefined,
    // A form may put a password in the query.
    mask: (text) => redactor.mask(text).replace(/(?<=^address: [^?#]*)[?#].*/, redactor.maskAll),
  });
  const remaining = faults.slice(0, FAULTS_NAMED);
  if (!failure) return { steps: entries.length, differences, faults: remaining, isCompared };
  // The page as it is now says more than its lines that have gone.
  const ofFaults = differences.filter((each) => each.newFaults.length).map((each) => ({ ...each, lines: [] }));
  throw new ReinsError(failure.code, failure.message, {
    hint: [...formatDifferences(ofFaults), ...formatRemaining(remaining), failure.hint].filter(Boolean).join('\n'),
    data: { ...failure.data, differences },
  });
}

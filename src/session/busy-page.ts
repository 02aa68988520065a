// A page whose script does not yield. Nothing tells an endless loop from a large app's start, so a script is stopped only
// if it is the caller's own, or if the caller is leaving its document anyway.
import { hasCode, ReinsError } from '../base/errors.ts';
import { logFailure } from '../base/log.ts';
import { Operation } from '../base/operation.ts';
import { stateOf } from '../base/state.ts';
import { pulseOf } from './recovery/pulse.ts';
import type { Session } from './session.ts';
import type { Tab } from './tab.ts';

const PROBE_MS = 1000;
/** For a page that has been found busy before. */
const SHORT_PROBE_MS = 200;

const memoryOf = stateOf((_: Tab) => ({ wasBusy: false }));

function answers(op: Operation, { page }: Tab, ms: number): Promise<boolean | undefined> {
  return op.within(
    ms,
    page.call(op, page.top, 'about').then(Boolean, () => true),
  );
}

async function isBusy(tab: Tab): Promise<boolean> {
  const { page, awaitsServer } = tab;
  const memory = memoryOf(tab);
  if (!page.driver.capabilities.interrupt || page.dialog || page.ended || awaitsServer) return false;
  using op = new Operation(2 * PROBE_MS);
  memory.wasBusy = !(await answers(op, tab, memory.wasBusy ? SHORT_PROBE_MS : PROBE_MS));
  return memory.wasBusy;
}

/** Gives false if the page had to be given up, and the tab's next command gets a new one. */
async function stopScript(tab: Tab): Promise<boolean> {
  const { page } = tab;
  const { navigation, capabilities } = page.driver;
  const { pendingUrl } = navigation;
  using op = new Operation(4 * PROBE_MS);
  const stopping = capabilities.interrupt?.stopScript().catch(logFailure('interrupting a script'));
  await op.within(PROBE_MS, Promise.resolve(stopping));
  memoryOf(tab).wasBusy = false;
  if (!pendingUrl || tab.belongsToPerson || (await answers(op, tab, 2 * PROBE_MS))) return true;
  // While a document waits to take over from one that is blocked, nothing reaches either, not even an interruption.
  tab.destination = pendingUrl;
  page.ended = new ReinsError('crashed', 'The page stopped answering.');
  return false;
}

/** Before a command that replaces the document, which a busy page would keep from happening. */
export async function freeForLeaving(tab: Tab): Promise<void> {
  const isUnused = tab.page.url === 'about:blank' && !tab.page.inputs && !tab.opener && !tab.belongsToPerson;
  if (!isUnused && (await isBusy(tab))) await stopScript(tab);
}

/** After a command has failed. Stops a script if that is due, and gives the error to report. */
export async function explainBusyPage(error: unknown, session: Session, tab: Tab, runsScripts: boolean) {
  const { navigation, capabilities } = tab.page.driver;
  // A browser that lets no request be seen shows its prompt for a password where nobody looks, and tells nothing of it.
  if (hasCode(error, 'timeout') && navigation.pendingUrl && !capabilities.interception)
    return new ReinsError('timeout', error.message, {
      hint: 'Allow more time with --timeout. If the site asks for HTTP authentication, which this browser does not report, put the login in the address: https://USER:PASSWORD@HOST.',
    });
  const isOwn = runsScripts && capabilities.interrupt?.isEvaluating();
  if (!hasCode(error, 'timeout', 'cancelled') || (error.code === 'cancelled' && !isOwn)) return error;
  if (!(await isBusy(tab)) || pulseOf(session.browser).isSilent) return error;
  const busy = (outcome: string, hint: string) => new ReinsError(error.code, `${error.message} ${outcome}`, { hint });
  // With another document waiting to take over, this one is being left.
  if (!isOwn && !navigation.pendingUrl)
    return busy(
      'The page is busy running a script of its own, which has been left to finish.',
      'Try again, with a longer --timeout if the app is slow. If the script never ends, `reins reload` stops it.',
    );
  const outcome = (await stopScript(tab)) ? 'and has been stopped' : 'so the tab gets a new one';
  return busy(`${isOwn ? 'The' : 'A'} script was blocking the page, ${outcome}.`, 'Try again, or `reins reload`.');
}

// The failures that every engine reports in the same words.
import { ReinsError } from '../base/errors.ts';
import type { TabLoss } from '../extension/protocol.ts';

export const documentGone = (cause?: unknown) =>
  new ReinsError('document_gone', 'The page changed while the command was running.', { cause });

export const pageEnded = (how: 'closed' | 'crashed') =>
  how === 'closed' ? new ReinsError('tab_gone', 'The tab has closed.') : new ReinsError('crashed', 'The page crashed.');

/** The error for an exception that the in-page agent threw. */
export const agentFailure = (thrown: string) =>
  thrown.includes('ElementGone')
    ? new ReinsError('stale_ref', 'The element has left the page.')
    : new ReinsError('failed', thrown);

const LOSSES: Record<TabLoss, string> = {
  takenBack: 'the person took it back',
  cancelled: "the person cancelled debugging in the browser's bar",
  offLimits: "the browser detaches extensions as a tab shows one of its own pages, a PDF or another extension's frame",
  missing: 'it was closed or taken back while the connection was down',
};

export const describeLoss = (loss: TabLoss) => `is out of reach: ${LOSSES[loss]}`;

export const tabLost = (loss: TabLoss) =>
  new ReinsError('tab_gone', `The tab ${describeLoss(loss)}.`, {
    hint:
      loss === 'offLimits'
        ? 'The next command takes it again if it can: try `reins snapshot`.'
        : '`reins attach` lists the tabs within reach.',
  });

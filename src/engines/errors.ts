// The failures that every engine reports in the same words.
import { ReinsError } from '../base/errors.ts';

export const documentGone = (cause?: unknown) =>
  new ReinsError('document_gone', 'The page changed while the command was running.', { cause });

export const pageEnded = (how: 'closed' | 'crashed') =>
  how === 'closed' ? new ReinsError('tab_gone', 'The tab has closed.') : new ReinsError('crashed', 'The page crashed.');

/** The error for an exception that the in-page agent threw. */
export const agentFailure = (thrown: string) =>
  thrown.includes('ElementGone')
    ? new ReinsError('stale_ref', 'The element has left the page.')
    : new ReinsError('failed', thrown);

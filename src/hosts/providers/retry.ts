// When a request to a vendor is sent again.

export interface RetryPolicy {
  retries: number;
  /** The statuses that the vendor's SDK retries. */
  statuses: RegExp;
  firstPauseMs: number;
  longestPauseMs: number;
}

export const USUAL_RETRIES: RetryPolicy = {
  retries: 2,
  statuses: /^(408|409|429|5..)$/,
  firstPauseMs: 500,
  longestPauseMs: 8000,
};

export interface Failure {
  /** Undefined if no reply came. */
  status?: number;
  headers?: Headers;
  /** No connection was made, so the vendor saw nothing. */
  wasNotSent?: boolean;
}

/** A gateway's error or a dropped connection may hide a request that was carried out. */
export function mayHaveRun({ status, headers, wasNotSent }: Failure): boolean {
  if (status === undefined) return !wasNotSent;
  return status >= 500 && !(status === 503 && headers?.has('retry-after'));
}

function pauseAskedIn(headers: Headers | undefined): number | undefined {
  const after = headers?.get('retry-after') ?? '';
  const readings = [
    Number.parseFloat(headers?.get('retry-after-ms') ?? ''),
    /^[\d.]+$/.test(after) ? Number(after) * 1000 : Math.max(0, Date.parse(after) - Date.now()),
  ];
  return readings.find((ms) => ms >= 0);
}

/** How long to wait before another try, or undefined for none. `tries` have been made. */
export function pauseBeforeRetry(policy: RetryPolicy, failure: Failure, tries: number, isRepeatable: boolean) {
  const advice = failure.headers?.get('x-should-retry');
  if (tries > policy.retries || advice === 'false' || (!isRepeatable && mayHaveRun(failure))) return undefined;
  if (failure.status && advice !== 'true' && !policy.statuses.test(String(failure.status))) return undefined;
  const backoff = Math.min(policy.firstPauseMs * 2 ** (tries - 1), policy.longestPauseMs);
  // Sessions that were refused together should not come back together.
  return pauseAskedIn(failure.headers) ?? backoff * (1 - Math.random() / 4);
}

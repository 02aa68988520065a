// The oldest browser of each kind that Reins supports. docs/engines.md gives the same figures.

const OLDEST = { Chromium: '150', Firefox: '153', WebKitGTK: '2.50', Safari: '26' };

export interface BrowserVersion {
  /** Edge and Brave go by their Chromium's number. */
  kind: keyof typeof OLDEST;
  /** Such as `156.0.8078.73`. */
  number: string;
}

/** Undefined for a browser that is recent enough, or that gives no number. */
export function warningOfAge(version: BrowserVersion | undefined): string | undefined {
  const number = version && /^\d+(\.\d+)*/.exec(version.number)?.[0];
  if (!number) return undefined;
  const { kind } = version;
  if (number.localeCompare(OLDEST[kind], 'en', { numeric: true }) >= 0) return undefined;
  return `This browser is ${kind} ${number}, and the oldest that Reins supports is ${OLDEST[kind]}. Some commands may misbehave until it is updated.`;
}

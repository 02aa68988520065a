// Which hosts a session may reach. The patterns are in the form that the setting gives them.
import { ReinsError } from '../base/errors.ts';
import { oneLine, shorten } from '../base/text.ts';

/** `hostname` is as a parsed URL has it. `*.example.com` also stands for example.com itself. */
export function isAllowedHost(patterns: string[], hostname: string): boolean {
  const host = hostname.replace(/\.$/, '');
  return patterns.some((pattern) =>
    pattern.startsWith('*.') ? host === pattern.slice(2) || host.endsWith(pattern.slice(1)) : host === pattern,
  );
}

export function notAllowed(patterns: string[], hostname: string): ReinsError {
  return new ReinsError('denied', `Domain '${oneLine(shorten(hostname, 253))}' is not in the allowed domains.`, {
    hint: `The session may reach: ${patterns.join(', ')}.`,
  });
}

/** Refuses a web address that any of the lists leaves out. */
export function checkHost(allowlists: string[][], url: string): void {
  const { protocol, hostname } = new URL(url);
  const refusing = /^https?:$/.test(protocol) && allowlists.find((patterns) => !isAllowedHost(patterns, hostname));
  if (refusing) throw notAllowed(refusing, hostname);
}

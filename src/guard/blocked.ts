// The hosts that a session's allowlist has turned away, until a reply tells of them.
import { stateOf } from '../base/state.ts';
import { count, oneLine, shorten } from '../base/text.ts';

const MOST_KEPT = 1000;
const MOST_NAMED = 5;

const untoldOf = stateOf((_session: object) => new Set<string>());

export function noteBlocked(session: object, hostname: string): void {
  const untold = untoldOf(session);
  if (untold.size < MOST_KEPT) untold.add(hostname);
}

export function takeBlocked(session: object): string[] {
  const hosts = [...untoldOf(session)];
  untoldOf(session).clear();
  return hosts;
}

export function describeBlocked(hosts: string[]): string {
  const named = hosts.slice(0, MOST_NAMED).map((host) => oneLine(shorten(host, 80)));
  const more = hosts.length > MOST_NAMED ? ` and ${count(hosts.length - MOST_NAMED, 'more host')}` : '';
  return `Blocked by --allowed-domains: ${named.join(', ')}${more}`;
}

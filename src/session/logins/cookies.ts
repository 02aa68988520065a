import type { Operation } from '../../base/operation.ts';
import type { Cookie } from '../../engines/capabilities.ts';
import { need } from '../../engines/capabilities.ts';
import { distinct, hasExpired, identityOf } from '../../store/login-state.ts';
import type { Session } from '../session.ts';
import { siteOf } from './tab-storage.ts';

export async function allCookies(op: Operation, session: Session): Promise<Cookie[]> {
  op.waitingFor = "the browser's cookie store (on macOS, look for a Keychain prompt)";
  const cookies = await op.race(need(session.context, 'cookies').all());
  op.waitingFor = '';
  return cookies;
}

/** The browser shortens a partition to its registrable domain, so only that domain's last labels are compared. */
function fingerprintOf(cookie: Cookie): string {
  const partitionKey = cookie.partitionKey && siteOf(cookie.partitionKey);
  return identityOf({ ...cookie, partitionKey }) + cookie.value;
}

/** Gives the cookies that the browser did not keep. It refuses some without a word, so they are read back. */
export async function setCookies(op: Operation, session: Session, cookies: Cookie[]): Promise<Cookie[]> {
  const wanted = distinct(cookies);
  if (!wanted.length) return [];
  await op.race(need(session.context, 'cookies').set(wanted));
  const kept = new Set((await allCookies(op, session)).map(fingerprintOf));
  return wanted.filter((cookie) => kept.has(fingerprintOf(cookie)) === hasExpired(cookie));
}

/** Gives the cookies that are still there. */
export function removeCookies(op: Operation, session: Session, cookies: Cookie[]): Promise<Cookie[]> {
  return setCookies(
    op,
    session,
    cookies.map((cookie) => ({ ...cookie, expires: 1 })),
  );
}

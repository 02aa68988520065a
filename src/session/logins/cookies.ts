import type { Operation } from '../../base/operation.ts';
import type { Cookie } from '../../engines/capabilities/storage.ts';
import { need } from '../../engines/capabilities.ts';
import { hasExpired, identityOf } from '../../store/login-state.ts';
import type { Session } from '../session.ts';

export async function allCookies(op: Operation, session: Session): Promise<Cookie[]> {
  op.waitingFor = "the browser's cookie store (on macOS, look for a Keychain prompt)";
  const cookies = await op.race(need(session.context, 'cookies').all());
  op.waitingFor = '';
  return cookies;
}

/** Gives the cookies that the browser did not keep. It refuses some without a word, so they are read back. */
export async function setCookies(op: Operation, session: Session, cookies: Cookie[]): Promise<Cookie[]> {
  const wanted = [...new Map(cookies.map((cookie) => [identityOf(cookie), cookie])).values()];
  if (!wanted.length) return [];
  await op.race(need(session.context, 'cookies').set(wanted));
  const kept = new Map((await allCookies(op, session)).map((cookie) => [identityOf(cookie), cookie.value]));
  return wanted.filter((cookie) => kept.get(identityOf(cookie)) !== (hasExpired(cookie) ? undefined : cookie.value));
}

/** Gives the cookies that are still there. */
export function removeCookies(op: Operation, session: Session, cookies: Cookie[]): Promise<Cookie[]> {
  return setCookies(
    op,
    session,
    cookies.map((cookie) => ({ ...cookie, expires: 1 })),
  );
}

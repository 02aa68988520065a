import type { Operation } from '../../base/operation.ts';
import { count, oneLine, quote, shorten } from '../../base/text.ts';
import type { Cookie } from '../../engines/capabilities.ts';
import { hasExpired } from '../../store/login-state.ts';
import type { StateFile } from '../../store/state-file.ts';
import type { Session } from '../session.ts';
import { applyState } from './apply.ts';

export function listSome(names: string[]): string {
  const shown = names.slice(0, 5).map((name) => oneLine(shorten(name, 80)));
  return shown.join(', ') + (names.length > shown.length ? ` and ${names.length - shown.length} more` : '');
}

export const listCookies = (cookies: Cookie[]) => listSome(cookies.map(({ name, domain }) => `${name} of ${domain}`));

/** Puts a file's state into the session, and tells `warn` of each part that did not arrive. */
export async function loadState(
  op: Operation,
  session: Session,
  { path, state, leftOut }: StateFile,
  warn: (text: string) => void,
  overwrites = true,
) {
  const { skippedOrigins, skippedCookies } = await applyState(op, session, state, { overwrites });
  const expired = state.cookies.filter(hasExpired);
  if (skippedCookies.length) warn(`The browser refused these cookies in ${path}: ${listCookies(skippedCookies)}.`);
  if (skippedOrigins.length) warn(`Could not restore the storage of ${listSome(skippedOrigins)} from ${path}.`);
  if (leftOut.length) warn(`${path} also holds ${listSome(leftOut.map(quote))}, which Reins does not load.`);
  if (expired.length && expired.length === state.cookies.length)
    warn(`The ${count(expired.length, 'cookie')} in ${path} had expired.`);
  return {
    cookies: state.cookies.length - expired.length - skippedCookies.length,
    expiredCookies: expired.length,
    origins: state.origins.length - skippedOrigins.length,
    passkeys: state.credentials?.length,
    skippedOrigins,
  };
}

import { ReinsError } from '../../../base/errors.ts';
import { columns, oneLine } from '../../../base/text.ts';
import { completeUrl } from '../../../base/urls.ts';
import type { Cookie } from '../../../engines/capabilities.ts';
import type { SessionContext } from '../../../pipeline/command.ts';
import { allCookies } from '../../../session/logins/cookies.ts';
import { webOriginOf } from '../../../session/logins/tab-storage.ts';

/** The address of the web page that the command's tab shows. */
export function currentUrl({ session, settings }: SessionContext): string | undefined {
  const url = (settings.tab === undefined ? session.active : session.findTab(settings.tab))?.page.url;
  return url && webOriginOf(url) ? url : undefined;
}

function hostOf(site: string, context: SessionContext): string {
  const url = site ? completeUrl(site.replace(/^\*?\./, '')) : currentUrl(context);
  if (url) return new URL(url).hostname;
  throw new ReinsError('usage', 'The tab shows no site.', { hint: 'Name one, as in --site example.com.' });
}

/** Whether the host, or one under it, is sent the cookie. */
function belongsTo(host: string, { domain }: Cookie): boolean {
  return `.${domain}`.endsWith(`.${host}`) || (domain.startsWith('.') && host.endsWith(domain));
}

/** An empty `site` is the tab's own. */
export async function selectCookies(context: SessionContext, { site, name }: { site?: string; name?: string }) {
  const host = site === undefined ? undefined : hostOf(site, context);
  return (await allCookies(context.op, context.session)).filter(
    (cookie) => (host === undefined || belongsTo(host, cookie)) && (name === undefined || cookie.name === name),
  );
}

export function formatCookies(cookies: Cookie[]): string {
  const rows = cookies.map(({ domain, path, expires, httpOnly, secure, sameSite, partitionKey }) => [
    oneLine(domain + path),
    expires < 0 ? 'session' : `until ${new Date(expires * 1000).toISOString().slice(0, 16)}Z`,
    [
      httpOnly && 'HttpOnly',
      secure && 'Secure',
      sameSite && `SameSite=${sameSite}`,
      partitionKey && `Partitioned=${oneLine(partitionKey)}`,
    ]
      .filter(Boolean)
      .join(' '),
  ]);
  const pairs = cookies.map(({ name, value }) => oneLine(`${name}=${value}`));
  // One long value must not push every other row's columns off the screen.
  const width = Math.min(40, Math.max(...pairs.map(({ length }) => length)));
  const attributes = columns(rows).split('\n');
  return pairs.map((pair, index) => `${pair.padEnd(width)}  ${attributes[index]}`).join('\n');
}

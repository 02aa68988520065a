import { join } from 'node:path';
import { arg } from '../../../base/argument.ts';
import { ReinsError } from '../../../base/errors.ts';
import { reinsHome } from '../../../base/home.ts';
import { count, quote } from '../../../base/text.ts';
import type { Cookie } from '../../../engines/capabilities.ts';
import { command, type SessionContext } from '../../../pipeline/command.ts';
import { shaped } from '../../../security/shapes.ts';
import { removeCookies, setCookies } from '../../../session/logins/cookies.ts';
import { listCookies, listSome } from '../../../session/logins/load.ts';
import { type CookieScope, toCookie } from '../../../store/cookie-record.ts';
import { distinct, hasExpired, withDerivedFields } from '../../../store/login-state.ts';
import { parsing, Unreadable } from '../../../store/reading.ts';
import { readLoginFile, writeStateFile } from '../../../store/state-file.ts';
import { currentUrl, formatCookies, selectCookies } from './listing.ts';

const ON_COOKIES = { scope: 'session', reach: 'session', duringDialog: 'run' } as const;
const SITE = arg.text("Only this site's cookies; without a value, the tab's site").optional().bare('').named('HOST');
const NAME = arg.text('Only cookies of this name').optional().named('NAME');
const SCOPE = {
  url: arg.url("The site, in place of the tab's").optional(),
  domain: arg.text('The host; with a leading dot, its subdomains too').optional().named('HOST'),
};
const RULES = [
  'A value has no semicolon or control character, and with its name is at most 4096 bytes.',
  'SameSite=None, partitioned, __Secure- and __Host- cookies must be Secure; __Host- ones need the path / and no leading dot.',
].join('\n');

const cookiesGet = command({
  words: 'cookies get',
  aliases: ['cookies', 'cookies list'],
  summary: "List the session's cookies, with values as shapes",
  details: 'With --json on the command line, values are whole.',
  examples: ['cookies', 'cookies --site', 'cookies --name sid --raw'],
  flags: { site: SITE, name: NAME, raw: arg.flag('Print the values themselves') },
  ...ON_COOKIES,
  effect: 'read',
  policy: ['get', 'state'],
  profiles: ['state'],
  async run({ raw, ...filter }, context) {
    const { caller, settings } = context;
    const cookies = (await selectCookies(context, filter)).map(withDerivedFields);
    const isForScript = caller.way === 'library' || (caller.way === 'cli' && settings.json);
    return raw || isForScript ? { cookies } : { cookies: shaped(cookies), shaped: true };
  },
  render: (data, { raw }) =>
    data.cookies.length ? formatCookies(raw || data.shaped ? data.cookies : shaped(data.cookies)) : '(no cookies)',
});

async function importCookies(context: SessionContext, path: string | undefined, scope: CookieScope) {
  const { op, session, caller, settings, warn } = context;
  const { parseCookies } = await import('../../../store/cookie-text.ts');
  const file = path
    ? await readLoginFile(path, settings.encryptionKey)
    : { path: 'standard input', text: await caller.readStdin() };
  const cookies = parsing(file.path, () => parseCookies(file.text, scope, currentUrl(context)));
  const fresh = cookies.filter((cookie) => !hasExpired(cookie));
  const refused = await setCookies(op, session, fresh);
  const kept = distinct(fresh).filter((cookie) => !refused.includes(cookie));
  const problems = [
    ...(refused.length ? [`The browser refused ${listCookies(refused)}.`] : []),
    ...(fresh.length < cookies.length ? [`Had expired: ${listCookies(cookies.filter(hasExpired))}.`] : []),
  ];
  if (cookies.length && !kept.length)
    throw new ReinsError('failed', `No cookie was set. ${problems.join(' ')}`, {
      hint: refused.length ? RULES : undefined,
    });
  for (const problem of problems) warn(problem);
  return { set: true, count: kept.length, domains: [...new Set(kept.map(({ domain }) => domain))] };
}

const renderSet = (data: { count: number; domains: string[] }) =>
  `✓ Set ${count(data.count, 'cookie')}${data.count ? ` for ${listSome(data.domains)}` : ''}`;

function cookieFrom(record: Record<string, unknown>, context: SessionContext): Cookie {
  try {
    return toCookie(record, 'The cookie', () => ({ url: currentUrl(context) }));
  } catch (error) {
    if (!(error instanceof Unreadable)) throw error;
    throw new ReinsError('usage', `${error.message}.`, { hint: error.hint });
  }
}

const cookiesSet = command({
  words: 'cookies set',
  summary: 'Set a cookie, or import those of a copied request',
  examples: [
    'cookies set theme dark',
    'cookies set sid 7 --url https://example.com --http-only --same-site Lax --expires 2031-03-09',
    'cookies set --curl request.txt',
  ],
  args: { name: arg.text("The cookie's name").optional(), value: arg.secret('Its value').optional() },
  flags: {
    ...SCOPE,
    path: arg.text('The path under which it is sent; / unless given').optional(),
    httpOnly: arg.boolean('Hide it from scripts').optional(),
    secure: arg.boolean('Send it over https only; on for an https site unless given').optional(),
    sameSite: arg.text('Strict, Lax or None').optional().named('MODE'),
    expires: arg.text('Seconds since 1970 or an ISO date; without it, the end of the session').optional().named('TIME'),
    partitionKey: arg.url('Make it a partitioned cookie, kept under this top-level site').optional(),
    curl: arg.path('Import a file, as `cookies load` does').with({ isRead: true }).optional(),
    stdin: arg.flag('Import from standard input'),
  },
  ...ON_COOKIES,
  starts: true,
  effect: 'write',
  policy: ['state'],
  profiles: ['state'],
  async run({ curl, stdin, url, domain, ...record }, context) {
    const hint = 'Give NAME and VALUE, or one of --curl FILE and --stdin.';
    if (curl || stdin) {
      if ((curl && stdin) || Object.values(record).some((value) => value !== undefined))
        throw new ReinsError('usage', 'An import takes only --url and --domain.', { hint });
      return importCookies(context, curl, { url, domain });
    }
    if (record.name === undefined || record.value === undefined)
      throw new ReinsError('missing_arguments', '`cookies set` needs NAME and VALUE.', { hint });
    const cookie = cookieFrom({ ...record, url, domain }, context);
    if (hasExpired(cookie))
      throw new ReinsError('usage', '--expires is in the past. It is a point in time, not a duration.', {
        hint: `To remove the cookie, run \`reins cookies clear --name ${quote(cookie.name)}\`.`,
      });
    if ((await setCookies(context.op, context.session, [cookie])).length)
      throw new ReinsError('failed', `The browser refused the cookie ${listCookies([cookie])}.`, { hint: RULES });
    return { set: true, count: 1, domains: [cookie.domain] };
  },
  render: renderSet,
});

const cookiesLoad = command({
  words: 'cookies load',
  summary: 'Import cookies from JSON, a state file, a cURL command, a Cookie header or a cookies.txt',
  examples: ['cookies load shop.json', 'cookies load header.txt --domain .example.com'],
  args: { path: arg.path('The file').with({ isRead: true }) },
  flags: SCOPE,
  ...ON_COOKIES,
  starts: true,
  effect: 'write',
  policy: ['state'],
  profiles: ['state'],
  run: ({ path, ...scope }, context) => importCookies(context, path, scope),
  render: renderSet,
});

const cookiesSave = command({
  words: 'cookies save',
  summary: 'Write cookies to a file that only you can read',
  examples: ['cookies save shop.json --site example.com'],
  args: { path: arg.path("The file; without one, cookies/SESSION.json in Reins's folder").optional() },
  // Were the value optional here too, it could not be told from the path.
  flags: { site: arg.text("Only this site's cookies").optional().named('HOST') },
  ...ON_COOKIES,
  effect: 'read',
  policy: ['state'],
  profiles: ['state'],
  async run({ path, site }, context) {
    const { caller, session, settings } = context;
    const cookies = await selectCookies(context, { site });
    const wanted = path ?? join(reinsHome(caller.env), 'cookies', `${session.name}.json`);
    const written = await writeStateFile(wanted, { cookies, origins: [] }, settings.encryptionKey);
    return { saved: true, path: written, count: cookies.length };
  },
  render: (data) => `✓ Saved ${count(data.count, 'cookie')} to ${data.path}`,
});

const cookiesClear = command({
  words: 'cookies clear',
  summary: "Remove the session's cookies, or some of them",
  examples: ['cookies clear', 'cookies clear --site example.com', 'cookies clear --name sid'],
  flags: { site: SITE, name: NAME, all: arg.flag("Every site's, even in a browser that Reins did not start") },
  ...ON_COOKIES,
  effect: 'write',
  policy: ['state'],
  profiles: ['state'],
  async run({ all, ...filter }, context) {
    if (context.session.isShared && filter.site === undefined && !all)
      throw new ReinsError('denied', "These are the attached browser's own cookies. Nothing was removed.", {
        hint: 'Name one site with --site, or log the person out of every site with --all.',
      });
    const cookies = await selectCookies(context, filter);
    const left = await removeCookies(context.op, context.session, cookies);
    if (left.length) throw new ReinsError('not_verified', `These cookies are still there: ${listCookies(left)}.`);
    return { cleared: true, count: cookies.length };
  },
  render: (data) => `✓ Removed ${count(data.count, 'cookie')}`,
});

export const cookies = { cookiesGet, cookiesSet, cookiesClear, cookiesSave, cookiesLoad };

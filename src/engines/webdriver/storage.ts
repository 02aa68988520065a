// Cookies and web storage. WebDriver reaches only those of the documents that are open.
import type { ContextCapabilities, Cookie, PageCapabilities } from '../capabilities.ts';
import { scriptedArea } from '../storage-scripts.ts';
import { isKind } from './client.ts';
import type { WebDriverPage } from './page.ts';
import type { WebDriverSession } from './session.ts';

type WireCookie = Omit<Cookie, 'expires'> & { expiry?: number };

export function webStorage(page: WebDriverPage): PageCapabilities['webStorage'] {
  return {
    area: async (frame, name) => scriptedArea(page, frame, name, (body) => page.run(frame, `() => { ${body} }`)),
    // Nothing runs before a document's own scripts. What would need this is refused when the session starts.
    seedSession: () => Promise.reject(new Error('WebDriver cannot fill sessionStorage ahead of a page.')),
  };
}

function appliesTo({ domain }: Cookie, { mainFrame }: WebDriverPage): boolean {
  const host = URL.parse(mainFrame.url)?.hostname ?? '';
  return domain.startsWith('.') ? `.${host}`.endsWith(domain) : host === domain;
}

export function cookies(session: WebDriverSession, openPages: () => WebDriverPage[]): ContextCapabilities['cookies'] {
  const onWeb = () => openPages().filter((page) => /^https?:/.test(page.mainFrame.url) && !page.commands.dialog);
  const write = ({ name, value, domain, path, expires, httpOnly, secure, sameSite }: Cookie) => {
    if (expires >= 0 && expires < Date.now() / 1000)
      return session.send('DELETE', `/cookie/${encodeURIComponent(name)}`);
    const cookie = {
      name,
      value,
      path,
      httpOnly,
      secure,
      sameSite,
      // With any domain at all, WebKit sends the cookie to subdomains too.
      domain: domain.startsWith('.') ? domain : undefined,
      expiry: expires < 0 ? undefined : Math.floor(expires),
    };
    return session.send('POST', '/cookie', { cookie });
  };
  return {
    async all() {
      const found = new Map<string, Cookie>();
      // The window in front comes last, and so stays there.
      for (const page of onWeb().sort((a, b) => Number(a.id === session.window) - Number(b.id === session.window))) {
        for (const { expiry, ...cookie } of await page.commands.atTop(() =>
          session.send<WireCookie[]>('GET', '/cookie'),
        )) {
          // WebKit says None for a cookie that named no rule, and other browsers refuse that without Secure.
          const sameSite = cookie.sameSite === 'None' && !cookie.secure ? undefined : cookie.sameSite;
          found.set(JSON.stringify([cookie.name, cookie.domain, cookie.path]), {
            ...cookie,
            sameSite,
            expires: expiry ?? -1,
          });
        }
      }
      return [...found.values()];
    },
    async set(wanted) {
      for (const cookie of wanted.filter(({ partitionKey }) => !partitionKey)) {
        const pages = onWeb().filter((page) => appliesTo(cookie, page));
        const page = pages.find(({ id }) => id === session.window) ?? pages[0];
        await page?.commands
          .atTop(() => write(cookie))
          .catch((error: unknown) => {
            if (!isKind(error, 'invalid argument', 'invalid cookie domain', 'unable to set cookie')) throw error;
          });
      }
    },
  };
}

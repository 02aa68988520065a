// Every user of a machine can reach a loopback port, so a proxy that lends someone's credentials wants a login of its own.
import type { IncomingMessage } from 'node:http';
import { ignore } from '../../base/errors.ts';
import { logFailure } from '../../base/log.ts';
import { isToken, newToken } from '../../base/tokens.ts';
import type { ProxyLogin, ProxyRoute } from '../../engines/driver.ts';

/** The browser logs in by requesting this host. The proxy answers for it, so it is never looked up. */
const LOGIN_HOST = 'reins-proxy.invalid';
const CHALLENGE = '407 Proxy Authentication Required\r\nProxy-Authenticate: Basic realm="Reins"';
/** A browser may allow itself only 32 connections to a proxy, and logging in needs one. */
const BROWSER_CONNECTIONS = 32;
/** A request that may be using the last connection is held only this long. */
const HOLD_LIMIT_MS = 5000;

type LogIn = (login: ProxyLogin) => Promise<void>;

/**
 * A browser lacks the login at first, and again whenever a site sends Clear-Site-Data. So a request without it is held
 * while the browser is given it, and only then challenged: the browser repeats the request, and no one else can.
 */
export class ProxyAuth {
  readonly #login = { url: `http://${LOGIN_HOST}/`, username: 'reins', password: newToken() };
  readonly #expected = `Basic ${btoa(`${this.#login.username}:${this.#login.password}`)}`;
  #setFirst: (logIn: LogIn) => void = ignore;
  /** An extension may send a request before the session has its context. */
  #logIn = new Promise<LogIn>((resolve) => {
    this.#setFirst = resolve;
  });
  #loggingIn: Promise<void> | undefined;
  #held = 0;

  readonly onLoginNeeded: ProxyRoute['onLoginNeeded'] = (logIn) => {
    this.#setFirst(logIn);
    this.#logIn = Promise.resolve(logIn);
  };

  /** Whether the request may go on. One that may not has been answered here. */
  async admits(incoming: IncomingMessage): Promise<boolean> {
    const isKnown = isToken(incoming.headers['proxy-authorization'] ?? '', this.#expected);
    const isLogin = incoming.url === this.#login.url || incoming.url === `${LOGIN_HOST}:443`;
    if (isKnown && !isLogin) return true;
    if (!isLogin) await this.#holdForLogin(incoming);
    const status = isKnown ? '204 No Content' : CHALLENGE;
    incoming.resume().socket.end(`HTTP/1.1 ${status}\r\nContent-Length: 0\r\nConnection: close\r\n\r\n`);
    return false;
  }

  async #holdForLogin({ socket }: IncomingMessage): Promise<void> {
    const timer = ++this.#held >= BROWSER_CONNECTIONS ? setTimeout(() => socket.destroy(), HOLD_LIMIT_MS) : undefined;
    this.#loggingIn ??= this.#logIn
      .then((logIn) => logIn(this.#login))
      .catch(logFailure("Giving the browser the proxy's login"))
      .finally(() => {
        this.#loggingIn = undefined;
      });
    await this.#loggingIn;
    clearTimeout(timer);
    this.#held--;
  }
}

// Every user of a machine can reach a loopback port, so a proxy that lends someone's credentials wants a login of its own.
import type { IncomingMessage } from 'node:http';
import { ignore } from '../../base/errors.ts';
import { isToken, newToken } from '../../base/tokens.ts';
import type { ProxyLogin, ProxyRoute } from '../../engines/driver.ts';

/** Never looked up: the proxy itself answers for it. */
const LOGIN_HOST = 'reins-proxy.invalid';
const CHALLENGE = '407 Proxy Authentication Required\r\nProxy-Authenticate: Basic realm="Reins"';
/** A browser may allow itself only 32 connections to a proxy, and logging in needs one. Past that, waiting has a limit. */
const CROWD = { size: 32, waitMs: 5000 };

type LogIn = (login: ProxyLogin) => Promise<void>;

/**
 * A browser lacks the login at first, and again whenever a site sends Clear-Site-Data. So a request without it is held
 * while the browser is given it, and only then challenged: the browser repeats the request, and no one else can.
 */
export class ProxyDoor {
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

  /** False if the request has been answered here. */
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
    const timer = ++this.#held >= CROWD.size ? setTimeout(() => socket.destroy(), CROWD.waitMs) : undefined;
    this.#loggingIn ??= this.#logIn
      .then((logIn) => logIn(this.#login))
      .catch(ignore)
      .finally(() => {
        this.#loggingIn = undefined;
      });
    await this.#loggingIn;
    clearTimeout(timer);
    this.#held--;
  }
}

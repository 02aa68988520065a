// Enforces --allowed-domains below the page: the browser's only way out is a proxy of ours that filters by host.
import { once } from 'node:events';
import { connect, isIPv6 } from 'node:net';
import { ignore, messageOf, ReinsError, systemCodeOf } from '../base/errors.ts';
import { oneLine } from '../base/text.ts';
import type { ProxyRoute } from '../engines/driver.ts';
import type { LaunchRequest } from '../hosts/host.ts';
import { wantsToAttach } from '../hosts/host.ts';
import { bareHost, type Connector, Refusal, startForwardProxy } from '../hosts/proxy/forward.ts';
import type { Settings } from '../settings/table.ts';
import { isAllowedHost } from './allowlist.ts';
import { upstreamChooser } from './upstream.ts';

/** By default a browser reaches loopback without its proxy. This bypass list turns that off. */
const NO_BYPASS = '<-loopback>';

const FLAGS = [
  `--proxy-bypass-list=${NO_BYPASS}`,
  // A look-up is itself a message to whoever serves the name, so only the proxy makes any.
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
  // UDP goes past a proxy. Chrome reads the first of these two, and the headless shell the second.
  '--webrtc-ip-handling-policy=disable_non_proxied_udp',
  '--force-webrtc-ip-handling-policy=disable_non_proxied_udp',
  '--disable-quic',
  // An extension in a profile could choose another proxy.
  '--disable-extensions',
];

/** Lets pages see that there is no WebRTC. The flags block it even without this script. */
const WITHOUT_WEBRTC = 'delete globalThis.RTCPeerConnection; delete globalThis.webkitRTCPeerConnection;';

const DEFEATING_ARGUMENT =
  /^-+[\w-]*(proxy|host-resolver|host-rules|webrtc|quic|extension|remote-debugging|direct-sockets|isolated-web-app|policy)|DirectSockets|IsolatedWebApps/i;

function cannotEnforce(reason: string, hint: string): ReinsError {
  return new ReinsError('unsupported', `--allowed-domains cannot be enforced ${reason}. Nothing was started.`, {
    hint,
  });
}

function checkEnforceable(settings: Settings): void {
  const { engine, extensions, args = [] } = settings;
  if (wantsToAttach(settings))
    throw cannotEnforce(
      'in a browser that Reins does not launch',
      'Leave out --cdp, --auto-connect and --provider. --profile, --state and --restore bring logins to a launched browser.',
    );
  if (engine !== 'chrome' && engine !== 'chrome-headless-shell')
    throw cannotEnforce(`with the engine ${engine}`, 'Leave out --engine.');
  if (extensions?.length) throw cannotEnforce('with an extension, which could choose another proxy', 'Leave it out.');
  const defeating = args.find((text) => DEFEATING_ARGUMENT.test(text));
  if (defeating)
    throw cannotEnforce(
      `with the browser argument ${oneLine(defeating.replace(/=.*/s, ''))}`,
      'Leave it out of --args, or of the launch plugin. For a proxy, use --proxy.',
    );
}

async function dial(host: string, port: number) {
  // A browser takes these to be this machine, whatever the system's resolver says.
  const socket = connect({ host: /\.localhost\.?$/.test(host) ? 'localhost' : host, port, noDelay: true });
  await once(socket.on('error', ignore), 'connect');
  return socket;
}

const DIRECT: Connector = {
  tunnel: dial,
  plain: async (url) => ({
    socket: await dial(bareHost(url), Number(url.port || 80)),
    path: url.href.slice(url.origin.length),
    headers: {},
  }),
};

export interface AllowlistProxy extends ProxyRoute, Disposable {
  /** Flags for the browser as a whole, so that what it asks for outside the session's context is filtered too. */
  flags: string[];
  initScript: string;
}

interface ProxyListener {
  onBlocked(hostname: string): void;
  onFailure(text: string): void;
}

export async function startAllowlistProxy(
  patterns: string[],
  request: LaunchRequest,
  listener: ProxyListener,
): Promise<AllowlistProxy> {
  checkEnforceable(request.settings);
  const { upstreamFor, holdsCredentials } = upstreamChooser(request);
  let lastTrouble = '';

  async function forwardIfAllowed<T>(url: URL, send: (connector: Connector) => Promise<T>): Promise<T> {
    if (!isAllowedHost(patterns, url.hostname)) {
      listener.onBlocked(url.hostname);
      throw new Refusal();
    }
    const upstream = upstreamFor(url);
    if (upstream) return send(upstream);
    return send(DIRECT).catch((error: unknown) => {
      // The browser only sees its proxy hang up, so the reason is reported here.
      const text = `Could not reach ${url.host}: ${systemCodeOf(error) ?? (messageOf(error) || 'no address answered')}`;
      if (text !== lastTrouble) listener.onFailure(text);
      lastTrouble = text;
      throw new Refusal();
    });
  }

  const proxy = await startForwardProxy(
    {
      plain: (url) => forwardIfAllowed(url, (connector) => connector.plain(url)),
      tunnel(host, port) {
        // What is dialled is what was checked, however the host was spelt.
        const url = new URL(`https://${isIPv6(host) ? `[${host}]` : host}:${port}`);
        return forwardIfAllowed(url, (connector) => connector.tunnel(bareHost(url), port));
      },
    },
    listener.onFailure,
    { asksForLogin: holdsCredentials },
  );
  return {
    ...proxy,
    bypass: NO_BYPASS,
    flags: [`--proxy-server=${proxy.server}`, ...FLAGS],
    initScript: WITHOUT_WEBRTC,
  };
}

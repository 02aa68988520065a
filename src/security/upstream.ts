// The allowlist's proxy takes the place of the user's own, so it forwards to that one, by the browser's bypass rules.
import { BlockList, isIP } from 'node:net';
import { ReinsError } from '../base/errors.ts';
import { globMatcher } from '../base/glob.ts';
import { isLoopback } from '../base/urls.ts';
import type { LaunchRequest } from '../hosts/host.ts';
import { bareHost, type Connector } from '../hosts/proxy/forward.ts';
import { parseProxy } from '../hosts/proxy/route.ts';
import { throughProxy } from '../hosts/proxy/upstream.ts';

const familyOf = (address: string) => (isIP(address) === 6 ? 'ipv6' : 'ipv4');

/** One entry of a bypass list: a host with stars, a `.suffix`, either with a port, a subnet, or `<local>`. */
export function bypassRule(rule: string, coversSubdomains: boolean): (url: URL) => boolean {
  if (rule === '<local>') return ({ hostname }) => !/[.:]/.test(hostname);
  const [, address = '', bits] = /^\[?(.+?)\]?\/(\d+)$/.exec(rule) ?? [];
  if (isIP(address) && Number(bits) <= (isIP(address) === 6 ? 128 : 32)) {
    const subnet = new BlockList();
    subnet.addSubnet(address, Number(bits), familyOf(address));
    return (url) => subnet.check(bareHost(url), familyOf(bareHost(url)));
  }
  const [, scheme, host = '', port] = /^(?:(\w+:)\/\/)?(.*?)(?::(\d+))?$/.exec(rule) ?? [];
  const glob = host.replace(/^\./, '*.').toLowerCase();
  const matchers = [glob, ...(coversSubdomains ? [`*.${glob}`] : [])].map(globMatcher);
  return (url) =>
    matchers.some((matches) => matches(url.hostname)) &&
    (!scheme || scheme === url.protocol) &&
    (!port || port === (url.port || (url.protocol === 'https:' ? '443' : '80')));
}

function upstreamAt(address: string | undefined): Connector | undefined {
  if (!address) return undefined;
  const proxy = parseProxy(address);
  if (proxy.protocol !== 'socks4:') return throughProxy(proxy);
  throw new ReinsError('unsupported', '--allowed-domains does not work with a SOCKS4 proxy. Nothing was started.', {
    hint: 'Use an http, https or socks5 proxy.',
  });
}

/** `upstreamFor` gives the proxy for a URL, from --proxy or else the usual variables, or undefined to go direct. */
export function upstreamChooser({ settings: { proxy, proxyBypass }, env }: LaunchRequest) {
  const variable = (name: string) => env[name] || env[name.toUpperCase()];
  const addresses = ['http_proxy', 'https_proxy'].map((name) => proxy || variable(name) || variable('all_proxy'));
  const [plain, secure] = addresses.map(upstreamAt);
  const list = proxyBypass ?? (proxy ? undefined : variable('no_proxy'));
  const entries = (list ?? '').split(/[\s,;]+/).filter(Boolean);
  const rules = entries.map((entry) => bypassRule(entry, proxyBypass === undefined));
  const upstreamFor = (url: URL): Connector | undefined => {
    const isLocal = isLoopback(url.hostname) && !entries.includes('<-loopback>');
    if (isLocal || rules.some((rule) => rule(url))) return undefined;
    return url.protocol === 'https:' ? secure : plain;
  };
  return { upstreamFor, holdsCredentials: addresses.some((address) => address && parseProxy(address).username) };
}

// What classic WebDriver and BiDi define alike.
import type { MouseButton, ProxyRoute } from './driver.ts';

export const BUTTONS: Record<MouseButton, number> = { left: 0, middle: 1, right: 2 };

export const SHIFT = '\ue008';

const consecutive = (first: number, codes: string[]) =>
  codes.map((code, index) => [code, String.fromCharCode(first + index)] as const);
const numbered = (prefix: string, from: number, length: number) =>
  Array.from({ length }, (_, index) => `${prefix}${from + index}`);

/** By each key's `code`. The keys that type nothing are named by characters of Unicode's private area. */
export const NAMED_KEYS = new Map([
  ...consecutive(0xe003, [
    'Backspace',
    'Tab',
    'Clear',
    'Enter',
    'NumpadEnter',
    'ShiftLeft',
    'ControlLeft',
    'AltLeft',
    'Pause',
  ]),
  ...consecutive(0xe00c, ['Escape', 'Space', 'PageUp', 'PageDown', 'End', 'Home']),
  ...consecutive(0xe012, ['ArrowLeft', 'ArrowUp', 'ArrowRight', 'ArrowDown', 'Insert', 'Delete']),
  ...consecutive(0xe01a, numbered('Numpad', 0, 10)),
  ...consecutive(0xe024, [
    'NumpadMultiply',
    'NumpadAdd',
    'NumpadComma',
    'NumpadSubtract',
    'NumpadDecimal',
    'NumpadDivide',
  ]),
  ...consecutive(0xe050, ['ShiftRight', 'ControlRight', 'AltRight', 'MetaRight']),
  ...consecutive(0xe031, [...numbered('F', 1, 12), 'MetaLeft']),
]);

/** Firefox knows no subnets in a context's own list, so the usual address is named too. */
const LOOPBACK = ['localhost', '.localhost', '127.0.0.1', '127.0.0.0/8', '[::1]'];
/** This entry of a bypass list sends even loopback addresses through the proxy. */
const PROXY_LOOPBACK = '<-loopback>';

/** Undefined for a proxy that is itself reached over https, which the protocols cannot express. */
export function manualProxy({ server, bypass = '' }: ProxyRoute) {
  const { protocol, hostname, port } = new URL(server);
  if (protocol === 'https:') return undefined;
  const address = `${hostname}:${port || (protocol === 'http:' ? 80 : 1080)}`;
  const route =
    protocol === 'http:'
      ? { httpProxy: address, sslProxy: address }
      : { socksProxy: address, socksVersion: protocol === 'socks4:' ? 4 : 5 };
  const hosts = bypass.split(/[,;\s]+/).filter(Boolean);
  const noProxy = hosts.includes(PROXY_LOOPBACK)
    ? hosts.filter((host) => host !== PROXY_LOOPBACK)
    : [...hosts, ...LOOPBACK];
  return { proxyType: 'manual' as const, ...route, noProxy };
}

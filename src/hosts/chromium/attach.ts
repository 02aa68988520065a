// Joins a browser that is already running. Reins neither starts nor ends it.
import { WebSocket } from 'ws';
import { hasCode, messageOf, ReinsError } from '../../base/errors.ts';
import type { Operation } from '../../base/operation.ts';
import { isLoopback } from '../../base/urls.ts';
import { CdpBrowser } from '../../engines/cdp/browser.ts';
import type { BrowserDriver, ProxyRoute } from '../../engines/driver.ts';
import { asRemoteBrowser } from '../../engines/remote-browser.ts';
import { LARGEST_SOCKET_PAYLOAD, socketTransport } from '../../engines/transport.ts';
import type { Host, LaunchRequest } from '../host.ts';
import { discoverEndpoint, nameOfEndpoint, resolveEndpoint, SETUP_HINT } from './endpoint.ts';

async function connect(op: Operation, endpoint: string, headers: Record<string, string>): Promise<BrowserDriver> {
  const name = nameOfEndpoint(endpoint);
  const socket = new WebSocket(endpoint, { headers, maxPayload: LARGEST_SOCKET_PAYLOAD, perMessageDeflate: false });
  try {
    op.waitingFor = `the browser at ${name} to accept the connection`;
    await op.race(new Promise((resolve, reject) => socket.on('open', resolve).on('error', reject)));
    const browser = new CdpBrowser(socketTransport(socket), { isAttached: true, release: async () => {} });
    await op.race(browser.start());
    op.waitingFor = '';
    return isLoopback(new URL(endpoint).hostname) ? browser : asRemoteBrowser(browser);
  } catch (error) {
    socket.terminate();
    if (hasCode(error, 'cancelled')) throw error;
    const reason = messageOf(error);
    const hint = hasCode(error, 'timeout')
      ? 'If the browser asks whether to allow remote debugging, allow it. --timeout gives you longer.'
      : /\b40[13]\b/.test(reason)
        ? 'Allow the connection in the browser, or check the token and --cdp-headers.'
        : SETUP_HINT;
    throw new ReinsError('no_browser', `Could not attach to ${name}: ${reason}`, { hint });
  }
}

export async function attachHost(op: Operation, request: LaunchRequest, proxy: ProxyRoute | undefined): Promise<Host> {
  const { cdp, cdpHeaders = {}, autoConnectPorts, isolated, userAgent, ignoreHttpsErrors } = request.settings;
  if (proxy && !isolated) {
    throw new ReinsError('usage', "A proxy cannot be set for the person's own tabs of an attached browser.", {
      hint: 'Add --isolated, or leave out --proxy.',
    });
  }
  const endpoint = cdp
    ? await resolveEndpoint(op, cdp, cdpHeaders)
    : await discoverEndpoint(op, request.env, autoConnectPorts);
  return {
    kind: 'attached',
    // One connection serves every session, since a browser may ask its owner about each.
    key: JSON.stringify([endpoint, cdpHeaders]),
    name: nameOfEndpoint(endpoint),
    exclusive: endpoint.includes('/devtools/page/') ? 'That page is in use by another session.' : undefined,
    endpoint,
    isAttended: true,
    context: { usesProfile: !isolated, proxy, userAgent, ignoreHttpsErrors },
    open: (opening) => connect(opening, endpoint, cdpHeaders),
  };
}

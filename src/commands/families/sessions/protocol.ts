import * as z from 'zod';
import { arg } from '../../../base/argument.ts';
import { ReinsError } from '../../../base/errors.ts';
import { completeUrl } from '../../../base/urls.ts';
import { need } from '../../../engines/capabilities.ts';
import { checkScheme } from '../../../pipeline/checks/index.ts';
import { command } from '../../../pipeline/command.ts';
import { POLICY_CATEGORIES } from '../../../security/categories.ts';
import type { Session } from '../../../session/session.ts';

/** Whoever speaks the protocol can do all that any command can. */
const EVERY_POWER = [...POLICY_CATEGORIES];

const relayOf = async (session: Session) => (await import('./cdp-relay.ts')).relayOf(session);

const getCdpUrl = command({
  words: 'get cdp-url',
  summary: 'Print an address at which another program can drive this session',
  details: 'For a launched browser it holds a token, and reaches only this session. Treat it as a password.',
  examples: ['get cdp-url'],
  scope: 'session',
  reach: 'machine',
  output: 'own',
  effect: 'read',
  duringDialog: 'run',
  policy: EVERY_POWER,
  profiles: [],
  policyNames: ['cdp_url'],
  needs: ['otherClients'],
  run: async (_, { session }) => ({
    cdpUrl: (session.isShared && session.host.endpoint) || `ws://${await relayOf(session)}`,
  }),
  render: ({ cdpUrl }) => cdpUrl,
});

const inspect = command({
  words: 'inspect',
  summary: 'Open DevTools for the tab, or print an address that opens it in your own Chrome',
  examples: ['inspect'],
  scope: 'tab',
  reach: 'machine',
  output: 'own',
  effect: 'read',
  duringDialog: 'run',
  exemptFrom: ['queue', 'capacity'] as const,
  policy: EVERY_POWER,
  profiles: ['debug'],
  needs: ['rawProtocol', 'rendering', 'otherClients'],
  async run(_, { op, session, page }) {
    const { host, context } = session;
    const isSolePage = context.capabilities.openPages?.solePageId;
    const socket = isSolePage ? host.endpoint?.replace('://', '=') : `ws=${await relayOf(session)}/${page.driver.id}`;
    const opening = host.isAttended && need(context, 'rawProtocol').openDevTools(page.driver);
    const opened =
      opening &&
      (await op.race(
        opening.then(
          () => true,
          () => false,
        ),
      ));
    return { opened, url: `devtools://devtools/bundled/inspector.html?${socket}` };
  },
  render: ({ opened, url }) =>
    `${opened ? '✓ Opened DevTools. For another browser' : 'To open DevTools'}, paste this into Chrome's address bar:\n${url}`,
});

const cdp = command({
  words: 'cdp',
  summary: 'Send a raw command of the Chrome DevTools Protocol to the tab, and print its result',
  details: 'It cannot reach another session. The result is printed as it is, secrets included.',
  examples: ['cdp Browser.getVersion', `cdp Emulation.setCPUThrottlingRate '{"rate":4}'`],
  args: {
    method: arg.text('Such as Page.getLayoutMetrics'),
    params: arg.json(z.record(z.string(), z.unknown()), 'Its parameters').optional(),
  },
  scope: 'tab',
  reach: 'machine',
  output: 'unmasked',
  effect: 'write',
  duringDialog: 'run',
  needs: ['rawProtocol'],
  policy: EVERY_POWER,
  profiles: [],
  async run({ method, params = {} }, context) {
    const { op, session, page } = context;
    if (!/^\w+\.\w+$/.test(method))
      throw new ReinsError('usage', 'A method is written as Domain.name, such as Page.reload.');
    if (/^(Page\.navigate|Target\.createTarget)$/.test(method) && params.url)
      checkScheme(completeUrl(String(params.url)), context);
    op.waitingFor = `the browser to answer ${method}`;
    return {
      result: await page.mutate(op, () => need(session.context, 'rawProtocol').send(page.driver, method, params)),
    };
  },
  render: ({ result }) => JSON.stringify(result, null, 2),
});

export const protocol = { getCdpUrl, inspect, cdp };

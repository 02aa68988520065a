import * as z from 'zod';
import { GONE, VendorApi } from './api.ts';
import type { ProviderFactory } from './provider.ts';
import { variablesIn } from './variables.ts';

const CREATED = z.object({ id: z.string(), stop: z.url() });
const ADDRESSES = z.object({ connect: z.string().optional(), browserWSEndpoint: z.string().optional() });

export const browserless: ProviderFactory = ({ env }) => {
  const variables = variablesIn(env);
  const base = variables.address(['BROWSERLESS_API_URL'], 'https://production-sfo.browserless.io');
  const isCloud = base.hostname.endsWith('.browserless.io');
  // A server of one's own may have no token.
  const needsKey = isCloud || variables.text('BROWSERLESS_API_KEY');
  const token = needsKey ? variables.key('BROWSERLESS_API_KEY', 'Browserless') : undefined;
  const api = new VendorApi({
    title: 'Browserless',
    base,
    credentials: 'BROWSERLESS_API_KEY',
    secrets: [token],
    headers: () => ({}),
  });
  const body = {
    ttl: variables.integer('BROWSERLESS_TTL', 1) ?? 300_000,
    stealth: variables.boolean('BROWSERLESS_STEALTH') ?? true,
    browser: variables.choice('BROWSERLESS_BROWSER_TYPE', ['chromium', 'chrome']) ?? 'chromium',
  };

  function withQuery(url: URL, query: Record<string, string> = {}): URL {
    for (const [name, value] of Object.entries({ ...(token && { token }), ...query }))
      url.searchParams.set(name, value);
    return url;
  }

  return {
    api,
    account: token ?? '',
    async create(op) {
      const call = { body, creates: 'once', tolerates: isCloud ? [] : [404] } as const;
      const reply = await api.send(op, 'POST', withQuery(api.url('/session')), call);
      if (reply === undefined) {
        // The self-hosted server has no sessions: connecting starts a browser, and leaving ends it.
        const query = { timeout: String(body.ttl), launch: JSON.stringify({ stealth: body.stealth }) };
        return { socket: async () => ({ url: withQuery(api.url(`/${body.browser}`), query).href }) };
      }
      const { id, stop } = api.read(CREATED, reply);
      const place = new URL(stop);
      place.searchParams.delete('token');
      return {
        handle: { id, place: place.href },
        async socket() {
          const { connect, browserWSEndpoint } = api.read(ADDRESSES, reply);
          return { url: connect ?? browserWSEndpoint ?? '' };
        },
      };
    },
    stop: (op, { place = '' }) =>
      api.send(op, 'DELETE', withQuery(new URL(place), { force: 'true' }), { tolerates: GONE }),
  };
};

import * as z from 'zod';
import { resolveEndpoint } from '../chromium/endpoint.ts';
import { GONE, VendorApi } from './api.ts';
import type { ProviderFactory } from './provider.ts';
import { variablesIn } from './variables.ts';

export const browserUse: ProviderFactory = ({ env }) => {
  const variables = variablesIn(env);
  const key = variables.key('BROWSER_USE_API_KEY', 'Browser Use');
  const api = new VendorApi({
    title: 'Browser Use',
    base: variables.address(['BROWSER_USE_BASE_URL'], 'https://api.browser-use.com/api/v4'),
    credentials: 'BROWSER_USE_API_KEY',
    secrets: [key],
    headers: () => ({ 'x-browser-use-api-key': key }),
    retry: { retries: 3, statuses: /^429$/, firstPauseMs: 1000, longestPauseMs: 10_000 },
  });
  const country = variables.text('BROWSER_USE_PROXY_COUNTRY')?.toLowerCase();
  const body = {
    profileId: variables.text('BROWSER_USE_PROFILE_ID'),
    proxyCountryCode: country === 'none' || country === 'direct' ? null : country,
    enableRecording: variables.boolean('BROWSER_USE_ENABLE_RECORDING'),
    timeout: variables.integer('BROWSER_USE_TIMEOUT_MINUTES', 1, 240),
  };
  return {
    api,
    account: key,
    async create(op) {
      const reply = await api.send(op, 'POST', '/browsers', { body, creates: 'once' });
      return {
        handle: api.read(z.object({ id: z.string() }), reply),
        async socket() {
          // `cdpUrl` may be an https address, which has to be asked for the WebSocket's.
          const { cdpUrl } = api.read(z.object({ cdpUrl: z.string() }), reply);
          return { url: await resolveEndpoint(op, cdpUrl, {}) };
        },
      };
    },
    stop: (op, { id }) =>
      api.send(op, 'PATCH', `/browsers/${encodeURIComponent(id)}`, { body: { action: 'stop' }, tolerates: GONE }),
  };
};

import * as z from 'zod';
import { ignore } from '../../base/errors.ts';
import { GONE, VendorApi } from './api.ts';
import type { ProviderFactory } from './provider.ts';
import { variablesIn } from './variables.ts';

const ENDED = z.object({ status: z.enum(['COMPLETED', 'TIMED_OUT', 'ERROR']) });

export const browserbase: ProviderFactory = ({ env }) => {
  const variables = variablesIn(env);
  const key = variables.key('BROWSERBASE_API_KEY', 'Browserbase');
  const api = new VendorApi({
    title: 'Browserbase',
    base: variables.address(['BROWSERBASE_BASE_URL'], 'https://api.browserbase.com'),
    credentials: 'BROWSERBASE_API_KEY',
    secrets: [key],
    headers: () => ({ 'x-bb-api-key': key }),
  });
  const contextId = variables.text('BROWSERBASE_CONTEXT_ID');
  const body = {
    projectId: variables.text('BROWSERBASE_PROJECT_ID'),
    region: variables.text('BROWSERBASE_REGION'),
    timeout: variables.integer('BROWSERBASE_TIMEOUT_SECONDS', 60, 21_600),
    browserSettings: contextId && { context: { id: contextId, persist: true } },
  };
  return {
    api,
    account: key,
    async create(op) {
      const reply = await api.send(op, 'POST', '/v1/sessions', { body, creates: 'once' });
      return {
        handle: api.read(z.object({ id: z.string() }), reply),
        socket: async () => ({ url: api.read(z.object({ connectUrl: z.string() }), reply).connectUrl }),
      };
    },
    async stop(op, { id }) {
      const path = `/v1/sessions/${encodeURIComponent(id)}`;
      try {
        await api.send(op, 'POST', path, { body: { status: 'REQUEST_RELEASE' }, tolerates: GONE });
      } catch (error) {
        // A session ends by itself when its socket closes or its time is up.
        if (!ENDED.safeParse(await api.send(op, 'GET', path).catch(ignore)).success) throw error;
      }
    },
  };
};

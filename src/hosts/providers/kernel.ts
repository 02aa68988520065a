import * as z from 'zod';
import { GONE, VendorApi } from './api.ts';
import type { ProviderFactory } from './provider.ts';
import { variablesIn } from './variables.ts';

const ALREADY_EXISTS = 409;

export const kernel: ProviderFactory = ({ env, settings }) => {
  const variables = variablesIn(env);
  const key = variables.key('KERNEL_API_KEY', 'Kernel');
  const api = new VendorApi({
    title: 'Kernel',
    base: variables.address(['KERNEL_BASE_URL', 'KERNEL_ENDPOINT'], 'https://api.onkernel.com'),
    credentials: 'KERNEL_API_KEY',
    secrets: [key],
    headers: () => ({ authorization: `Bearer ${key}` }),
  });
  const name = variables.text('KERNEL_PROFILE_NAME');
  const body = {
    headless: variables.boolean('KERNEL_HEADLESS') ?? !settings.headed,
    stealth: variables.boolean('KERNEL_STEALTH') ?? false,
    timeout_seconds: variables.integer('KERNEL_TIMEOUT_SECONDS', 10, 259_200) ?? 300,
    profile: name && { name, save_changes: variables.boolean('KERNEL_PROFILE_SAVE_CHANGES') ?? true },
  };
  return {
    api,
    account: key,
    async create(op) {
      if (name) await api.send(op, 'POST', '/profiles', { body: { name }, tolerates: [ALREADY_EXISTS] });
      const reply = await api.send(op, 'POST', '/browsers', { body, creates: 'once' });
      return {
        handle: { id: api.read(z.object({ session_id: z.string() }), reply).session_id },
        socket: async () => ({ url: api.read(z.object({ cdp_ws_url: z.string() }), reply).cdp_ws_url }),
      };
    },
    stop: (op, { id }) => api.send(op, 'DELETE', `/browsers/${encodeURIComponent(id)}`, { tolerates: GONE }),
  };
};

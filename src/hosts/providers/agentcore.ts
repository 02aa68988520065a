import { randomUUID } from 'node:crypto';
import { AwsV4Signer } from 'aws4fetch';
import * as z from 'zod';
import { ReinsError } from '../../base/errors.ts';
import { GONE, VendorApi } from './api.ts';
import { awsCredentials } from './aws-credentials.ts';
import type { ProviderFactory } from './provider.ts';
import { USUAL_RETRIES } from './retry.ts';
import { variablesIn } from './variables.ts';

const SERVICE = 'bedrock-agentcore';
const part = encodeURIComponent;

export const agentCore: ProviderFactory = ({ env }) => {
  const variables = variablesIn(env);
  const regionFrom = ['AGENTCORE_REGION', 'AWS_REGION', 'AWS_DEFAULT_REGION'].find(variables.text) ?? '';
  const region = variables.text(regionFrom) ?? 'us-east-1';
  // The region becomes part of a host name, so it is checked.
  if (!/^[a-z\d-]+$/.test(region)) throw new ReinsError('usage', `${regionFrom} must be a region, such as us-east-1.`);
  const browser = variables.text('AGENTCORE_BROWSER_ID') ?? 'aws.browser.v1';
  const profile = variables.text('AGENTCORE_PROFILE_ID');
  const sessionTimeoutSeconds = variables.integer('AGENTCORE_SESSION_TIMEOUT', 1, 28_800) ?? 3600;
  const credentials = awsCredentials(env);

  async function sign({ method, url, body }: { method: string; url: URL; body?: string }) {
    const found = await credentials();
    api.keepSecret(found.accessKeyId, found.secretAccessKey, found.sessionToken);
    const { headers } = await new AwsV4Signer({
      ...found,
      method,
      url: url.href,
      body,
      region,
      service: SERVICE,
    }).sign();
    return Object.fromEntries(headers);
  }

  const api: VendorApi = new VendorApi({
    title: 'AgentCore',
    base: variables.address(
      ['AWS_ENDPOINT_URL_BEDROCK_AGENTCORE', 'AWS_ENDPOINT_URL'],
      `https://${SERVICE}.${region}.amazonaws.com`,
    ),
    credentials: `the AWS credentials, and that they may use ${SERVICE} in ${region}`,
    secrets: [],
    headers: sign,
    retry: { ...USUAL_RETRIES, statuses: /^(429|50[0234])$/ },
  });

  return {
    api,
    account: variables.text('AWS_ACCESS_KEY_ID') ?? variables.text('AWS_PROFILE') ?? '',
    async create(op) {
      const clientToken = randomUUID();
      const profileConfiguration = profile && { profileIdentifier: profile };
      const reply = await api.send(op, 'PUT', `/browsers/${part(browser)}/sessions/start`, {
        body: { name: `reins-${clientToken.slice(0, 8)}`, sessionTimeoutSeconds, profileConfiguration, clientToken },
        creates: 'idempotently',
      });
      const { sessionId } = api.read(z.object({ sessionId: z.string() }), reply);
      const url = api.url(`/browser-streams/${part(browser)}/sessions/${part(sessionId)}/automation`);
      const saving = { body: { browserIdentifier: browser, sessionId } };
      return {
        handle: { id: sessionId, place: browser },
        socket: async () => ({ url: url.href, headers: await sign({ method: 'GET', url }) }),
        saveProfile: profile
          ? (last) => api.send(last, 'PUT', `/browser-profiles/${part(profile)}/save`, saving)
          : undefined,
      };
    },
    stop: (op, { id, place = browser }) =>
      api.send(op, 'PUT', `/browsers/${part(place)}/sessions/stop?sessionId=${part(id)}`, {
        body: { clientToken: randomUUID() },
        tolerates: GONE,
      }),
  };
};

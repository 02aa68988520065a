// Carries the chat panel's request to the chat, and its answer back as it is written.
import type { ServerResponse } from 'node:http';
import { pipeline } from 'node:stream/promises';
import type { Runtime } from '../pipeline/runtime.ts';
import type { Owner } from './access.ts';
import { SECURITY_HEADERS } from './assets.ts';

export async function relayChat(
  runtime: Runtime,
  owner: Owner,
  query: URLSearchParams,
  body: string,
  response: ServerResponse,
): Promise<void> {
  const { respondToChat } = await import('../chat/ui-stream.ts');
  const disconnected = new AbortController();
  const { signal } = disconnected;
  response.on('close', () => disconnected.abort());
  const session = query.get('session');
  const headers = { 'content-type': 'application/json' };
  const answer = await respondToChat(
    new Request('http://localhost/api/chat', { method: 'POST', headers, body, signal }),
    {
      runtime,
      caller: { ...owner.caller, signal },
      options: { ...owner.options, ...(session && { session }) },
    },
  );
  response.writeHead(answer.status, { ...Object.fromEntries(answer.headers), ...SECURITY_HEADERS });
  await pipeline(answer.body ?? [], response);
}

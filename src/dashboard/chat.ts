// Carries the chat panel's request to the chat, and its answer back as it is written.
import type { ServerResponse } from 'node:http';
import { pipeline } from 'node:stream/promises';
import { ReinsError } from '../base/errors.ts';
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
  const [session, tab] = [query.get('session'), query.get('tab')];
  // The model's `open` would start another of that name, without this one's limits.
  if (session && !runtime.sessions.peek(session)) throw new ReinsError('no_browser', 'The session has been closed.');
  const headers = { 'content-type': 'application/json' };
  const answer = await respondToChat(
    new Request('http://localhost/api/chat', { method: 'POST', headers, body, signal }),
    {
      runtime,
      caller: { ...owner.caller, via: 'chat', signal },
      options: { ...owner.options, ...(session && { session }), ...(tab && { tab }) },
    },
  );
  response.writeHead(answer.status, { ...Object.fromEntries(answer.headers), ...SECURITY_HEADERS });
  await pipeline(answer.body ?? [], response);
}

import { once } from 'node:events';
import { readFile, rm } from 'node:fs/promises';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { type AddressInfo, isIPv6 } from 'node:net';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { messageOf, ReinsError, toReinsError } from '../base/errors.ts';
import { reinsHome } from '../base/home.ts';
import { isToken } from '../base/tokens.ts';
import { isLoopback } from '../base/urls.ts';
import { DaemonClient } from '../client/daemon-client.ts';
import { checkCall } from '../client/remote/offer.ts';
import { CALL, MOST_MESSAGE_BYTES, type RemoteAnswer, type RemoteCall, ROUTE } from '../client/remote/protocol.ts';
import { COMMAND } from '../commands/registry.ts';
import type { ServeOptions } from '../commands/ways-in.ts';
import { type BaseContext, commandNamed } from '../pipeline/command.ts';
import type { Call } from '../pipeline/execute.ts';
import { answerOf, failure } from '../pipeline/reply.ts';
import { bearerOf, SHORTEST_TOKEN } from '../security/bearer.ts';
import { SETTINGS } from '../settings/table.ts';
import { makeTemporaryFolder } from '../store/files.ts';
import { Workspace } from './workspace.ts';

/** Runs remote calls in the server's own daemon, with the server's settings, in sessions of their own. */
class Service {
  readonly #started: BaseContext;
  readonly #folder: string;
  readonly #daemon = new DaemonClient();
  readonly #workspaces = new Map<string, Workspace>();

  constructor(started: BaseContext, folder: string) {
    this.#started = started;
    this.#folder = folder;
  }

  #send(call: Call, session: string, workspace: Workspace, stdin = '', signal?: AbortSignal) {
    const options = { ...this.#started.options, ...call.options, session, downloadPath: workspace.downloads };
    // As a tool call, it is held to the rules for callers that are not trusted with this machine.
    const caller = {
      way: 'mcp',
      cwd: this.#started.caller.cwd,
      env: this.#started.caller.env,
      signal,
      readStdin: async () => stdin,
    } as const;
    return this.#daemon.send({ ...call, options }, caller);
  }

  async answer(
    { command: words, input, options, stdin, slots }: RemoteCall,
    signal: AbortSignal,
  ): Promise<RemoteAnswer> {
    const call = { command: commandNamed(this.#started.runtime, words), input, options };
    checkCall(call, this.#started);
    const session = `remote.${SETTINGS.session.value.check(options.session, '--session')}`;
    const workspace = this.#workspaces.get(session) ?? new Workspace(join(this.#folder, session));
    this.#workspaces.set(session, workspace);
    const since = Date.now();
    const staged = await workspace.stage(call, slots);
    const answer = await this.#send(staged.call, session, workspace, stdin, signal);
    const files = await workspace.collect(answer, staged.outputs, reinsHome(this.#started.caller.env), since);
    if (call.command === COMMAND.close) await workspace.remove();
    return { ...answer, files };
  }

  async stop(): Promise<void> {
    const close = { command: COMMAND.close, input: {}, options: {} };
    await Promise.all([...this.#workspaces].map(([session, workspace]) => this.#send(close, session, workspace)));
    await rm(this.#folder, { recursive: true, force: true });
  }
}

async function readCall(request: IncomingMessage, token: string): Promise<RemoteCall> {
  const { origin, 'content-length': length } = request.headers;
  if (origin !== undefined) throw new ReinsError('denied', 'Web pages cannot call this server.');
  if (!isToken(bearerOf(request), token)) {
    throw new ReinsError('no_credentials', 'The server refused the token.', {
      hint: "Set REINS_REMOTE_TOKEN to the server's.",
    });
  }
  if (request.method !== 'POST' || request.url !== ROUTE)
    throw new ReinsError('usage', `This server takes only POST ${ROUTE}.`);
  if (!(Number(length) <= MOST_MESSAGE_BYTES))
    throw new ReinsError('limit_reached', `A call must state its length, of at most ${MOST_MESSAGE_BYTES} bytes.`);
  const call = CALL.safeParse(await json(request).catch(() => undefined)).data;
  if (!call) throw new ReinsError('usage', 'The server did not understand the call.');
  return call;
}

/** Resolves once a signal has stopped it. */
export async function serve({ host, port, tlsCert, tlsKey }: ServeOptions, started: BaseContext): Promise<void> {
  const { remote, remoteToken: token = '' } = started.settings;
  if (remote) throw new ReinsError('usage', '`serve` drives this machine, so it cannot run with --remote.');
  if (token.length < SHORTEST_TOKEN)
    throw new ReinsError('no_credentials', '`serve` needs a token.', {
      hint: `Set REINS_REMOTE_TOKEN to at least ${SHORTEST_TOKEN} random characters.`,
    });
  if (!tlsCert !== !tlsKey) throw new ReinsError('usage', '--tls-cert and --tls-key go together.');
  const tls = tlsCert && tlsKey ? { cert: await readFile(tlsCert), key: await readFile(tlsKey) } : undefined;
  const service = new Service(started, await makeTemporaryFolder('serve'));

  async function handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const gone = new AbortController();
    response.on('close', () => gone.abort());
    const refuse = (status: number) => (error: unknown) => {
      response.statusCode = status;
      return { ...answerOf(failure(toReinsError(error), false)), files: [] };
    };
    const answer = await readCall(request, token).then(
      (call) => service.answer(call, gone.signal).catch(refuse(200)),
      refuse(403),
    );
    response.setHeader('content-type', 'application/json').end(JSON.stringify(answer));
  }

  try {
    const server = tls ? createTlsServer(tls, handle) : createServer(handle);
    await once(server.listen(port, host), 'listening');
    const signalled = Promise.race(['SIGINT', 'SIGTERM', 'SIGHUP'].map((signal) => once(process, signal)));
    const { progress } = started.caller;
    if (!tls && !isLoopback(host)) progress?.('⚠ Without --tls-cert, the token and every page travel in the clear.');
    progress?.(
      `Serving on http${tls ? 's' : ''}://${isIPv6(host) ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`,
    );
    await signalled;
    server.close().closeAllConnections();
  } catch (error) {
    throw new ReinsError('failed', `Cannot serve on ${host}, port ${port}: ${messageOf(error)}`);
  } finally {
    await service.stop();
  }
}

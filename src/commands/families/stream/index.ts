import { arg } from '../../../base/argument.ts';
import { ignore, messageOf, ReinsError } from '../../../base/errors.ts';
import { stateOf } from '../../../base/state.ts';
import { count } from '../../../base/text.ts';
import { command, type SessionContext } from '../../../pipeline/command.ts';
import type { Runtime } from '../../../pipeline/runtime.ts';
import type { Session } from '../../../session/session.ts';
import type { Settings } from '../../../settings/table.ts';
import type { Stream } from './server.ts';

interface State {
  stream?: Promise<Stream>;
  /** After `stream disable`, asking for the status does not open it again. */
  isDisabled?: boolean;
}

const streamOf = stateOf((_: Session): State => ({}));

async function close(session: Session): Promise<void> {
  const state = streamOf(session);
  const { stream } = state;
  state.stream = undefined;
  (await stream?.catch(ignore))?.close();
}

function open(runtime: Runtime, session: Session, port: number, settings: Settings): Promise<Stream> {
  const state = streamOf(session);
  state.isDisabled = false;
  if (state.stream) return state.stream;
  session.onClose(() => close(session));
  state.stream = import('./server.ts').then(({ openStream }) => openStream(runtime, session, port, settings));
  state.stream.catch(() => Object.assign(state, { stream: undefined }));
  return state.stream;
}

/** Opens the stream of each session that starts with the port setting. */
export function streamOnFixedPorts(runtime: Runtime): void {
  runtime.sessions.events.on('started', (session) => {
    const { settings } = session;
    if (settings.streamPort === undefined) return;
    const opened = open(runtime, session, settings.streamPort, settings).then(ignore, (error: unknown) =>
      session.notify({ type: 'streamFailed', reason: messageOf(error) }),
    );
    session.beforeReply.add(() => opened);
  });
}

function enable({ runtime, session, settings }: SessionContext, port?: number): Promise<Stream> {
  const streamPort = settings.streamPort ?? session.settings.streamPort;
  const streamAllowedOrigins = settings.streamAllowedOrigins ?? session.settings.streamAllowedOrigins;
  return open(runtime, session, port ?? streamPort ?? 0, { ...settings, streamPort, streamAllowedOrigins });
}

function statusOf(session: Session, stream: Stream | undefined) {
  const viewers = [...(stream?.viewers ?? [])];
  return {
    enabled: stream !== undefined,
    port: stream?.port ?? null,
    url: stream?.url ?? null,
    connected: session.browser.connected,
    screencasting: viewers.some(({ isCapturing }) => isCapturing),
    clients: viewers.length,
  };
}

const render = ({ url, clients }: ReturnType<typeof statusOf>) =>
  url
    ? `Streaming on ${url}\n${count(clients, 'client')} connected`
    : 'Streaming is off. Start it with `reins stream enable`.';

const OF_SESSION = { scope: 'session', reach: 'machine', output: 'own', duringDialog: 'run', effect: 'write' } as const;

/** Whoever has the address sees the page, and has its mouse and keyboard. */
const GIVES_ADDRESS = {
  ...OF_SESSION,
  policy: ['snapshot' as const, 'interact' as const, 'click' as const, 'fill' as const, 'scroll' as const],
  profiles: ['debug' as const],
  render,
};

const streamEnable = command({
  words: 'stream enable',
  summary: "Stream the session's active tab over a WebSocket, and take input from it",
  examples: ['stream enable'],
  flags: { port: arg.integer('The port; without one, a free one is taken', { min: 0, max: 65_535 }).optional() },
  ...GIVES_ADDRESS,
  starts: true,
  async run({ port }, context) {
    const stream = await enable(context, port);
    if (port && port !== stream.port)
      throw new ReinsError('failed', `The session is already streaming on port ${stream.port}.`, {
        hint: 'Run `reins stream disable` first.',
      });
    return statusOf(context.session, stream);
  },
});

const streamStatus = command({
  words: 'stream status',
  aliases: ['stream'],
  summary: "Print the stream's address, starting the stream unless it was disabled",
  examples: ['stream status'],
  ...GIVES_ADDRESS,
  run: async (_, context) =>
    statusOf(context.session, streamOf(context.session).isDisabled ? undefined : await enable(context)),
});

const streamDisable = command({
  words: 'stream disable',
  summary: 'Stop the stream, and disconnect its clients',
  examples: ['stream disable'],
  ...OF_SESSION,
  policy: [],
  profiles: ['debug'],
  async run(_, { session }) {
    streamOf(session).isDisabled = true;
    await close(session);
    return { disabled: true };
  },
  render: () => '✓ Streaming is off',
});

export const stream = { streamEnable, streamStatus, streamDisable };

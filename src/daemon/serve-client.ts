import type { Socket } from 'node:net';
import * as z from 'zod';
import { ignore, ReinsError, toReinsError } from '../base/errors.ts';
import type { Environment } from '../base/home.ts';
import { quote } from '../base/text.ts';
import {
  type DaemonMessage,
  HEARTBEAT_MS,
  PROTOCOL,
  type Request,
  readLines,
  STDIN_LIMIT_MB,
} from '../client/protocol.ts';
import { stdinTooLarge } from '../client/stdin.ts';
import type { Caller } from '../pipeline/command.ts';
import { isExempt } from '../pipeline/command.ts';
import { parseOrFail, wantsJson } from '../pipeline/command-line/run.ts';
import { type Call, execute, settingsOf } from '../pipeline/execute.ts';
import { answerOf, failure, type Printed, print, type Reply } from '../pipeline/reply.ts';
import type { Runtime } from '../pipeline/runtime.ts';
import { checkHandover, handOver, isHandingOver, servesVersion } from './upgrade.ts';

/** JSON spells a byte of standard input with at most six characters. */
const LONGEST_MESSAGE = (6 * STDIN_LIMIT_MB + 1) * 2 ** 20;
const FIRST_MESSAGE_LIMIT_MS = 10_000;

/** On Windows `reins_session` is `REINS_SESSION`. */
function asSystemReadsThem(env: Environment): Environment {
  if (process.platform !== 'win32') return env;
  return Object.fromEntries(Object.entries(env).map(([name, value]) => [name.toUpperCase(), value]));
}

const GREETING = z.object({
  protocol: z.literal(PROTOCOL),
  version: z.string().default(REINS_VERSION),
  cwd: z.string(),
  env: z.record(z.string(), z.string().optional()).default({}).transform(asSystemReadsThem),
  token: z.string().optional(),
});
const STDIN = z.union([z.object({ stdin: z.string() }), z.object({ stdinTooLarge: z.literal(true) })]);
const VALUES = z.record(z.string(), z.unknown()).default({});
const REQUEST = z.union([
  GREETING.extend({ takeOver: z.literal(true) }),
  GREETING.extend({ argv: z.array(z.string()) }),
  GREETING.extend({
    command: z.string(),
    input: VALUES,
    options: VALUES,
    way: z.enum(['mcp', 'library']).default('library'),
    asks: z.boolean().optional(),
  }),
]) satisfies z.ZodType<Request>;

export interface Daemon {
  runtime: Runtime;
  namespace: string;
  token: string | undefined;
}

function readRequest(line: string, { token }: Daemon): Request {
  let request: Request;
  try {
    request = REQUEST.parse(JSON.parse(line));
  } catch {
    throw new ReinsError(
      'usage',
      `The daemon (Reins ${REINS_VERSION}) speaks protocol ${PROTOCOL}, and did not understand the request.`,
    );
  }
  if (request.token !== token) throw new ReinsError('denied', "The request lacks the daemon's token.");
  return request;
}

type CommandRequest = Exclude<Request, { takeOver: true }>;

function callIn(request: CommandRequest, runtime: Runtime): Call | Reply {
  if ('argv' in request) return parseOrFail(request.argv, request.env, runtime);
  const command = runtime.commands.get(request.command);
  if (command) return { command, input: request.input, options: request.options };
  return failure(new ReinsError('unknown_command', `Unknown command: ${quote(request.command)}`), false);
}

/** Undefined if the command is not for this daemon. */
async function answer(
  daemon: Daemon,
  request: CommandRequest,
  caller: Caller,
  onStart: () => void,
): Promise<Reply | 'outdated' | undefined> {
  const call = callIn(request, daemon.runtime);
  if (!('command' in call)) return servesVersion(request.version) ? call : undefined;
  if (call.command.scope === 'local') return undefined;
  const resolved = await settingsOf(call, caller);
  const { namespace, remote } = resolved.settings;
  if (remote || namespace !== daemon.namespace) return undefined;
  if (isHandingOver(daemon.runtime)) return 'outdated';
  if (!servesVersion(request.version) && !isExempt(call.command, 'version')) {
    checkHandover(daemon.runtime, request.version);
    return 'outdated';
  }
  onStart();
  return execute(daemon.runtime, call, caller, resolved);
}

/** One connection carries one command. A client that goes away cancels it. */
export function serveClient(socket: Socket, daemon: Daemon): void {
  const hold = daemon.runtime.hold();
  const gone = new AbortController();
  const send = (message: DaemonMessage) => socket.writable && socket.write(`${JSON.stringify(message)}\n`);
  let heartbeat: NodeJS.Timeout | undefined;
  let onLine: (line: string) => unknown = run;

  const inquire = <T>(message: DaemonMessage, schema: z.ZodType<T>) =>
    new Promise<T>((resolve, reject) => {
      onLine = (line) =>
        Promise.resolve()
          .then(() => schema.parse(JSON.parse(line)))
          .then(resolve, reject);
      send(message);
    });
  const readStdin = async () => {
    const given = await inquire({ type: 'stdin' }, STDIN);
    if ('stdinTooLarge' in given) throw stdinTooLarge();
    return given.stdin;
  };
  const askClient = async (text: string) =>
    (await inquire({ type: 'ask', text }, z.object({ consent: z.enum(['yes', 'no', 'nobody']) }))).consent;

  async function run(line: string): Promise<void> {
    onLine = ignore;
    socket.setTimeout(0);
    let reply: Reply | 'outdated' | undefined;
    let json = false;
    let present: (reply: Reply) => Printed = print;
    try {
      const request = readRequest(line, daemon);
      if ('takeOver' in request) {
        const sessions = await handOver(daemon.runtime, request.version);
        const stop = () => daemon.runtime.daemon?.stop();
        if (socket.destroyed) stop();
        send({ type: 'sessions', sessions });
        socket.on('close', stop).end();
        return;
      }
      if ('argv' in request) json = wantsJson(request.argv, request.env);
      else present = answerOf;
      const way = 'argv' in request ? 'cli' : request.way;
      const ask = 'argv' in request || request.asks ? askClient : undefined;
      const progress = (text: string) => void send({ type: 'progress', text });
      reply = await answer(
        daemon,
        request,
        { way, cwd: request.cwd, env: request.env, signal: gone.signal, readStdin, progress, ask },
        () => {
          send({ type: 'running' });
          heartbeat = setInterval(() => send({ type: 'running' }), HEARTBEAT_MS);
        },
      );
    } catch (error) {
      reply = failure(toReinsError(error), json);
    }
    clearInterval(heartbeat);
    if (reply === 'outdated') send({ type: 'elsewhere', isOutdated: true });
    else send(reply ? { type: 'reply', ...present(reply) } : { type: 'elsewhere' });
    socket.end();
  }

  socket.setTimeout(FIRST_MESSAGE_LIMIT_MS, () => socket.destroy());
  socket.on('error', ignore).on('close', () => {
    gone.abort();
    hold[Symbol.dispose]();
  });
  readLines(socket, (line) => onLine(line), LONGEST_MESSAGE);
}

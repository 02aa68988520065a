import { rmSync } from 'node:fs';
import type { Server, Socket } from 'node:net';
import { deserialize } from 'node:v8';
import { ignore } from '../base/errors.ts';
import type { DaemonAddress } from '../base/home.ts';
import { logFailure, sendLogTo } from '../base/log.ts';
import { Operation } from '../base/operation.ts';
import { FAMILIES, prepareForViewers } from '../commands/registry.ts';
import { waysIn } from '../commands/ways-in.ts';
import { endHeadStart } from '../hosts/chromium/head-start.ts';
import { sweepScratch } from '../hosts/scratch.ts';
import { maskForLog } from '../pipeline/redact.ts';
import { Runtime } from '../pipeline/runtime.ts';
import type { Handover } from '../session/handover.ts';
import { refuseStandardStreams } from '../store/draft.ts';
import type { Elected } from './election.ts';
import { openLog } from './log.ts';
import { serveClient } from './serve-client.ts';

/** How long a new daemon waits for the command that started it. */
const FIRST_COMMAND_LIMIT_MS = 5000;
/** A changed V8 flag slows the loading of Node's own modules. */
const SETTLED_IN_MS = 5000;
const LAST_REPLIES_LIMIT_MS = 500;

interface Identity extends Elected {
  namespace: string;
  address: DaemonAddress;
}

/** Serves until no session, client or other hold is left. `early` are the clients that came while it was loading. */
export function runDaemon(server: Server, early: Socket[], { namespace, address, token, sessions }: Identity): void {
  const log = openLog(namespace);
  const runtime = new Runtime(FAMILIES);
  sendLogTo((line) => log.write(maskForLog(runtime, line)));
  waysIn.loadDashboard = async () => (await import('../dashboard/main.ts')).dashboard;
  prepareForViewers(runtime);
  let isStopping = false;
  refuseStandardStreams();
  const swept = sweepScratch(address.stem).catch(logFailure('removing what an earlier daemon left'));

  let unusedBrowser: Promise<void> | undefined;
  runtime.events.on('commandEnded', () => {
    unusedBrowser ??= endHeadStart();
  });

  let lingering: Disposable[] = [];
  const stopLingering = () => {
    for (const hold of lingering.splice(0)) hold[Symbol.dispose]();
  };
  runtime.daemon = {
    linger(ms) {
      stopLingering();
      const timer = new Operation(ms || Number.POSITIVE_INFINITY);
      timer.signal.addEventListener('abort', stopLingering);
      lingering = [timer, runtime.hold()];
    },
    stopLingering,
    stop: () => void stop('asked to'),
  };

  async function stop(reason: string): Promise<void> {
    if (isStopping) return;
    isStopping = true;
    // In this order, so that a successor's file is never the one that is removed.
    rmSync(`${address.stem}.pid`, { force: true });
    server.close();
    log.write(`stopping: ${reason}`);
    stopLingering();
    await runtime.sessions.closeAll();
    using replying = new Operation(LAST_REPLIES_LIMIT_MS);
    await replying.poll(async () => runtime.isIdle || undefined).catch(ignore);
    await Promise.all([swept, endHeadStart(), unusedBrowser]);
    await log.close();
    process.exit(0);
  }

  // The daemon holds every session, so no one command's fault may end it.
  process.on('uncaughtException', (error) => logFailure('work outside any command')(error));
  for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(signal, () => void stop(signal));
  process.stderr.on('error', () => {});

  // With memory to spare, V8 lets garbage reach several times the live heap, which is much for a process that stays.
  setTimeout(() => process.getBuiltinModule('node:v8').setFlagsFromString('--heap-growing-percent=50'), SETTLED_IN_MS);

  if (sessions)
    for (const each of deserialize(Buffer.from(sessions, 'base64')) as Handover[]) runtime.sessions.takeOver(each);

  const starting = runtime.hold();
  let hasStarted = false;
  const finishStarting = () => {
    if (!hasStarted) starting[Symbol.dispose]();
    hasStarted = true;
  };
  const serve = (socket: Socket) => {
    serveClient(socket, { runtime, namespace, token });
    socket.once('data', finishStarting);
  };
  setTimeout(finishStarting, FIRST_COMMAND_LIMIT_MS);
  runtime.events.on('idle', () => void stop('no session is left'));
  server.on('connection', serve);
  for (const socket of early) if (!socket.destroyed) serve(socket);
  log.write(`Reins ${REINS_VERSION} started as process ${process.pid}`);
}

// The daemon's entry: `node daemon.js NAMESPACE`. It is elected before it loads the rest, so a loser costs little.
import { createServer, type Socket } from 'node:net';
import { ignore } from '../base/errors.ts';
import { DEFAULT_NAMESPACE, daemonAddress } from '../base/home.ts';
import { OCCASION, TAKE_OVER } from '../client/protocol.ts';
import { beginHeadStart } from '../hosts/chromium/head-start.ts';
import { listScratchAt } from '../hosts/scratch.ts';
import { standForElection } from './election.ts';

const namespace = process.argv[2] ?? DEFAULT_NAMESPACE;
const address = daemonAddress(process.env, namespace);
const early: Socket[] = [];
const keep = (socket: Socket) => early.push(socket.on('error', ignore));
const server = createServer(keep);

const elected = await standForElection(server, address, process.argv[3] === TAKE_OVER);
if (elected) {
  listScratchAt(address.stem);
  const { [OCCASION]: occasion } = process.env;
  if (occasion) await beginHeadStart(address.stem, occasion);
  const { runDaemon } = await import('./lifecycle.ts');
  runDaemon(server.off('connection', keep), early, { namespace, address, ...elected });
}

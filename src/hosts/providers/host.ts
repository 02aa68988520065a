// Rents a browser for one session, and releases it however the session ends.
//
// 1. Stop the account's browsers that an earlier process left running (rental-records.ts).
// 2. Ask the vendor for a browser, and record its handle on disk before anything else can fail.
// 3. Open its socket, start the heartbeat, and start the driver. If one of those fails, stop the browser at once.
// 4. On release, save the profile if there is one, and stop the browser, each with a deadline of its own.
// 5. Remove the record. If the stop failed, keep it for the next session and warn.
import type { WebSocket } from 'ws';
import { ignore, messageOf, ReinsError, toReinsError } from '../../base/errors.ts';
import { log } from '../../base/log.ts';
import { Operation } from '../../base/operation.ts';
import { CdpBrowser } from '../../engines/cdp/browser.ts';
import type { BrowserDriver, BrowserOwnership, ProxyRoute } from '../../engines/driver.ts';
import { asRemoteBrowser } from '../../engines/remote-browser.ts';
import { socketTransport } from '../../engines/transport.ts';
import type { Host, LaunchRequest } from '../host.ts';
import type { Provider, ProviderFactory, Rental } from './provider.ts';
import { type RentalRecord, RentalRecords } from './rental-records.ts';
import { openSocket } from './socket.ts';

const STOP_LIMIT_MS = 15_000;
const MISSED_BEATS_LIMIT = 3;

type Warn = (text: string) => void;

/** Runs a step that a cancelled or late command must not cut short. Gives the reason if it failed. */
async function failureOf({ api }: Provider, step: (op: Operation) => Promise<unknown> | undefined) {
  using op = new Operation(STOP_LIMIT_MS);
  try {
    await step(op);
  } catch (error) {
    return api.scrub(messageOf(error)).replace(/\.?$/, '.');
  }
}

async function stop(provider: Provider, record: RentalRecord, warn: Warn): Promise<boolean> {
  const { api } = provider;
  const reason = await failureOf(provider, (op) => provider.stop(op, record.handle));
  await (reason ? record.abandon() : record.remove());
  if (!reason) return true;
  const which = `${api.title} session ${api.scrub(record.handle.id)}`;
  warn(
    `${which} could not be released, and may still be running. ${reason} Stop it there; the next session also tries.`,
  );
  return false;
}

async function stopAbandoned(provider: Provider, records: RentalRecords, warn: Warn): Promise<void> {
  const { api } = provider;
  const stopEach = (await records.claimAbandoned()).map(async (record) => {
    if (await stop(provider, record, warn))
      warn(`${api.title} session ${api.scrub(record.handle.id)} had not been released. It has been now.`);
  });
  await Promise.all(stopEach);
}

function keepAlive(socket: WebSocket, { heartbeat }: Rental): void {
  if (!heartbeat) return;
  let missed = 0;
  const timer = setInterval(async () => {
    using op = new Operation(STOP_LIMIT_MS);
    const isAlive = await heartbeat.beat(op).catch(ignore);
    missed = isAlive ? 0 : missed + 1;
    // A hub may keep the socket of a dead node open.
    if (isAlive === false || missed >= MISSED_BEATS_LIMIT) {
      log(`disconnecting from a rented browser, which ${isAlive === false ? 'has gone' : 'stopped answering'}`);
      socket.terminate();
    }
  }, heartbeat.everyMs).unref();
  socket.on('close', () => clearInterval(timer));
}

async function startDriver(
  { engine }: Provider,
  socket: WebSocket,
  ownership: BrowserOwnership,
): Promise<BrowserDriver> {
  if (engine === 'firefox') {
    const { BidiBrowser } = await import('../../engines/bidi/browser.ts');
    const firefox = new BidiBrowser(socketTransport(socket), ownership);
    await firefox.start({ hasSession: true });
    return firefox;
  }
  const chromium = new CdpBrowser(socketTransport(socket), ownership);
  await chromium.start();
  return chromium;
}

async function rent(op: Operation, provider: Provider, records: RentalRecords, warn: Warn): Promise<BrowserDriver> {
  const { api } = provider;
  // Abandoned browsers are stopped first, since they count against the account's limit.
  await op.race(stopAbandoned(provider, records, warn));
  const rental = await provider.create(op);
  const record = rental.handle && (await records.add(rental.handle));
  let socket: WebSocket | undefined;
  async function release(): Promise<void> {
    const reason = await failureOf(provider, (saving) => rental.saveProfile?.(saving));
    if (reason) warn(`The profile was not saved. ${reason}`);
    if (record) await stop(provider, record, warn);
  }
  try {
    socket = await openSocket(op, api, rental);
    keepAlive(socket, rental);
    const browser = await op.race(startDriver(provider, socket, { isAttached: false, release }));
    op.waitingFor = '';
    return asRemoteBrowser(browser);
  } catch (error) {
    socket?.terminate();
    const { code, message, hint, data } = toReinsError(error);
    const lines = [api.scrub(message)];
    // No session is left to carry a warning, so the error does.
    if (record) {
      await stop(provider, record, (text) => {
        lines.push(text);
        warn(text);
      });
    }
    throw new ReinsError(code, lines.join('\n'), { hint, data });
  }
}

function checkSettings({ settings }: LaunchRequest, { engine: offered = 'chrome' }: Provider, proxy: unknown): void {
  const { provider, engine, cdp, autoConnect } = settings;
  const clashes = { '--cdp': cdp, '--auto-connect': autoConnect, [`--engine ${engine}`]: !engine.startsWith(offered) };
  const [option] = Object.entries(clashes).find(([, isGiven]) => isGiven) ?? [];
  if (option) throw new ReinsError('usage', `-p ${provider} cannot be combined with ${option}.`);
  if (!proxy) return;
  throw new ReinsError(
    'unsupported',
    `The browser of -p ${provider} is on another machine, and takes no proxy from this one.`,
    {
      hint: "Leave out --proxy and whatever needs one, or use the provider's own proxies.",
    },
  );
}

export function rentedHost(
  factory: ProviderFactory,
  request: LaunchRequest,
  proxy: ProxyRoute | undefined,
  warn: Warn,
): Host {
  const { provider: name, session, isolated, userAgent, ignoreHttpsErrors } = request.settings;
  const provider = factory(request);
  checkSettings(request, provider, proxy);
  return {
    kind: 'rented',
    key: JSON.stringify(['rented', name, session]),
    name: `${provider.api.title} at ${provider.api.base.host}`,
    isAttended: false,
    // A vendor's profile, proxy and stealth apply to the browser's own context.
    context: { usesProfile: !isolated, userAgent, ignoreHttpsErrors },
    open: (op) => rent(op, provider, new RentalRecords(provider, request.env), warn),
  };
}

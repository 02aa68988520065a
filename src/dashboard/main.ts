// The dashboard's server runs while `dashboard start` or a hand-off needs it.
import { isDeepStrictEqual } from 'node:util';
import { disposable } from '../base/emitter.ts';
import { ReinsError } from '../base/errors.ts';
import { webAddress } from '../base/http-server.ts';
import { Queue } from '../base/queue.ts';
import { stateOf } from '../base/state.ts';
import { kebabCase } from '../base/text.ts';
import type { Dashboard } from '../commands/dashboard-port.ts';
import { WHO_VARIABLES } from '../pipeline/caller-identity.ts';
import type { BaseContext } from '../pipeline/command.ts';
import type { Runtime } from '../pipeline/runtime.ts';
import { CHAT } from '../settings/groups/chat.ts';
import { variablesOf } from '../settings/table.ts';
import type { Grant, Owner } from './access.ts';
import { DashboardServer } from './server.ts';

const DEFAULT_PORT = 4848;
/** Options that say nothing of how the dashboard is to run, or that have been checked already. */
const OF_ONE_CALL = /^(debug|timeout|namespace|who|dashboardUrl)$/;

type ServerLease = Disposable & { token: string; server: DashboardServer };

interface State {
  queue: Queue;
  server?: DashboardServer;
  leases: number;
  owner?: ServerLease & { grant: Owner };
}

const dashboardOf = stateOf((_: Runtime): State => ({ queue: new Queue(), leases: 0 }));

async function startServer(runtime: Runtime, port: number | undefined, anyPortWillDo: boolean) {
  const server = new DashboardServer(runtime);
  try {
    await server.listen(port ?? DEFAULT_PORT).catch((error: unknown) => {
      if (!anyPortWillDo) throw error;
      return server.listen(0);
    });
  } catch (error) {
    server.close();
    throw error;
  }
  return server;
}

async function leaseServer(
  grant: Grant,
  port: number | undefined,
  { runtime, settings }: BaseContext,
): Promise<ServerLease> {
  const state = dashboardOf(runtime);
  const proxy = settings.dashboardUrl ? webAddress(settings.dashboardUrl, '--dashboard-url') : undefined;
  // A reverse proxy needs the configured port. Without one, a hand-off's link can use any free port.
  state.server ??= await startServer(runtime, port, grant.role === 'guest' && !proxy);
  const { server } = state;
  if (!state.owner) server.proxy = proxy ?? server.proxy;
  const issued = server.issueToken(grant);
  const hold = runtime.hold();
  state.leases++;
  const release = () => {
    issued[Symbol.dispose]();
    if (!--state.leases) {
      state.server = undefined;
      server.close();
    }
    hold[Symbol.dispose]();
  };
  return { server, token: issued.token, ...disposable(release) };
}

function ownerOf({ caller: { way, cwd, env }, options }: BaseContext): Owner {
  const { json: _, session: __, tab: ___, ...kept } = options;
  // The dashboard acts for the person, so it drops the name and tab of the agent that started it.
  const agentVariables = [...WHO_VARIABLES, ...variablesOf('tab')];
  const own = Object.entries(env).filter(([name]) => !agentVariables.includes(name));
  return {
    role: 'owner',
    options: kept,
    caller: { way, via: 'dashboard', cwd, env: Object.fromEntries(own), readStdin: async () => '' },
  };
}

/** A key belongs with its address, so new chat settings replace all of the old. False if `given` has nothing new. */
function takeChatSettings(owner: Owner, given: Owner): boolean {
  const keys = Object.keys(CHAT) as (keyof typeof CHAT)[];
  const places: [Record<string, unknown>, Record<string, unknown>, string[]][] = [
    [owner.options, given.options, keys],
    [owner.caller.env, given.caller.env, keys.flatMap(variablesOf)],
  ];
  const isNew = places.some(([old, fresh, names]) =>
    names.some((name) => fresh[name] !== undefined && !isDeepStrictEqual(fresh[name], old[name])),
  );
  for (const [old, fresh, names] of isNew ? places : [])
    for (const name of names)
      if (fresh[name] === undefined) delete old[name];
      else old[name] = fresh[name];
  return isNew;
}

export const dashboard: Dashboard = {
  async start(given, context) {
    const { op, runtime, settings } = context;
    const state = dashboardOf(runtime);
    using _turn = await state.queue.enter(op);
    const { server: running, owner } = state;
    const hint = 'Run `reins dashboard stop` first.';
    if (running && given && given !== running.port)
      throw new ReinsError('failed', `The dashboard is already running on port ${running.port}.`, { hint });
    const proxy = settings.dashboardUrl && webAddress(settings.dashboardUrl, '--dashboard-url');
    if (owner && proxy && proxy.href !== owner.server.proxy?.href)
      throw new ReinsError('failed', 'The dashboard is already running with another --dashboard-url.', { hint });
    const grant = ownerOf(context);
    const hasNewModel = owner !== undefined && takeChatSettings(owner.grant, grant);
    const ignored = Object.keys(grant.options).filter(
      (key) => owner && !OF_ONE_CALL.test(key) && !isDeepStrictEqual(grant.options[key], owner.grant.options[key]),
    );
    if (ignored.length)
      context.warn(
        `The running dashboard does not take ${ignored.map((key) => `--${kebabCase(key)}`).join(', ')}. ${hint}`,
      );
    state.owner ??= { ...(await leaseServer(grant, given ?? settings.dashboardPort, context)), grant };
    const { server, token } = state.owner;
    return { url: server.link(token), port: server.port, already: owner !== undefined, hasNewModel };
  },

  async stop({ op, runtime }) {
    const state = dashboardOf(runtime);
    using _turn = await state.queue.enter(op);
    const wasRunning = state.server !== undefined;
    for (const handoff of runtime.handoffs) handoff.fail(new ReinsError('cancelled', 'The dashboard was stopped.'));
    state.owner?.[Symbol.dispose]();
    state.owner = undefined;
    return wasRunning;
  },

  async invite(handoff, context) {
    using _turn = await dashboardOf(context.runtime).queue.enter(context.op);
    const lease = await leaseServer({ role: 'guest', handoff }, context.settings.dashboardPort, context);
    return { url: lease.server.link(lease.token), [Symbol.dispose]: lease[Symbol.dispose] };
  },
};

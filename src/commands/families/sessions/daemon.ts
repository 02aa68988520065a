import { ReinsError } from '../../../base/errors.ts';
import { daemonAddress } from '../../../base/home.ts';
import { count } from '../../../base/text.ts';
import { type BaseContext, command } from '../../../pipeline/command.ts';
import { timeSpan } from '../../../session/claim.ts';
import { DEFAULT_IDLE_MS } from '../../../session/sessions.ts';
import { formatTabStatus } from '../../shared/tab-claims.ts';
import { describeSession, formatSession } from './summary.ts';
import { OF_DAEMON } from './traits.ts';

function describeDaemon({ runtime, settings: { namespace, maxCommands }, caller }: BaseContext) {
  if (!runtime.daemon) return null;
  return {
    pid: process.pid,
    version: REINS_VERSION,
    namespace,
    socket: daemonAddress(caller.env, namespace).socket,
    uptimeMs: Math.round(process.uptime() * 1000),
    megabytes: Math.round(process.memoryUsage.rss() / 2 ** 20),
    sessions: runtime.sessions.names.length,
    commands: runtime.load,
    maxCommands,
  };
}

function formatDaemon(daemon: ReturnType<typeof describeDaemon>): string {
  if (!daemon) return 'No daemon is running.';
  const { pid, version, namespace, uptimeMs, megabytes, sessions, commands, maxCommands } = daemon;
  const load = `${count(commands, 'command')} under way${maxCommands ? ` of at most ${maxCommands}` : ''}`;
  const facts = [`process ${pid}`, `up for ${timeSpan(uptimeMs)}`, `${megabytes} MB`, count(sessions, 'session'), load];
  return `Reins ${version} in namespace ${namespace}: ${facts.join(' · ')}`;
}

const status = command({
  words: 'status',
  summary: 'Show the daemon, its sessions and their boards, starting nothing',
  examples: ['status'],
  ...OF_DAEMON,
  effect: 'read',
  policy: [],
  profiles: ['debug'],
  exemptFrom: ['capacity', 'version'],
  output: 'page',
  run: async (_, context) => ({
    daemon: describeDaemon(context),
    sessions: context.runtime.sessions.summarize().map(describeSession),
  }),
  render: ({ daemon: running, sessions }) =>
    [formatDaemon(running), ...sessions.map((each) => `${formatSession(each)}\n${formatTabStatus(each.tabs)}`)].join(
      '\n\n',
    ),
});

const daemonStatus = command({
  words: 'daemon status',
  summary: 'Say whether the daemon is running, and how loaded it is',
  examples: ['daemon status'],
  ...OF_DAEMON,
  effect: 'read',
  policy: [],
  profiles: [],
  exemptFrom: ['capacity', 'version'],
  run: async (_, context) => ({ running: context.runtime.daemon !== undefined, daemon: describeDaemon(context) }),
  render: ({ daemon: running }) => formatDaemon(running),
});

const daemonStart = command({
  words: 'daemon start',
  summary: 'Start the daemon ahead of the first command',
  details: 'It waits for a session for as long as --idle-timeout says.',
  examples: ['daemon start'],
  ...OF_DAEMON,
  effect: 'write',
  starts: true,
  policy: [],
  profiles: [],
  async run(_, context) {
    const { runtime, settings } = context;
    if (!runtime.daemon) throw new ReinsError('unsupported', 'These commands run without a daemon.');
    runtime.daemon.linger(settings.idleTimeout ?? DEFAULT_IDLE_MS);
    return { running: true, daemon: describeDaemon(context) };
  },
  render: ({ daemon: running }) => `✓ ${formatDaemon(running)}`,
});

const daemonStop = command({
  words: 'daemon stop',
  summary: 'Close every session and end the daemon, by force if it does not answer',
  examples: ['daemon stop'],
  ...OF_DAEMON,
  effect: 'write',
  policy: [],
  profiles: [],
  exemptFrom: ['capacity', 'version', 'badPolicy'],
  deadlineMs: (_, { timeout }) => Math.max(timeout, 45_000),
  async run(_, { runtime }) {
    const sessions = await runtime.sessions.closeAll();
    runtime.daemon?.stop();
    return { stopped: runtime.daemon !== undefined, sessions };
  },
  render: ({ stopped, sessions }) =>
    stopped ? `✓ Stopped the daemon, and closed ${count(sessions.length, 'session')}` : '✓ No daemon was running',
});

export const daemon = { status, daemonStart, daemonStatus, daemonStop };

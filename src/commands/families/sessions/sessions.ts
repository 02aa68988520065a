import { hash } from 'node:crypto';
import { realpath, stat } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { arg } from '../../../base/argument.ts';
import { daemonAddress } from '../../../base/home.ts';
import { exists, readNamedFile } from '../../../base/named-file.ts';
import { count, oneLine } from '../../../base/text.ts';
import { command } from '../../../pipeline/command.ts';
import { Redactor } from '../../../pipeline/redact.ts';
import { describeSession, formatSession } from './summary.ts';
import { OF_DAEMON, READS_HERE } from './traits.ts';

const close = command({
  words: 'close',
  aliases: ['quit', 'exit', 'session close'],
  summary: 'Close the session; the last one takes the browser and the daemon with it',
  details: 'In an attached browser, only the tabs that Reins opened are closed.',
  examples: ['close', 'close --all'],
  flags: { all: arg.flag('Close every session') },
  ...OF_DAEMON,
  effect: 'write',
  policy: [],
  profiles: ['core'],
  reach: { of: ({ all }) => (all ? 'daemon' : 'session') },
  exemptFrom: ['capacity', 'version', 'badPolicy'],
  async run({ all }, { runtime, settings, warn }) {
    const { sessions: running, daemon } = runtime;
    // What waits for a confirmation would keep the daemon running.
    runtime.confirmations.dropWhere(({ session }) => all || session === settings.session);
    const names = running.names.filter((name) => all || name === settings.session);
    const closing = names.flatMap((name) => running.peek(name) ?? []);
    const own = running.peek(settings.session);
    // What was left untold is of no use now, but what happens while closing is.
    for (const session of closing) session.takeNews();
    await (all ? running.closeAll() : running.close(settings.session));
    for (const session of closing)
      for (const notice of session.takeNews()) warn(Redactor.of(session).word(notice).text);
    if (all || running.isEmpty) daemon?.stopLingering();
    return { closed: true, sessions: names, detached: own?.host?.kind === 'attached', ...own?.logins.status };
  },
  deadlineMs: (_, { timeout }) => Math.max(timeout, 45_000),
  render({ sessions: names, detached }, { all }) {
    if (!names.length) return '✓ No browser was open';
    if (all) return `✓ Closed ${count(names.length, 'session')}`;
    return detached ? '✓ Session closed; the attached browser keeps running' : '✓ Browser closed';
  },
});

const session = command({
  words: 'session',
  summary: "Print the session's name",
  examples: ['session'],
  ...READS_HERE,
  policy: [],
  profiles: ['state'],
  run: async (_, { settings }) => ({ session: settings.session }),
  render: ({ session: name }) => name,
});

const sessionList = command({
  words: 'session list',
  summary: 'List the running sessions; the arrow marks this one',
  examples: ['session list'],
  ...OF_DAEMON,
  effect: 'read',
  policy: [],
  profiles: ['state'],
  run: async (_, { runtime, settings }) => ({ sessions: runtime.sessions.names.sort(), current: settings.session }),
  render: ({ sessions: names, current }) =>
    names.map((name) => `${name === current ? '→' : ' '} ${name}`).join('\n') || 'No session is running.',
});

async function worktreeOf(folder: string): Promise<string | undefined> {
  if (await exists(join(folder, '.git'))) return folder;
  return dirname(folder) === folder ? undefined : worktreeOf(dirname(folder));
}

const pathIn = async (file: string) => (await readNamedFile(file, 1)).toString().replace('gitdir:', '').trim();

/** A linked worktree's `.git` is a file that leads to a folder, whose `commondir` leads to the repository's. */
async function repositoryOf(worktree: string): Promise<string> {
  const link = join(worktree, '.git');
  if (!(await stat(link)).isFile()) return worktree;
  const own = resolve(worktree, await pathIn(link));
  const common = join(own, 'commondir');
  return (await exists(common)) ? realpath(dirname(resolve(own, await pathIn(common)))) : worktree;
}

const sessionId = command({
  words: 'session id',
  summary: 'Print a session name that is the same wherever you are in this project',
  examples: ['session id --scope worktree --prefix shop'],
  flags: {
    scope: arg.choice(['worktree', 'git-root', 'cwd'], 'What the name follows from').default('worktree'),
    prefix: arg.name('The start of the name').optional(),
  },
  ...READS_HERE,
  policy: [],
  profiles: ['state'],
  async run({ scope, prefix }, { caller }) {
    const here = await realpath(caller.cwd);
    const worktree = scope === 'cwd' ? undefined : await worktreeOf(here);
    const path = worktree && scope === 'git-root' ? await repositoryOf(worktree) : (worktree ?? here);
    const digest = hash('sha256', path).slice(0, 12);
    return { session: prefix ? `${prefix.slice(0, 51)}-${digest}` : digest, scope, path, hash: digest };
  },
  render: ({ session: name }) => name,
});

const sessionInfo = command({
  words: 'session info',
  summary: "Show the session's browser, daemon and saved logins",
  examples: ['session info --json'],
  ...OF_DAEMON,
  effect: 'read',
  policy: [],
  profiles: ['state'],
  output: 'page',
  async run(_, { runtime, settings: { session: name, namespace }, caller }) {
    const summary = runtime.sessions.summarize().find(({ session: each }) => each.name === name);
    return {
      session: name,
      namespace,
      active: summary !== undefined,
      version: REINS_VERSION,
      pid: runtime.daemon ? process.pid : null,
      socketDir: dirname(daemonAddress(caller.env, namespace).socket),
      runtime: summary ? { ...describeSession(summary), ...summary.session.logins.status } : null,
    };
  },
  render({ session: name, namespace, pid, version, runtime }) {
    if (!runtime) return `Session ${name} is not running.`;
    const { restoreStatus, saveStatus, statePath } = runtime;
    return [
      formatSession(runtime),
      `Reins ${version} in namespace ${namespace}${pid ? `, process ${pid}` : ''}`,
      restoreStatus === 'not_configured'
        ? 'Logins are not saved with --restore'
        : `Restore: ${restoreStatus} · save: ${saveStatus}${statePath ? ` · ${oneLine(statePath)}` : ''}`,
    ].join('\n');
  },
});

export const sessions = { close, session, sessionList, sessionId, sessionInfo };

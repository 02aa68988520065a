// A coding agent's sandbox may deny every socket. That says nothing about the daemon, so nothing may be tidied away.
import { once } from 'node:events';
import { connect } from 'node:net';
import { ReinsError, systemCodeOf } from './errors.ts';
import type { Environment } from './home.ts';

/** Each agent marks the commands that it runs with a variable. */
const REMEDIES: [variable: RegExp, remedy: string][] = [
  [
    /^CODEX_(SANDBOX|THREAD_ID)/,
    'In Codex, ask to run it outside the sandbox. To allow that for good, the user adds prefix_rule(pattern=["reins"], decision="allow") to ~/.codex/rules/default.rules, or runs `codex mcp add reins -- reins mcp`.',
  ],
  [
    /^CLAUDECODE$/,
    'In Claude Code, the user adds "reins *" to sandbox.excludedCommands in ~/.claude/settings.json, or runs `claude mcp add reins -- reins mcp`.',
  ],
  [/^GEMINI_CLI$/, 'In Gemini CLI, the user starts it without --sandbox, and with tools.sandbox off in its settings.'],
];

/** Undefined outside the agents that are known. */
export function sandboxRemedy(env: Environment): string | undefined {
  return REMEDIES.find(([variable]) => Object.keys(env).some((name) => variable.test(name)))?.[1];
}

export const isDenial = (error: unknown) => /^(EPERM|EACCES)$/.test(systemCodeOf(error) ?? '');

export function socketDenied(socket: string, env: Environment): ReinsError {
  const message = `This process is not allowed to connect to ${socket}, as happens in a sandbox. Nothing was done, and any open browser is untouched.`;
  const hint = sandboxRemedy(env) ?? "Run Reins outside the sandbox, and as the user who owns the socket's folder.";
  return new ReinsError('denied', message, { hint });
}

/** Throws where it is not allowed to find out. */
export async function isListening(socket: string, env: Environment): Promise<boolean> {
  const probe = connect(socket);
  try {
    await once(probe, 'connect');
    return true;
  } catch (error) {
    if (isDenial(error)) throw socketDenied(socket, env);
    // A full backlog is a daemon too.
    return systemCodeOf(error) === 'EAGAIN';
  } finally {
    probe.destroy();
  }
}

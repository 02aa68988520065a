import type { Environment } from '../base/home.ts';
import type { CallerIdentity } from '../session/claim.ts';
import type { Tab } from '../session/tab.ts';
import type { BaseContext, CallContext, Command } from './command.ts';

/** Where coding agents put the id of their conversation. One that another started inherits its variables, hence the order. */
const AGENTS = { codex: 'CODEX_THREAD_ID', pi: 'PI_SESSION_ID', claude: 'CLAUDE_CODE_SESSION_ID' };

/** Those that say who is calling. */
export const WHO_VARIABLES = ['REINS_WHO', 'AGENT_BROWSER_WHO', ...Object.values(AGENTS)];

function agentIn(env: Environment): string | undefined {
  const [agent, variable = ''] = Object.entries(AGENTS).find(([, name]) => env[name]) ?? [];
  // The end of an id, since one that starts with the time is much like the next.
  return agent && `${agent}-${env[variable]?.slice(-8)}`;
}

const usualNameIn = (env: Environment) => env.REINS_WHO || env.AGENT_BROWSER_WHO || agentIn(env);

/** Who a viewer is told gave a command. */
export const nameOfCaller = ({ settings, caller }: CallContext) =>
  caller.via ?? (settings.who || usualNameIn(caller.env));

/** The caller, as a tab's claim sees them. */
export function identifyCaller(
  { words, effect }: Pick<Command, 'words' | 'effect'>,
  { settings, caller: { env } }: BaseContext,
  tab: Tab,
): CallerIdentity {
  const usually = usualNameIn(env);
  return {
    who: settings.who || usually,
    usually,
    command: words,
    tabName: tab.name,
    isDeliberate: effect === 'read' || settings.tab !== undefined,
  };
}

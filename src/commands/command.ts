// How a command is declared. Parsing, help, the reference and every other way in derive from this.

import type { ArgumentKind, Arguments, ValuesOf } from '../base/argument.ts';
import type { Environment } from '../base/home.ts';
import type { Operation } from '../base/operation.ts';
import type { Capability } from '../engines/capabilities.ts';
import type { PolicyCategory } from '../guard/categories.ts';
import type { Limits } from '../guard/limits.ts';
import type { ObserveOptions } from '../page/report/observe.ts';
import type { Report } from '../page/report/report.ts';
import type { PageCall } from '../page/targets.ts';
import type { Session } from '../session/session.ts';
import type { Tab } from '../session/tab.ts';
import type { ResolvedSettings } from '../settings/resolve.ts';
import type { Settings } from '../settings/table.ts';
import type { Runtime } from './runtime.ts';

export type McpProfile = 'core' | 'network' | 'state' | 'debug' | 'tabs' | 'react' | 'mobile';

export type Consent = 'yes' | 'no' | 'nobody';

/** Who is asking, and from where. */
export interface Caller {
  way: 'cli' | 'mcp' | 'library';
  cwd: string;
  env: Environment;
  /** Aborts when the caller goes away. */
  signal?: AbortSignal;
  readStdin(): Promise<string>;
  /** Shows a line while a long command is still running. */
  progress?(text: string): void;
  /** Puts a question to the person. */
  ask?(question: string): Promise<Consent>;
  /** Of the command that this one is a step of. */
  limits?: Limits;
  /** What has been confirmed for this one call. */
  approved?: string[];
}

export interface BaseContext {
  op: Operation;
  runtime: Runtime;
  caller: Caller;
  settings: Settings;
  sources: ResolvedSettings['sources'];
  /** The settings that this call gave itself, for passing on to a nested one. */
  options: Record<string, unknown>;
  warn(text: string): void;
}

export interface SessionContext extends BaseContext {
  session: Session;
}

export interface TabContext extends SessionContext, PageCall {
  tab: Tab;
  /** Runs an action, lets the page settle, and adds the change report to the reply. */
  act<T>(action: () => Promise<T>, kind?: ObserveOptions['kind'], settle?: ObserveOptions['settle']): Promise<T>;
  /** The report of the last `act`, unless reports are off. */
  report(): Report | undefined;
  /** Runs `work` in its turn on another tab of the session. */
  onTab<T>(tab: Tab, work: (context: TabContext) => Promise<T>): Promise<T>;
}

interface Contexts {
  /** Runs in the caller's own process. */
  local: BaseContext;
  /** Runs in the daemon if there is one, and otherwise against no sessions. */
  daemon: BaseContext;
  session: SessionContext & Pick<TabContext, 'onTab'>;
  tab: TabContext;
}

export type Scope = keyof Contexts;

type Input<Args, Flags> = ValuesOf<Args> & ValuesOf<Flags>;

export interface Command<
  Args extends Arguments = Arguments,
  Flags extends Arguments = Arguments,
  Output extends object = object,
  In extends Scope = Scope,
> {
  /** Such as `get text`. */
  words: string;
  aliases?: string[];
  summary: string;
  details?: string;
  /** Command lines, without `reins`. */
  examples: string[];
  /** Positional, in order. */
  args?: Args;
  flags?: Flags;
  /** Says which word is which argument, where the order alone does not. */
  arrange?(words: string[]): Partial<Record<keyof Args, string>>;

  scope: In;
  effect: 'read' | 'write';
  /** Every power that the command has, or has with this input. */
  policy: PolicyCategory[] | { of(input: Input<Args, Flags>): PolicyCategory[]; all: PolicyCategory[] };
  duringDialog: 'refuse' | 'run';
  /** Empty keeps it out of every profile but `all`. */
  profiles: McpProfile[];
  needs?: Capability[];
  /** Starts the daemon, the session and a tab where there is none. */
  starts?: boolean;
  /** With this input, a command of the daemon's scope goes on to use a session. */
  usesSession?(input: Record<string, unknown>): boolean;
  /** Runs at once, whatever else the tab is doing. */
  skipsQueue?: boolean;
  /** Answers even when the daemon is at capacity, since it is how one finds out why, or makes room. */
  alwaysAnswers?: boolean;
  /** Takes over the process or talks to a person, so it is no MCP tool, library method or batch step. */
  terminalOnly?: boolean;
  /** A broken config file is a warning, not an error: for the commands that help to mend it. */
  toleratesBadConfig?: boolean;
  /** In place of the `timeout` setting. */
  deadlineMs?(input: Input<Args, Flags>, settings: Settings): number;

  /** Gives the envelope's `data`. */
  run(input: Input<Args, Flags>, context: Contexts[In]): Promise<Output>;
  /** The reply as text. The pipeline adds the change report. */
  render(data: Output, input: Input<Args, Flags>): string;
}

type None = Record<never, never>;

export function command<
  In extends Scope,
  Output extends object,
  Args extends Arguments = None,
  Flags extends Arguments = None,
>(declaration: Command<Args, Flags, Output, In>): Command<Args, Flags, Output, In> {
  return declaration;
}

export interface Family {
  title: string;
  /** By the name of each command's method in the library. */
  commands: Record<string, Command>;
}

export function parametersOf({ args, flags }: Command): Arguments {
  return { ...args, ...flags };
}

export function valuesOfKind(command: Command, input: Record<string, unknown>, kind: ArgumentKind): string[] {
  return Object.entries(parametersOf(command)).flatMap(([key, { traits }]) =>
    traits.kind === kind ? [input[key] ?? []].flat().map(String) : [],
  );
}

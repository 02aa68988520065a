// How a command is declared. Parsing, help, the reference and every other way in derive from this.

import type { ArgumentKind, Arguments, ValuesOf } from '../base/argument.ts';
import { ReinsError } from '../base/errors.ts';
import { type Environment, resolvePath } from '../base/home.ts';
import type { Operation } from '../base/operation.ts';
import { quote } from '../base/text.ts';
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

/** How far a command reaches, which decides who is offered it. Each level takes in those before it. */
export type Reach =
  /** Its session's pages, and the files that the call names. Remote callers get no more. */
  | 'session'
  /** The user's own logins and tabs, by way of a page. A chat's model gets no more. */
  | 'logins'
  /** This machine's stores, ports and programs, or raw access to the browser. Clients over HTTP get no more. */
  | 'machine'
  /** Other sessions. */
  | 'daemon';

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
  /** Says what kind of value an argument is, where that depends on the others. */
  kinds?(input: Partial<Input<Args, Flags>>): Partial<Record<string, ArgumentKind>>;
  /** The keys of the paths that it reads. It is taken to write all others. */
  readsFiles?: string[];

  scope: In;
  effect: 'read' | 'write';
  /** A function gets the input before it is validated, and an empty one when a list of tools is made. */
  reach: Reach | { of(input: Partial<Input<Args, Flags>>): Reach };
  /** Every power that the command has, or has with this input. */
  policy: PolicyCategory[] | { of(input: Input<Args, Flags>): PolicyCategory[]; all: PolicyCategory[] };
  duringDialog: 'refuse' | 'run';
  /** Empty keeps it out of every profile but `all`. */
  profiles: McpProfile[];
  /**
   * What it prints. `page`, the default, may hold a page's text, so it gets boundaries and a limit on its length.
   * `private` is the same, but kept from onlookers. `unmasked` keeps the session's secrets, since a script could
   * encode them anyway. `own` is only Reins's words, which a script may take as they are.
   */
  output?: 'page' | 'private' | 'unmasked' | 'own';
  needs?: Capability[];
  /** It is a part of a task, as looking around and setting up are not, so a flow records and runs it. */
  isReplayable?: boolean;
  /** Runs other commands, each of which meets the limits by itself. */
  runsSteps?: boolean;
  /** Gives a person's answer, or makes a file for one to study, so a chat's model is not offered it. */
  forPeople?: boolean;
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
  /** Runs though the policy's file is broken, so that there is a way out. */
  toleratesBadPolicy?: boolean;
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

type Given = Record<string, unknown>;

export const reachOf = ({ reach }: Command, input: Given = {}) => (typeof reach === 'string' ? reach : reach.of(input));

export const powersOf = ({ policy }: Command, input: Given) => (Array.isArray(policy) ? policy : policy.of(input));

/** The powers that it has with any input. */
export const allPowersOf = ({ policy }: Command) => (Array.isArray(policy) ? policy : policy.all);

/** The keys that this input gives a value of that kind. */
export function keysOfKind(command: Command, input: Given, kind: ArgumentKind): string[] {
  const kinds = command.kinds?.(input);
  return Object.entries(parametersOf(command)).flatMap(([key, { traits }]) =>
    input[key] !== undefined && (kinds?.[key] ?? traits.kind) === kind ? key : [],
  );
}

export function valuesOfKind(command: Command, input: Given, kind: ArgumentKind): string[] {
  return keysOfKind(command, input, kind).flatMap((key) => [input[key]].flat().map(String));
}

export function pathsIn(command: Command, input: Given, { cwd, env }: Caller): string[] {
  return valuesOfKind(command, input, 'path').map((path) => resolvePath(path, cwd, env));
}

export const isStdinFlag = (key: string) => /stdin$/i.test(key);

export const readsStdin = (input: Given) => Object.keys(input).some((key) => input[key] && isStdinFlag(key));

export function commandNamed({ commands }: Runtime, words: string): Command {
  const named = [...commands.values()].find((each) => each.words === words);
  if (named) return named;
  throw new ReinsError('unknown_command', `Reins ${REINS_VERSION} has no command ${quote(words)}.`);
}

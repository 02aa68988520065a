// How a command is declared. Parsing, help, the reference and every other way in derive from this.

import type { ArgumentKind, Arguments, ValuesOf } from '../base/argument.ts';
import { ReinsError } from '../base/errors.ts';
import { type Environment, resolvePath } from '../base/home.ts';
import type { Operation } from '../base/operation.ts';
import { quote } from '../base/text.ts';
import type { Need } from '../engines/support.ts';
import type { ActOptions } from '../page/report/observe.ts';
import type { UnprintedViews } from '../page/report/unprinted.ts';
import type { PageCall } from '../page/targets.ts';
import type { PolicyCategory } from '../security/categories.ts';
import type { Limits } from '../security/limits.ts';
import type { SecretSet } from '../security/secrets.ts';
import { typedSecrets } from '../security/secrets.ts';
import type { Session } from '../session/session.ts';
import type { Tab } from '../session/tab.ts';
import type { ResolvedSettings } from '../settings/resolve.ts';
import type { Settings } from '../settings/table.ts';
import type { JournalStep } from './journal.ts';
import type { Runtime } from './runtime.ts';

export type McpProfile = 'core' | 'network' | 'state' | 'debug' | 'tabs' | 'react' | 'mobile';

export type Consent = 'yes' | 'no' | 'nobody';

/** Who is asking, and from where. */
export interface Caller {
  way: 'cli' | 'mcp' | 'library';
  /** Set for a person's own doing in the dashboard, and for the model that they chat with there. */
  via?: 'dashboard' | 'chat';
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
  /** The reports of its actions are not printed, as those of a batch's steps are not. What they hold stays news. */
  hidesReports?: boolean;
  /** Reads the replies in place of the caller, as a flow does, and so has a record of its own of what was shown. */
  reader?: string;
  /** The call repeats a step that the session's journal has already. */
  isRepeating?: boolean;
  /** The replies go to a script, so what they show does not count as shown to the caller. */
  unprinted?: UnprintedViews;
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

/** As much of a context as there is before a command starts. */
export type CallContext = Pick<BaseContext, 'runtime' | 'caller' | 'settings'>;

export interface SessionContext extends BaseContext {
  session: Session;
}

export interface TabContext extends SessionContext, PageCall {
  tab: Tab;
  /** Runs an action, lets the page settle, verifies it, and adds the change report to the reply. */
  act<Value, Result = Value>(action: () => Promise<Value>, options?: ActOptions<Value, Result>): Promise<Result>;
  /** Has a flow repeat these inputs, in place of the one that the command was given. */
  recordAs(steps: JournalStep[]): void;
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

/** What a command is for, where that makes it more or less than an ordinary one. */
export type Role =
  /** A part of a task, as looking around and setting up are not. A flow records and runs it. */
  | 'step'
  /** Runs other commands, each of which meets the checks by itself. It is no step of another. */
  | 'runner'
  /** Gives a person's answer, or makes a file for one to study. A chat's model is not offered it. */
  | 'forPeople'
  /** Takes over the process or talks to a person. It is no MCP tool, library method or batch step. */
  | 'terminal';

/** What stops other commands, but not one that is needed to find the trouble or to end it. */
export type Exemption =
  /** The commands that came before it on its tab. */
  | 'queue'
  /** A daemon that is running as many commands as it may. */
  | 'capacity'
  /** A client of another version than the daemon's. */
  | 'version'
  | 'badConfig'
  | 'badPolicy';

/** What the CLI does when a line holds the command's name, before it has loaded the parser. A wrong guess costs only time. */
export type OnSight =
  /** For the usual first command: loading the parser to make sure would take as long as the daemon's start. */
  | 'startDaemon'
  /** For a server, which must go on with the code that it started with, whatever an upgrade does to the package. */
  | 'keepCode';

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
  /** Options that stand for the whole command, such as `--version`. */
  asOptions?: string[];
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
  /** A function gets the input before it is validated, and an empty one when a list of tools is made. */
  reach: Reach | { of(input: Partial<Input<Args, Flags>>): Reach };
  /** Every power that the command has, or has with this input. */
  policy: PolicyCategory[] | { of(input: Input<Args, Flags>): PolicyCategory[]; all: PolicyCategory[] };
  /** The other names that a policy may call it by, which are those that agent-browser uses inside. */
  policyNames?: string[] | { of(input: Input<Args, Flags>): string[]; all: string[] };
  duringDialog: 'refuse' | 'run';
  /** Empty keeps it out of every profile but `all`. */
  profiles: McpProfile[];
  /**
   * What it prints. `page`, the default, may hold a page's text, so it gets boundaries and a limit on its length.
   * `private` is the same, but kept from viewers. `unmasked` keeps the session's secrets, since a script could
   * encode them anyway. `own` is only Reins's words, which a script may take as they are.
   */
  output?: 'page' | 'private' | 'unmasked' | 'own';
  /** It is refused, before anything starts, on an engine without these. */
  needs?: readonly Need[];
  role?: Role;
  /** Starts the daemon, the session and a tab where there is none. */
  starts?: boolean;
  onSight?: OnSight;
  /** With this input, a command of the daemon's scope goes on to use a session. */
  usesSession?(input: Record<string, unknown>): boolean;
  exemptFrom?: readonly Exemption[];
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

/** The safety fields of a command that reads a tab and changes nothing, to spread into its declaration. */
export const READS_TAB = { scope: 'tab', reach: 'session', effect: 'read', duringDialog: 'refuse' } as const;

export const ACTS_ON_TAB = { ...READS_TAB, effect: 'write' } as const;

/** Those of a command that runs in the caller's process, and needs no browser. */
export const LOCAL = {
  scope: 'local' as const,
  reach: 'machine' as const,
  output: 'own' as const,
  effect: 'read' as const,
  policy: [],
  duringDialog: 'run' as const,
  profiles: [],
};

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

export const isExempt = ({ exemptFrom = [] }: Command, obstacle: Exemption) => exemptFrom.includes(obstacle);

export function usesSession(command: Command, input: Given): boolean {
  return command.scope === 'session' || command.scope === 'tab' || (command.usesSession?.(input) ?? false);
}

/** The keys that this input gives a value of that kind. */
export function keysOfKind(command: Command, input: Given, kind: ArgumentKind): string[] {
  return Object.entries(parametersOf(command)).flatMap(([key, { traits }]) =>
    input[key] !== undefined && (traits.kindFor?.(input) ?? traits.kind) === kind ? key : [],
  );
}

export function valuesOfKind(command: Command, input: Given, kind: ArgumentKind): string[] {
  return keysOfKind(command, input, kind).flatMap((key) => [input[key]].flat().map(String));
}

/** What the input's secret arguments would enter. */
export function secretInputOf(command: Command, input: Given): SecretSet {
  const secrets = typedSecrets();
  for (const key of keysOfKind(command, input, 'secret')) {
    const value = input[key];
    // A list is of NAME=VALUE, where the name may hold an equals sign too.
    const texts = Array.isArray(value)
      ? value.flatMap((pair) => [String(pair).replace(/^.*?=/s, ''), String(pair).replace(/^.*?]=/s, '')])
      : [String(value)];
    for (const text of texts) secrets.add(text);
  }
  return secrets;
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

// Holds a call against the limits of its caller and its session, before anything starts.
import { ReinsError } from '../../base/errors.ts';
import { stateOf } from '../../base/state.ts';
import { actionNamesOf, allActionNames, LAUNCH } from '../../guard/action-names.ts';
import { combine, type Limits, limitsIn, limitsOfSession, stick } from '../../guard/limits.ts';
import { type Action, confirmingPolicy, judge, type Policy, readPolicy, type Verdict } from '../../guard/policy.ts';
import { wantsToAttach } from '../../hosts/host.ts';
import type { Session } from '../../session/session.ts';
import type { Settings } from '../../settings/table.ts';
import { allPowersOf, type BaseContext, type Command, powersOf, reachOf } from '../command.ts';
import type { Runtime } from '../runtime.ts';

type Input = Record<string, unknown>;
export type Circumstances = Pick<BaseContext, 'runtime' | 'caller' | 'settings'>;

/** Arguments of the browser that let a script or another program into its pages. */
const SCRIPTING_ARGUMENT = /^-+(load-extension|disable-extensions-except|remote-debugging-(port|address))/;

const namesKnownTo = stateOf((runtime: Runtime) => allActionNames(runtime.commands.values()));

/** Thrown before the action has had any effect. The pipeline turns it into a question. */
export class NeedsConfirmation extends ReinsError {
  readonly entries: string[];
  /** What `caller.approved` must hold for the action to go ahead. */
  readonly keys: string[];

  constructor(entries: string[], keys: string[]) {
    super('denied', `Action '${entries[0]}' needs a confirmation.`);
    this.entries = entries;
    this.keys = keys;
  }
}

export function limitsOf({ runtime, caller, settings }: Circumstances): Limits {
  const session = runtime.sessions.peek(settings.session);
  return combine(session && limitsOfSession(session), combine(caller.limits, limitsIn(settings)));
}

/** Files are read each time, so an edit holds from the next command. */
function policiesOf(context: Circumstances): Policy[] {
  const { policyFiles, confirmActions } = limitsOf(context);
  if (!policyFiles.length && !confirmActions.length) return [];
  const known = namesKnownTo(context.runtime);
  return [...policyFiles.map((path) => readPolicy(path, known)), confirmingPolicy(confirmActions, known)];
}

/** `subject` keeps a yes for one command from covering the commands that it runs. */
function enforce(policies: Policy[], actions: Action[], subject: string, { caller }: Circumstances): void {
  const waiting = new Set<string>();
  for (const verdict of actions.flatMap((action) => policies.map((policy) => judge(policy, action)))) {
    if (verdict.outcome === 'deny')
      throw new ReinsError(
        'denied',
        `Action '${verdict.entry}' denied by policy: ${verdict.reason}. Nothing was done.`,
      );
    if (verdict.outcome === 'confirm') for (const entry of verdict.entries) waiting.add(entry);
  }
  const keyOf = (entry: string) => `${subject}/${entry}`;
  const entries = [...waiting].filter((entry) => !caller.approved?.includes(keyOf(entry)));
  if (entries.length) throw new NeedsConfirmation(entries, entries.map(keyOf));
}

/** What starting a session with these settings does, whichever command starts it. */
function actionsOfLaunch(settings: Settings): Action[] {
  const { initScripts, restoreCheckFn, extensions, args, provider, plugins = [] } = settings;
  const runsScripts =
    initScripts?.length || restoreCheckFn || extensions?.length || args?.some((text) => SCRIPTING_ARGUMENT.test(text));
  const ofPlugins = plugins.flatMap(({ name, capabilities }) => [
    ...(capabilities.includes('launch.mutate') && !wantsToAttach(settings) ? [`plugin:${name}:launch.mutate`] : []),
    ...(name === provider ? [`plugin:${name}:browser.provider`] : []),
  ]);
  return [
    { powers: [], names: [LAUNCH] },
    { powers: [...(runsScripts ? ['eval'] : []), ...ofPlugins], names: [] },
  ];
}

/** An allowlist cannot be added to a running browser, and a file that asks for one is not overruled in silence. */
function checkFence({ runtime, settings }: Circumstances): void {
  const session = runtime.sessions.peek(settings.session);
  if (!session || !settings.allowedDomains || session.settings.allowedDomains) return;
  const message = `Session "${session.name}" was started without --allowed-domains. Nothing was done.`;
  throw new ReinsError('settings_mismatch', message, { hint: 'Close it first, or start another with --session NAME.' });
}

export function permit(command: Command, input: Input, context: Circumstances): void {
  const { runtime, settings } = context;
  const powers = powersOf(command, input);
  if (command.scope === 'local' && !powers.length && command.effect === 'read') return;
  let policies: Policy[];
  try {
    policies = policiesOf(context);
  } catch (error) {
    if (command.toleratesBadPolicy || command.toleratesBadConfig) return;
    throw error;
  }
  const usesSession = command.scope === 'session' || command.scope === 'tab' || command.usesSession?.(input);
  if (usesSession) checkFence(context);
  if (!policies.length) return;
  const actions: Action[] = [{ powers, names: actionNamesOf(command.words, input) }];
  const lacksSession = usesSession && !runtime.sessions.peek(settings.session);
  const starts = command.starts || wantsToAttach(settings);
  if (lacksSession && starts) actions.push(...actionsOfLaunch(settings));
  if (settings.headers && (powers.includes('navigate') || powers.includes('read')))
    actions.push({ powers: ['network'], names: ['headers'] });
  try {
    enforce(policies, actions, command.words, context);
  } catch (error) {
    // Nobody need be asked about a command that is about to find no browser.
    if (!(error instanceof NeedsConfirmation && lacksSession && !starts)) throw error;
  }
}

/** Whether a command that uses no session could have to wait for a confirmation, which only a daemon can keep. */
export function mayHaveToWait(command: Command, { actionPolicy, confirmActions }: Settings): boolean {
  // A plugin's powers are not among the declared ones.
  const hasPowers = allPowersOf(command).length > 0 || (reachOf(command) !== 'session' && !command.alwaysAnswers);
  return command.scope === 'daemon' && hasPowers && (actionPolicy ?? confirmActions) !== undefined;
}

/** `action` is `plugin:NAME:CAPABILITY`. */
export function permitPlugin(action: string, context: Circumstances): void {
  enforce(policiesOf(context), [{ powers: [action], names: [] }], 'plugin', context);
}

function outcomesFor(action: Action, context: Circumstances): Verdict['outcome'][] {
  try {
    return policiesOf(context).map((policy) => judge(policy, action).outcome);
  } catch {
    // `permit` tells of the fault.
    return ['deny'];
  }
}

/** A change report shows the page as a snapshot does, so it needs the same leave. */
const mayShowPage = (context: Circumstances) =>
  outcomesFor({ powers: ['snapshot'], names: [] }, context).every((outcome) => outcome === 'allow');

/** Leaves the call's limits with the session, for later commands and for what its pages do by themselves. */
export function bindSession(session: Session, context: Circumstances): void {
  stick(session, limitsOf(context));
  session.downloads.isRefusing = outcomesFor({ powers: ['download'], names: [] }, context).includes('deny');
}

/** The caller and settings that a command runs with. A step inherits the limits of its batch, whatever it says. */
export function underLimits(context: Circumstances): Pick<BaseContext, 'caller' | 'settings'> {
  const { caller, settings } = context;
  const limits = combine(caller.limits, limitsIn(settings));
  return {
    caller: { ...caller, limits },
    settings: {
      ...settings,
      allowedDomains: limits.allowlists[0],
      actionPolicy: limits.policyFiles[0],
      report: settings.report && mayShowPage(context),
    },
  };
}

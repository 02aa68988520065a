// Holds a call against the policies of its caller and its session, before anything starts.

import { ReinsError, toReinsError } from '../../base/errors.ts';
import { stateOf } from '../../base/state.ts';
import { wantsToAttach } from '../../hosts/host.ts';
import type { PluginCaller } from '../../hosts/plugins/call.ts';
import { SEND } from '../../security/categories.ts';
import { type Action, confirmingPolicy, judge, type Policy, readPolicy, type Verdict } from '../../security/policy.ts';
import type { Settings } from '../../settings/table.ts';
import type { CallContext } from '../command.ts';
import { allPowersOf, type Command, isExempt, powersOf, reachOf, usesSession } from '../command.ts';
import { limitsOf } from '../limits.ts';
import type { Runtime } from '../runtime.ts';

type Input = Record<string, unknown>;

/** Arguments of the browser that let a script or another program into its pages. */
const SCRIPTING_ARGUMENT = /^-+(load-extension|disable-extensions-except|remote-debugging-(port|address))/;

/** Starting a session, whichever command does it. */
const LAUNCH = 'launch';

/** Besides its categories, a policy may name a command by its words joined with _, or by its `policyNames`. */
export function policyNamesOf({ words, policyNames = [] }: Command, input?: Input): string[] {
  const others = Array.isArray(policyNames) ? policyNames : input ? policyNames.of(input) : policyNames.all;
  return [words.replace(/[ -]/g, '_'), ...others];
}

export const allPolicyNames = (commands: Command[]) =>
  new Set([LAUNCH, ...commands.flatMap((each) => policyNamesOf(each))]);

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

/** By path: each policy as the latest command under it found it, or why it could not be read. */
const policyFilesOf = stateOf((_: Runtime) => new Map<string, Policy | ReinsError>());

/** Each command does this first, so an edit holds from the next one. */
export async function readPolicies(context: CallContext): Promise<void> {
  const { runtime } = context;
  for (const path of limitsOf(context).policyFiles) {
    const known = allPolicyNames([...runtime.commands.values()]);
    policyFilesOf(runtime).set(path, await readPolicy(path, known).catch(toReinsError));
  }
}

function policiesOf(context: CallContext): Policy[] {
  const { policyFiles, confirmActions } = limitsOf(context);
  if (!policyFiles.length && !confirmActions.length) return [];
  const ofFiles = policyFiles.map((path) => {
    const policy = policyFilesOf(context.runtime).get(path) ?? new ReinsError('denied', `${path} has not been read.`);
    if (policy instanceof ReinsError) throw policy;
    return policy;
  });
  return [...ofFiles, confirmingPolicy(confirmActions, allPolicyNames([...context.runtime.commands.values()]))];
}

/** `subject` keeps a yes for one command from covering the commands that it runs. */
function enforce(policies: Policy[], actions: Action[], subject: string, { caller }: CallContext): void {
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
function checkAllowlistIsInForce({ runtime, settings }: CallContext): void {
  const session = runtime.sessions.peek(settings.session);
  if (!session || !settings.allowedDomains || session.settings.allowedDomains) return;
  const message = `Session "${session.name}" was started without --allowed-domains. Nothing was done.`;
  throw new ReinsError('settings_mismatch', message, { hint: 'Close it first, or start another with --session NAME.' });
}

export function checkPolicy(command: Command, input: Input, context: CallContext): void {
  const { runtime, settings } = context;
  const powers = powersOf(command, input);
  if (command.scope === 'local' && !powers.length && command.effect === 'read') return;
  let policies: Policy[];
  try {
    policies = policiesOf(context);
  } catch (error) {
    if (isExempt(command, 'badPolicy') || isExempt(command, 'badConfig')) return;
    throw error;
  }
  const needsSession = usesSession(command, input);
  if (needsSession) checkAllowlistIsInForce(context);
  if (!policies.length) return;
  const actions: Action[] = [{ powers, names: policyNamesOf(command, input) }];
  const lacksSession = needsSession && !runtime.sessions.peek(settings.session);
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
  const hasPowers =
    allPowersOf(command).length > 0 || (reachOf(command) !== 'session' && !isExempt(command, 'capacity'));
  return command.scope === 'daemon' && hasPowers && (actionPolicy ?? confirmActions) !== undefined;
}

/** On whose behalf a command calls a plugin. Each call meets the policy as `plugin:NAME:CAPABILITY`. */
export function pluginCallerOf(context: CallContext): PluginCaller {
  const { settings, caller } = context;
  const authorize = (action: string) =>
    enforce(policiesOf(context), [{ powers: [action], names: [] }], 'plugin', context);
  return { settings, cwd: caller.cwd, env: caller.env, authorize };
}

function outcomesFor(action: Action, context: CallContext): Verdict['outcome'][] {
  try {
    return policiesOf(context).map((policy) => judge(policy, action).outcome);
  } catch {
    // `checkPolicy` tells of the fault.
    return ['deny'];
  }
}

/** A change report shows the page as a snapshot does, so it needs the same leave. */
export const mayShowPage = (context: CallContext) =>
  outcomesFor({ powers: ['snapshot'], names: [] }, context).every((outcome) => outcome === 'allow');

/** A denial also holds for downloads that a click or the page itself starts. */
export const mayDownload = (context: CallContext) =>
  !outcomesFor({ powers: ['download'], names: [] }, context).includes('deny');

/** What becomes of a request that sends something. An allow list that leaves the category out does not stop a form. */
export function outcomeOfSending(context: CallContext): Verdict['outcome'] {
  const policies = policiesOf(context);
  return (['deny', 'confirm'] as const).find((list) => policies.some((policy) => policy[list].has(SEND))) ?? 'allow';
}

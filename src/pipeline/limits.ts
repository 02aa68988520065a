// The limits that hold for a call. They come from the call, from what it is a step of and from its session, and add up.
import { combine, type Limits, limitsIn } from '../security/limits.ts';
import { type Framing, newBoundary } from '../security/page-text.ts';
import type { Session } from '../session/session.ts';
import type { BaseContext, CallContext, Command } from './command.ts';
import type { Redactor } from './redact.ts';

export function limitsOf({ runtime, caller, settings }: CallContext): Limits {
  return combine(runtime.sessions.peek(settings.session)?.limits, combine(caller.limits, limitsIn(settings)));
}

/** The caller and settings that a command runs with. A step inherits the limits of its batch, whatever it says. */
export function inheritLimits({ caller, settings }: CallContext): Pick<BaseContext, 'caller' | 'settings'> {
  const limits = combine(caller.limits, limitsIn(settings));
  return {
    caller: { ...caller, limits },
    settings: { ...settings, allowedDomains: limits.allowlists[0], actionPolicy: limits.policyFiles[0] },
  };
}

/** A policy or a confirmation that a later command brings stays with the session. How one reply is printed does not. */
export function persistLimits(session: Session, context: CallContext): void {
  const { policyFiles, confirmActions, confirmInteractive } = limitsOf(context);
  session.limits = combine(session.limits, { ...session.limits, policyFiles, confirmActions, confirmInteractive });
}

/** How the command's page text is to be set apart and cut, if at all. `data` may name an address that it came from. */
export function framingOf(
  command: Command,
  context: CallContext,
  redactor: Redactor,
  data?: object,
): Framing | undefined {
  const { contentBoundaries, maxOutput } = limitsOf(context);
  if (command.output === 'own' || (!contentBoundaries && !Number.isFinite(maxOutput))) return undefined;
  const { session: name, tab } = context.settings;
  const session = context.runtime.sessions.peek(name);
  const fetched = data && 'finalUrl' in data ? String(data.finalUrl) : undefined;
  const url = fetched ?? (tab === undefined ? session?.active : session?.lookUpTab(tab))?.page.url;
  return {
    boundary: contentBoundaries ? newBoundary(redactor.mask(url)) : undefined,
    maxOutput,
    isSessionsMost: session?.limits.maxOutput === maxOutput,
  };
}

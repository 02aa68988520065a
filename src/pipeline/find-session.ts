// The part of the pipeline that finds a command's session and tab, starting or restoring them if need be.

import { isDeepStrictEqual } from 'node:util';
import { ReinsError } from '../base/errors.ts';
import { wantsToAttach } from '../hosts/host.ts';
import { adviceOnLostSession, rejoinTab, watchFrontTab } from '../session/attached-tabs.ts';
import { restoreTab, takeIsUnseen } from '../session/recovery/restore-tabs.ts';
import type { Session } from '../session/session.ts';
import type { Tab } from '../session/tab.ts';
import { resolveSettings } from '../settings/resolve.ts';
import { optionOf, SETTING_ENTRIES, type SettingKey } from '../settings/table.ts';
import type { BaseContext, Command, SessionContext } from './command.ts';
import { powersOf } from './command.ts';

const FIXED = SETTING_ENTRIES.filter(([, { fixed }]) => fixed);
/** Of the settings of a launch, those that can be applied to a browser that is already running. */
const WHEN_ATTACHED: SettingKey[] = ['userAgent', 'ignoreHttpsErrors', 'allowFileAccess'];

async function noteStart(session: Session, { settings, sources, caller, warn }: BaseContext): Promise<void> {
  if (session.settingsWithoutOptions) return;
  session.settingsWithoutOptions = {};
  try {
    const again = await resolveSettings({ config: settings.config }, caller.cwd, caller.env, { takesPipe: false });
    session.settingsWithoutOptions = again.settings;
  } catch {
    // Only a value that an option overruled can be at fault, or a pipe that has been read.
  }
  if (!wantsToAttach(session.settings)) {
    const advice = adviceOnLostSession(settings, caller.env, true);
    if (advice) warn(`${advice}, after \`reins close\`. For now it has a new browser, without their logins.`);
    return;
  }
  for (const [key, { fixed }] of FIXED) {
    const source = sources[key];
    // A variable that names the usual browser says nothing about this session.
    if (fixed !== 'browser' || !source || (key === 'executablePath' && !source.startsWith('-'))) continue;
    if (!WHEN_ATTACHED.includes(key)) warn(`${optionOf(key)} has no effect on a browser that is already running.`);
  }
}

/** A setting that is left out means the session's. One that is given must agree with it. */
function checkSettings(session: Session, { settings, sources, warn }: BaseContext): void {
  const differing = FIXED.flatMap(([key]) => {
    const source = sources[key];
    if (!source || isDeepStrictEqual(settings[key], session.settings[key])) return [];
    const wasOverruled =
      !source.startsWith('-') && isDeepStrictEqual(settings[key], session.settingsWithoutOptions?.[key]);
    if (wasOverruled) return [];
    if (!/[\\/]/.test(source)) return source;
    // A file applies to whatever is run in its folder, so it is no reason to refuse.
    warn(`"${key}" in ${source} is not in effect: the session started with another value.`);
    return [];
  });
  if (!differing.length) return;
  const close = session.name === 'default' ? 'reins close' : `reins --session ${session.name} close`;
  throw new ReinsError(
    'settings_mismatch',
    `Session "${session.name}" is running with another value of ${differing.join(', ')}. Nothing was done.`,
    { hint: `Leave that out, run \`${close}\` first, or start another session with --session NAME.` },
  );
}

export async function findSession(starts: boolean, context: BaseContext): Promise<Session> {
  const { op, runtime, settings, sources, caller } = context;
  const { sessions } = runtime;
  const running = sessions.peek(settings.session);
  if (running) checkSettings(running, context);
  const session =
    starts || wantsToAttach(settings)
      ? await sessions.ensure(op, { settings, cwd: caller.cwd, env: caller.env })
      : await sessions.find(op, settings.session);
  if (!session) {
    const which = settings.session === 'default' ? '' : ` in session "${settings.session}"`;
    const advice = adviceOnLostSession(settings, caller.env, false) ?? 'Start one with `reins open URL`';
    throw new ReinsError('no_browser', `No browser is open${which}.`, { hint: `${advice}.` });
  }
  if (session.settings === settings) await noteStart(session, context);
  else if (session !== running) checkSettings(session, context);
  session.isPinned = settings.pinTab ?? session.isPinned;
  if (sources.maxTabs) session.maxTabs = settings.maxTabs;
  return session;
}

/** The tab itself, or its replacement if its page has crashed or was cut off. */
export async function restoreIfCrashed({ op, session }: SessionContext, tab: Tab): Promise<Tab> {
  if (tab.isCutOff) return rejoinTab(op, session, tab);
  const alive = tab.hasCrashed ? await restoreTab(op, session, tab) : tab;
  if (!alive)
    throw new ReinsError('crashed', 'The page crashed.', { hint: 'Reload it in the browser, and attach again.' });
  return alive;
}

export async function findTab(command: Command, input: Record<string, unknown>, context: SessionContext): Promise<Tab> {
  const { op, session, settings } = context;
  const { starts = false, effect } = command;
  const navigates = effect === 'write' && powersOf(command, input).includes('navigate');
  if (!starts && settings.tab === undefined) await watchFrontTab(op, session);
  const tab = await restoreIfCrashed(context, await session.tabFor(op, settings.tab, starts));
  if (tab.standing === 'watched' && navigates) {
    throw new ReinsError('denied', `Tab ${tab.id} is the person's own, so Reins does not navigate it.`, {
      hint: `Take it over with \`reins attach ${tab.id}\`, or open another with \`reins tab new URL\`.`,
    });
  }
  // What was typed into the old page is gone, so an action could submit an empty form.
  if (takeIsUnseen(tab) && effect === 'write' && !navigates && !starts) {
    throw new ReinsError('crashed', `Tab ${tab.id} was loaded again after a crash or an upgrade. Nothing was done.`, {
      hint: 'Look at it with `reins snapshot -i`, then carry on.',
    });
  }
  return tab;
}

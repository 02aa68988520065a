// The preferences of a launched Firefox.
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { ReinsError } from '../../base/errors.ts';
import { exists, firstThatExists, readNamedFile } from '../../base/named-file.ts';
import type { Settings } from '../../settings/table.ts';

export type Preferences = Record<string, string | number | boolean>;

const MARK = '// Written by Reins at each launch.';
const FINE_POINTER_THAT_HOVERS = 6;
const COLOR_SCHEMES = { dark: 0, light: 1, 'no-preference': 1 };

const off = (...names: string[]) => Object.fromEntries(names.map((name) => [name, false]));

const ALWAYS: Preferences = {
  // Nothing that the user didn't ask for: no first-run pages, updates, reports or look-ups.
  ...off('network.captive-portal-service.enabled', 'network.connectivity-service.enabled', 'app.normandy.enabled'),
  ...off('dom.push.connection.enabled', 'datareporting.policy.dataSubmissionEnabled', 'browser.newtabpage.enabled'),
  ...off('media.gmp-manager.updateEnabled', 'extensions.update.enabled', 'browser.aboutwelcome.enabled'),
  'services.settings.server': 'data:,#remote-settings-dummy/v1',
  'browser.region.network.url': '',
  'browser.startup.page': 0,
  'network.trr.mode': 5,
  // Every tab works like the one in front: each has a window, and none is kept frozen in the history.
  'browser.link.open_newwindow': 2,
  'browser.sessionhistory.max_total_viewers': 0,
  'dom.min_background_timeout_value': 4,
  'layout.throttled_frame_rate': 60,
  ...off('dom.timeout.enable_budget_timer_throttling', 'general.smoothScroll', 'dom.security.https_first'),
  ...off('browser.download.alwaysOpenPanel', 'dom.ipc.processPrelaunch.enabled'),
  'dom.confirm_repost.testing.always_accept': true,
  // A session's proxy names the addresses that bypass it, and a kept profile forgets an earlier one.
  'network.proxy.allow_hijacking_localhost': true,
  'network.proxy.failover_direct': false,
  'network.proxy.type': 5,
};

/** Each preference is written whether on or off, since a profile that is kept remembers the last launch. */
export function preferencesFor({ headed, hideScrollbars, allowFileAccess, colorScheme }: Settings): Preferences {
  return {
    ...ALWAYS,
    // Remote control would otherwise turn this off.
    'security.fileuri.strict_origin_policy': !allowFileAccess,
    'layout.css.prefers-color-scheme.content-override': colorScheme ? COLOR_SCHEMES[colorScheme] : 2,
    'ui.useOverlayScrollbars': Number(!headed && hideScrollbars),
    // With no window, nobody could close the print dialog, which blocks its tab.
    'print.enabled': headed,
    'media.volume_scale': headed ? '1.0' : '0.0',
    // Without a mouse, pages that ask `(hover: hover)` would act as on a touch screen.
    'ui.primaryPointerCapabilities': FINE_POINTER_THAT_HOVERS,
    'ui.allPointerCapabilities': FINE_POINTER_THAT_HOVERS,
  };
}

/** Firefox copies these preferences into the profile for good, so a person's own is never used. */
export async function checkProfile(folder: string): Promise<void> {
  const ours = join(folder, 'user.js');
  const isForeign = (await exists(ours))
    ? !String(await readNamedFile(ours, 1).catch(() => '')).startsWith(MARK)
    : await firstThatExists(['prefs.js', 'Local State'].map((name) => join(folder, name)));
  if (!isForeign) return;
  throw new ReinsError('usage', `${folder} is a profile that Reins did not make for Firefox, and would be changed.`, {
    hint: 'Name a new folder. To use your own Firefox, start it with --remote-debugging-port 9222 and add --cdp 9222.',
  });
}

export async function writeProfile(folder: string, preferences: Preferences): Promise<void> {
  await mkdir(folder, { recursive: true, mode: 0o700 });
  const lines = Object.entries(preferences).map((pair) => `user_pref(${JSON.stringify(pair).slice(1, -1)});`);
  await writeFile(join(folder, 'user.js'), `${[MARK, ...lines].join('\n')}\n`);
}

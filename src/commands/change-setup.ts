// How commands change the set-up of a session's pages.
import { lowerCased } from '../base/headers.ts';
import { originOf } from '../base/urls.ts';
import { pageSetupOf, type SetupChange } from '../session/network/page-setup.ts';
import type { TabContext } from './command.ts';

/** Changes the whole session, or with `--tab` only that tab and its popups. */
export function changeSetup({ op, session, tab, settings }: TabContext, change: SetupChange): Promise<void> {
  return pageSetupOf(session).change(op, tab, settings.tab !== undefined, change);
}

/** Ties the `headers` setting to the origin of a URL that the caller named. An empty object unties it. */
export async function scopeHeaders(context: TabContext, url: string): Promise<void> {
  const { headers } = context.settings;
  const origin = originOf(url);
  if (!headers || !origin) return;
  await changeSetup(context, ({ headersByOrigin: { [origin]: _, ...others } }) => ({
    headersByOrigin: Object.keys(headers).length ? { ...others, [origin]: lowerCased(headers) } : others,
  }));
}

// How commands change the set-up of a session's pages.
import { ReinsError } from '../base/errors.ts';
import { lowerCased } from '../base/headers.ts';
import { originOf } from '../base/urls.ts';
import type { SetupChange } from '../session/network/page-setup.ts';
import type { Tab } from '../session/tab.ts';
import { type Command, powersOf, type TabContext, valuesOfKind } from './command.ts';

export function checkMayChange(tab: Tab): void {
  if (tab.standing !== 'watched') return;
  throw new ReinsError('denied', `Tab ${tab.id} is the person's own, so Reins does not change how it works.`, {
    hint: `Take it over with \`reins attach ${tab.id}\`, or open another with \`reins tab new\`.`,
  });
}

/** Changes the whole session, or with `--tab` only that tab and its popups. */
export function changeSetup({ op, session, tab, settings }: TabContext, change: SetupChange): Promise<void> {
  checkMayChange(tab);
  return session.pageSetup.change(op, tab, settings.tab !== undefined, change);
}

/** Ties the `headers` setting to the origin of each URL that a command is about to open. `{}` unties it. */
export async function scopeHeaders(command: Command, input: Record<string, unknown>, context: TabContext) {
  const { settings, sources } = context;
  const { headers } = settings;
  if (!headers) return;
  const urls = powersOf(command, input).includes('navigate') ? valuesOfKind(command, input, 'url') : [];
  const origins = urls.flatMap((url) => originOf(url) ?? []);
  if (!origins.length && sources.headers === '--headers')
    context.warn('--headers had no effect: it goes with a web address to open.');
  for (const origin of origins) {
    await changeSetup(context, ({ headersByOrigin: { [origin]: _, ...others } }) => ({
      headersByOrigin: Object.keys(headers).length ? { ...others, [origin]: lowerCased(headers) } : others,
    }));
  }
}

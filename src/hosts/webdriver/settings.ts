// A setting that a WebDriver browser cannot honour is refused, never ignored.
import { isDeepStrictEqual } from 'node:util';
import { ReinsError } from '../../base/errors.ts';
import { kebabCase } from '../../base/text.ts';
import { SETTING_ENTRIES, type Settings } from '../../settings/table.ts';

/** Settings of a session that need the engine's help. All those of a browser do. */
const NEED_THE_ENGINE = new Set([
  ...['cdp', 'cdpHeaders', 'autoConnect', 'isolated', 'proxy', 'proxyBypass', 'allowedDomains'],
  ...['colorScheme', 'initScripts', 'enable', 'downloadPath', 'state', 'restore', 'sessionName'],
]);

/** They choose the browser, or ask for what it does anyway. */
const ALWAYS_MET = ['engine', 'provider', 'headed', 'webmcp'];

export function refuseUnsupported(settings: Settings, browser: string, met: (keyof Settings)[]): void {
  const unmet = SETTING_ENTRIES.filter(([key, { fixed, value }]) => {
    const isGiven =
      settings[key] !== false && !isDeepStrictEqual(settings[key], value.schema.safeParse(undefined).data);
    return isGiven && (fixed === 'browser' || NEED_THE_ENGINE.has(key)) && ![...ALWAYS_MET, ...met].includes(key);
  });
  if (!unmet.length) return;
  const options = unmet.map(([key, { option }]) => `--${option ?? kebabCase(key)}`).join(', ');
  throw new ReinsError('unsupported', `${browser} cannot honour ${options}. Nothing was started.`, {
    hint: 'Leave that out, also from variables and config files, or use --engine chrome.',
  });
}

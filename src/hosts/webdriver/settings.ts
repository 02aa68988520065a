// A setting that a WebDriver browser cannot honour is refused, never ignored.
import { isDeepStrictEqual } from 'node:util';
import { ReinsError } from '../../base/errors.ts';
import { kebabCase } from '../../base/text.ts';
import { SETTING_ENTRIES, type Settings } from '../../settings/table.ts';

/** The per-session settings that need the engine's support. Every per-browser setting needs it too. */
const NEED_THE_ENGINE = new Set([
  'cdp',
  'cdpHeaders',
  'autoConnect',
  'isolated',
  'proxy',
  'proxyBypass',
  'allowedDomains',
  'colorScheme',
  'initScripts',
  'enable',
  'downloadPath',
  'state',
  'restore',
  'sessionName',
]);

/** These settings choose the browser, or ask for what it does anyway. */
const ALWAYS_SUPPORTED = ['engine', 'provider', 'headed', 'webmcp'];

export function refuseUnsupported(settings: Settings, browser: string, supported: (keyof Settings)[]): void {
  const unsupported = SETTING_ENTRIES.filter(([key, { fixed, value }]) => {
    const isGiven =
      settings[key] !== false && !isDeepStrictEqual(settings[key], value.schema.safeParse(undefined).data);
    return (
      isGiven && (fixed === 'browser' || NEED_THE_ENGINE.has(key)) && ![...ALWAYS_SUPPORTED, ...supported].includes(key)
    );
  });
  if (!unsupported.length) return;
  const options = unsupported.map(([key, { option }]) => `--${option ?? kebabCase(key)}`).join(', ');
  throw new ReinsError('unsupported', `${browser} cannot honour ${options}. Nothing was started.`, {
    hint: 'Leave that out, also from variables and config files, or use --engine chrome.',
  });
}

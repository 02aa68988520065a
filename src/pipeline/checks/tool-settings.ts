// What a model's tool call may ask for. It can tighten the limits that its server was started with, never loosen them.

import { isDeepStrictEqual } from 'node:util';
import { ReinsError } from '../../base/errors.ts';
import { isLoopback } from '../../base/urls.ts';
import { isAllowedHost } from '../../security/allowlist.ts';
import type { ResolvedSettings } from '../../settings/resolve.ts';
import type { SettingKey } from '../../settings/table.ts';
import { optionOf, SETTING_ENTRIES } from '../../settings/table.ts';
import { parametersOf } from '../command.ts';
import type { Call } from '../execute.ts';

export type ServerSettings = Pick<ResolvedSettings, 'settings' | 'sources'>;

/** Gives the reason for a refusal. `limit` is undefined where the server's starter set nothing. */
type Rule = (asked: unknown, limit: unknown) => string | false;

const free: Rule = () => false;
const unlessSet: Rule = (_, limit) => limit !== undefined && 'the server was started with another value';
/** 0 stands for no limit. */
const atMost: Rule = (asked, limit) =>
  Boolean(limit) && !(asked && Number(asked) <= Number(limit)) && `the server allows at most ${limit}`;
const onlyOn: Rule = (asked, limit) => asked !== true && limit === true && 'the server was started with it on';

const within: Rule = (asked, limit) => {
  // A pattern with a star is covered only by another with one.
  const covers = (pattern: string) => isAllowedHost(limit as string[], pattern);
  return limit !== undefined && !(asked as string[]).every(covers) && `the server allows only ${limit}`;
};

function onLoopback(endpoint: unknown): string | false {
  const text = String(endpoint).trim();
  const host = /^(\d+|extension(:\w*)?)$/.test(text)
    ? 'localhost'
    : URL.parse(text.includes('://') ? text : `http://${text}`)?.hostname;
  return !isLoopback(host ?? '') && 'a tool call may attach only to a browser on this machine';
}

const each = (keys: string, rule: Rule) => keys.split(' ').map((key) => [key, rule] as const);

/** A setting that is not listed here cannot be set by a tool call at all. */
const RULES = new Map<string, Rule>([
  ...each('session tab json debug report settle settleMs inputMode annotate screenshotFormat screenshotQuality', free),
  ...each('namespace who headed userAgent colorScheme hideScrollbars webgpu webmcp enable noAutoDialog', unlessSet),
  ...each('screenshotDir autoConnect restore restoreSave restoreCheckUrl restoreCheckText', unlessSet),
  ['allowedDomains', within],
  ['confirmActions', unlessSet],
  ...each('timeout idleTimeout reportTokens maxOutput', atMost),
  ...each('strict isolated pinTab contentBoundaries', onlyOn),
  ['cdp', (asked, limit) => unlessSet(asked, limit) || onLoopback(asked)],
]);

export const mayBeSetByTool = (key: string) => RULES.has(key);

function checkOptions(options: Call['options'], { settings, sources }: ServerSettings): void {
  for (const [key, { value }] of SETTING_ENTRIES) {
    if (options[key] === undefined) continue;
    const asked = value.check(options[key], optionOf(key));
    if (isDeepStrictEqual(asked, settings[key])) continue;
    const rule = RULES.get(key) ?? (() => 'only whoever starts the server can');
    const reason = rule(asked, sources[key] ? settings[key] : undefined);
    if (reason) throw new ReinsError('denied', `This call cannot set ${optionOf(key)}: ${reason}. Nothing was done.`);
  }
}

/** Refuses a call that would loosen a limit, and gives it the defaults that suit a model. */
export function checkToolSettings(call: Call, server: ServerSettings): Call {
  const { command, options } = call;
  const input = { ...call.input };
  checkOptions(options, server);
  for (const [key, { traits }] of Object.entries(parametersOf(command))) {
    const { setting, defaultForModels: fallback } = traits;
    if (setting) checkOptions({ [setting]: input[key] }, server);
    if (fallback) input[key] ??= options[fallback] ?? server.settings[fallback as SettingKey];
  }
  return { ...call, input };
}

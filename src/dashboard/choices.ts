// Where a new session's browser can come from.
import { BUILT_IN_PROVIDERS } from '../hosts/providers/index.ts';
import { SETTINGS } from '../settings/table.ts';
import type { State } from './protocol.ts';

/** The form only suggests these providers, since a plugin may add another. */
export const CHOICES: State['choices'] = {
  engines: [...(SETTINGS.engine.value.traits.choices ?? [])],
  providers: [...BUILT_IN_PROVIDERS.keys()].filter((name) => name !== 'browseruse').concat('ios'),
};

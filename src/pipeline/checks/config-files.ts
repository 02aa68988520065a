// A command that writes a file, such as `download`, could otherwise replace the limits that it runs under.

import { stat } from 'node:fs/promises';
import { join } from 'node:path';
import { ReinsError } from '../../base/errors.ts';
import { reinsHome, userHome } from '../../base/home.ts';
import { oneLine } from '../../base/text.ts';
import type { CallContext } from '../command.ts';
import { limitsOf } from '../limits.ts';

/** The same for every link to a file, and every spelling of its path. */
async function identityOf(path: string): Promise<string> {
  try {
    const { dev, ino } = await stat(path, { bigint: true });
    return `${dev} ${ino}`;
  } catch {
    return path.toLowerCase();
  }
}

export async function checkNotConfigFile(paths: string[], context: CallContext): Promise<void> {
  const { allowlists, policyFiles, confirmActions } = limitsOf(context);
  if (!paths.length || !(allowlists.length || policyFiles.length || confirmActions.length)) return;
  const { cwd, env } = context.caller;
  const configs = [
    ...[join(cwd, 'reins.json'), join(cwd, 'agent-browser.json'), context.settings.config ?? []].flat(),
    ...[join(reinsHome(env), 'config.json'), join(userHome(env), '.agent-browser', 'config.json')],
  ];
  const own = new Set(await Promise.all([...policyFiles, ...configs].map(identityOf)));
  const identities = await Promise.all(paths.map(identityOf));
  const path = paths[identities.findIndex((identity) => own.has(identity))];
  if (path)
    throw new ReinsError(
      'denied',
      `${oneLine(path)} can set the limits that this command runs under. Nothing was done.`,
      {
        hint: 'Choose another file.',
      },
    );
}

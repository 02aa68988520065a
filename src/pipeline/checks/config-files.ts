// A command that writes a file, such as `download`, could otherwise replace the limits that it runs under.

import { statSync } from 'node:fs';
import { join } from 'node:path';
import { ReinsError } from '../../base/errors.ts';
import { reinsHome, userHome } from '../../base/home.ts';
import { oneLine } from '../../base/text.ts';
import type { CallContext } from '../command.ts';
import { limitsOf } from '../limits.ts';

/** The same for every link to a file, and every spelling of its path. */
function identityOf(path: string): string {
  try {
    const { dev, ino } = statSync(path, { bigint: true });
    return `${dev} ${ino}`;
  } catch {
    return path.toLowerCase();
  }
}

export function checkNotConfigFile(paths: string[], context: CallContext): void {
  const { allowlists, policyFiles, confirmActions } = limitsOf(context);
  if (!paths.length || !(allowlists.length || policyFiles.length || confirmActions.length)) return;
  const { cwd, env } = context.caller;
  const configs = [
    ...[join(cwd, 'reins.json'), join(cwd, 'agent-browser.json'), context.settings.config ?? []].flat(),
    ...[join(reinsHome(env), 'config.json'), join(userHome(env), '.agent-browser', 'config.json')],
  ];
  const own = new Set([...policyFiles, ...configs].map(identityOf));
  const path = paths.find((each) => own.has(identityOf(each)));
  if (path)
    throw new ReinsError(
      'denied',
      `${oneLine(path)} can set the limits that this command runs under. Nothing was done.`,
      {
        hint: 'Choose another file.',
      },
    );
}

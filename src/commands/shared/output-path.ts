import { join } from 'node:path';
import { reinsHome } from '../../base/home.ts';
import type { BaseContext } from '../../pipeline/command.ts';
import { stampedName } from '../../store/files.ts';

/** Where a file goes that was given no path, such as ~/.reins/traces/trace-2031-03-09T17-45-00-123.json. */
export function newOutputPath({ caller }: BaseContext, kind: string, extension: string): string {
  return join(reinsHome(caller.env), `${kind}s`, stampedName(kind, extension));
}

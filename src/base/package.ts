import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** In a kept copy of the code (client/code-copy.ts), this file names the package that it came from. */
export const ORIGIN_FILE = 'installed-at';

let root: string | undefined;

/** A file of the installed package. The built code runs from dist/lib. */
export function packagePath(path: string): string {
  if (!root) {
    const own = fileURLToPath(new URL('../..', import.meta.url));
    root = existsSync(join(own, ORIGIN_FILE)) ? readFileSync(join(own, ORIGIN_FILE), 'utf8') : own;
  }
  return join(root, path);
}

/** By the three numbers alone. */
export function isLaterVersion(one: string, other: string): boolean {
  const numbersOf = (version: string) => version.replace(/[-+].*/, '');
  return numbersOf(one).localeCompare(numbersOf(other), 'en', { numeric: true }) > 0;
}

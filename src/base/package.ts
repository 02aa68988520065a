import { fileURLToPath } from 'node:url';

/** A file that ships with the package. The built code runs from dist/lib. */
export function packagePath(path: string): string {
  return fileURLToPath(new URL(`../../${path}`, import.meta.url));
}

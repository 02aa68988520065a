// The scripts that several engines run to reach a site's storage.
import type { StorageItem } from './capabilities.ts';

const SEED = `(origin, items) => {
  if (window !== top || location.origin !== origin) return;
  for (const { name, value } of items) if (sessionStorage.getItem(name) === null) sessionStorage.setItem(name, value);
}`;

/** Gives a new document of that origin the items that its sessionStorage lacks. */
export const seedScript = (origin: string, items: StorageItem[]) => `(${SEED})(...${JSON.stringify([origin, items])})`;

/** Runs a function's body. Its value comes back as JSON text, which every protocol carries unchanged. */
export async function runAsJson(body: string, evaluate: (expression: string) => Promise<unknown>): Promise<unknown> {
  const json = await evaluate(`(async () => JSON.stringify([await (async () => { ${body}\n})()]))()`);
  return (JSON.parse(json as string) as unknown[])[0];
}

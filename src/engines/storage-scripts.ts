// The scripts that several engines run to reach a site's storage.
import type { StorageArea, StorageAreaName, StorageItem } from './capabilities.ts';
import type { FrameInfo, PageDriver } from './driver.ts';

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

/** A frame's storage, reached by `runInFrame`, which runs the body of a function there. */
export function scriptedArea(
  page: PageDriver,
  frame: FrameInfo,
  name: StorageAreaName,
  runInFrame: (body: string) => Promise<unknown>,
): StorageArea {
  const run = <T>(body: string) => runInFrame(`const area = ${name}Storage; ${body}`) as Promise<T>;
  return {
    isPartitioned: frame.parentId !== undefined && URL.parse(frame.url)?.host !== URL.parse(page.mainFrame.url)?.host,
    items: () =>
      run<StorageItem[]>(`return Array.from({ length: area.length }, (_, index) => area.key(index))
        .map((name) => ({ name, value: area.getItem(name) }))`),
    set: (item) => run(`area.setItem(${JSON.stringify(item.name)}, ${JSON.stringify(item.value)})`),
    remove: (key) => run(`area.removeItem(${JSON.stringify(key)})`),
    clear: () => run('area.clear()'),
  };
}

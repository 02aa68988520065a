import { arg } from '../../base/argument.ts';
import { hasCode, ReinsError } from '../../base/errors.ts';
import { count, oneLine, quote } from '../../base/text.ts';
import type { StorageArea, StorageAreaName } from '../../engines/capabilities.ts';
import { need } from '../../engines/capabilities.ts';
import { ACTS_ON_TAB, command, READS_TAB, type TabContext } from '../../pipeline/command.ts';

const STORAGE = { needs: ['webStorage' as const], profiles: ['state' as const] };
const KEY = arg.text("The item's key");

/** Works on the storage of the page, or of the frame that `frame` chose. */
function withArea<T>({ op, page }: TabContext, name: StorageAreaName, work: (area: StorageArea) => Promise<T>) {
  return page.ask(op, async () => {
    const area = await need(page.driver, 'webStorage')
      .area(page.scope.frame, name)
      .catch((error: unknown) => {
        if (!hasCode(error, 'failed')) throw error;
        throw new ReinsError('failed', 'This page has no storage, since it belongs to no site.', {
          hint: 'Open the site first, or load its storage with `reins state load`.',
        });
      });
    return work(area);
  });
}

const valueIn = async (area: StorageArea, key: string) =>
  (await area.items()).find(({ name }) => name === key)?.value ?? null;

const get = (name: StorageAreaName) =>
  command({
    words: `storage ${name} get`,
    aliases: [`storage ${name}`],
    summary: `Print the page's ${name}Storage, or one item of it`,
    examples: [`storage ${name}`, `storage ${name} cart`],
    args: { key: KEY.optional() },
    ...READS_TAB,
    ...STORAGE,
    policy: ['get', 'state'],
    policyNames: ['storage_get'],
    run: ({ key }, context) =>
      withArea<{ key?: string; value?: string | null; data?: Record<string, string> }>(context, name, async (area) => {
        if (key !== undefined) return { key, value: await valueIn(area, key) };
        const items = (await area.items()).sort((a, b) => (a.name < b.name ? -1 : 1));
        return { data: Object.fromEntries(items.map((item) => [item.name, item.value])) };
      }),
    render: ({ key = '', value, data }) =>
      data
        ? Object.entries(data)
            .map((entry) => oneLine(entry.join(': ')))
            .join('\n') || '(empty)'
        : (value ?? `(no item ${quote(key)})`),
  });

const set = (name: StorageAreaName) =>
  command({
    words: `storage ${name} set`,
    summary: `Set an item of the page's ${name}Storage`,
    examples: [`storage ${name} set theme dark`],
    args: { key: KEY, value: arg.secret('Its value') },
    ...ACTS_ON_TAB,
    ...STORAGE,
    policy: ['state'],
    policyNames: ['storage_set'],
    run: ({ key, value }, context) =>
      withArea(context, name, async (area) => {
        await context.page.mutate(context.op, () => area.set({ name: key, value }));
        if ((await valueIn(area, key)) === value) return { set: true };
        throw new ReinsError('not_verified', `${name}Storage did not keep ${quote(key)}.`, {
          hint: "The site's quota may be used up, or its own script may have changed the item.",
        });
      }),
    render: (_, { key }) => `✓ Set ${quote(key)} in ${name}Storage`,
  });

const clear = (name: StorageAreaName) =>
  command({
    words: `storage ${name} clear`,
    summary: `Empty the page's ${name}Storage, or remove one item`,
    examples: [`storage ${name} clear`, `storage ${name} clear cart`],
    args: { key: KEY.optional() },
    ...ACTS_ON_TAB,
    ...STORAGE,
    policy: ['state'],
    policyNames: ['storage_clear'],
    run: ({ key }, context) =>
      withArea(context, name, async (area) => {
        const items = (await area.items()).filter((item) => key === undefined || item.name === key);
        await context.page.mutate(context.op, () => (key === undefined ? area.clear() : area.remove(key)));
        return { cleared: true, count: items.length };
      }),
    render: (data) => `✓ Removed ${count(data.count, 'item')} from ${name}Storage`,
  });

export const storage = {
  storageLocalGet: get('local'),
  storageLocalSet: set('local'),
  storageLocalClear: clear('local'),
  storageSessionGet: get('session'),
  storageSessionSet: set('session'),
  storageSessionClear: clear('session'),
};

// What a site keeps in the browser. A login that has worked changes it, in whatever language the site is.
import { createHash } from 'node:crypto';
import { originOf } from '../../../base/urls.ts';
import { unlessInterrupted } from '../../../page/targets.ts';
import type { TabContext } from '../../../pipeline/command.ts';

export interface Kept {
  cookies: string[];
  origin: string | undefined;
  storage: string[];
}

const digest = (text: string) => createHash('sha256').update(text).digest('hex');

export async function readKept({ op, page, session }: TabContext): Promise<Kept> {
  const cookies = (await op.race(session.context.capabilities.cookies?.all() ?? Promise.resolve([]))) ?? [];
  const storage = (await page.call(op, page.top, 'storedEntries').catch(unlessInterrupted)) ?? [];
  return {
    cookies: cookies.map(({ domain, name, value }) => digest(`${domain} ${name}=${value}`)),
    origin: originOf(page.url),
    storage: storage.map(digest),
  };
}

export function hasGained(before: Kept, now: Kept): boolean {
  const isNewIn = (old: string[]) => (entry: string) => !old.includes(entry);
  return (
    now.cookies.some(isNewIn(before.cookies)) ||
    (now.origin === before.origin && now.storage.some(isNewIn(before.storage)))
  );
}

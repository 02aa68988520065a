import type { Entry } from './capture.ts';
import { parentsOf } from './outline.ts';

/** Gives each control that shares its role and name with others the text that sets it apart. */
export function markLookAlikes(entries: Entry[]): void {
  const groups = new Map<string, number[]>();
  entries.forEach(({ kind, role, name, covered }, index) => {
    if (kind !== 'control' || !name || covered || role === 'option') return;
    const group = groups.get(`${role} ${name}`);
    if (group) group.push(index);
    else groups.set(`${role} ${name}`, [index]);
  });
  const parents = parentsOf(entries);
  const wordsOf = (entry: Entry | undefined) =>
    entry?.kind === 'control' ? entry.name : (entry?.name ?? entry?.value);
  const nearby = (index: number) =>
    wordsOf(entries.slice(Math.max(0, index - 6), index).findLast(({ kind }) => kind === 'text' || kind === 'heading'));

  for (const indexes of groups.values()) {
    const members = indexes.flatMap((index) => entries[index] ?? []);
    // Links to one address are interchangeable.
    if (
      members.length < 2 ||
      members.every(({ url }) => url && !/#$|^javascript:/.test(url) && url === members[0]?.url)
    )
      continue;
    const clues = [(at: number) => entries[at]?.row, (at: number) => wordsOf(entries[parents[at] ?? -1]), nearby].map(
      (clue) => indexes.map(clue),
    );
    const [best = []] = clues.sort((a, b) => new Set(b).size - new Set(a).size);
    if (new Set(best).size < 2) continue;
    members.forEach((member, at) => {
      if (best[at] !== member.name) member.context = best[at];
    });
  }
}

import { groupBy } from '../../base/group-by.ts';
import { areInterchangeable, twinKeyOf } from '../../inpage/protocol.ts';
import type { Entry } from './capture.ts';
import { parentsOf } from './outline.ts';

/**
 * Gives each control that reads like others the text that sets it apart. Every clue comes from something that holds the
 * control, since the line next to it may be a neighbour's.
 */
export function markLookAlikes(entries: Entry[]): void {
  const twinKeys = entries.map(twinKeyOf);
  const groups = groupBy(entries.keys(), (index) => twinKeys[index] || undefined);
  const parents = parentsOf(entries);
  const parentWords = (at: number) => {
    const parent = entries[parents[at] ?? -1];
    return parent?.kind === 'control' ? parent.name : (parent?.name ?? parent?.value);
  };

  for (const indexes of groups.values()) {
    const members = indexes.flatMap((index) => entries[index] ?? []);
    if (areInterchangeable(members)) continue;
    const clues = [(at: number) => entries[at]?.place, (at: number) => entries[at]?.row, parentWords].map((clue) =>
      indexes.map(clue),
    );
    const [best = []] = clues.sort((a, b) => new Set(b).size - new Set(a).size);
    if (new Set(best).size < 2) continue;
    members.forEach((member, at) => {
      if (best[at] !== member.name && best[at] !== member.hint?.text) member.context = best[at];
    });
  }
}

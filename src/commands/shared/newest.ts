import { count } from '../../base/text.ts';

/** As text, a log takes no more than this unless its caller says how many entries they want. */
const LOG_BYTES = 6000;

/** The newest entries that fit, after a line that says how to get the rest. The very newest is always kept. */
export function newestWithinBudget(entries: string[], noun: string, option: string): string[] {
  let room = LOG_BYTES;
  const tooOld = entries.findLastIndex((entry, at) => {
    room -= Buffer.byteLength(entry) + 1;
    return room < 0 && at < entries.length - 1;
  });
  if (tooOld < 0) return entries;
  return [
    `… ${count(tooOld + 1, `earlier ${noun}`)}: ${option} ${entries.length}, or --json`,
    ...entries.slice(tooOld + 1),
  ];
}

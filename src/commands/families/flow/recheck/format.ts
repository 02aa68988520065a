import { count } from '../../../../base/text.ts';

const BUDGET_BYTES = 4000;

/** What differs after one step, and did not after the one before. */
export interface Difference {
  step: number;
  action: string;
  /** The errors and failed requests that have come, and those that have gone. */
  newFaults: string[];
  goneFaults: string[];
  /** Each line has its mark: `-` was there, and `+` is there now. */
  lines: string[];
}

export function formatDifferences(differences: Difference[]): string[] {
  const share = BUDGET_BYTES / differences.length;
  return differences.flatMap(({ step, action, newFaults, goneFaults, lines }) => {
    const all = [
      ...newFaults.map((text) => `! New: ${text}`),
      ...goneFaults.map((text) => `! Gone: ${text}`),
      ...lines,
    ];
    let room = share;
    const shown = all.filter((line, at) => {
      room -= Buffer.byteLength(line);
      return room >= 0 || at < 2;
    });
    const more = all.length - shown.length;
    return [`${step}. ${action}`, ...shown, ...(more ? [`… ${count(more, 'more line')}`] : [])];
  });
}

export const formatRemaining = (faults: string[]) => faults.map((text) => `! As before: ${text}`);

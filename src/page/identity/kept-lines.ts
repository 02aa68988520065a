// The daemon's half of passing over a long page's stretches (inpage/snapshot/stretches.ts): their lines.
import type { FrameSnapshot, Line, SnapshotRequest } from '../../inpage/protocol.ts';

/** The keys of lines that have left the page are forgotten once there are this many. */
const MOST_SHOWN_AND_GONE = 20_000;

interface Run<Kept> {
  /** Undefined for the lines between stretches. */
  id: number | undefined;
  lines: Kept[];
  /** A caller has been shown one of the lines, and must be told of any change to it. */
  isShown: boolean;
  /** The same lines behind a modal. */
  covered?: Kept[];
}

export class KeptLines<Kept extends Line & { key: string }> {
  #walk = 0;
  /** All the lines of the last walk, in order. */
  #runs: Run<Kept>[] = [];
  readonly #stretches = new Map<number | undefined, Run<Kept>>();
  readonly #byKey = new Map<string, Run<Kept>>();
  #shown = new Set<string>();

  request(mayKeep: boolean): SnapshotRequest['keep'] {
    const stretches = this.#runs.flatMap(({ id, isShown }) => (mayKeep && id !== undefined && !isShown ? id : []));
    return { afterWalk: this.#walk, stretches };
  }

  /** Whether the walk has passed over anything. It is known between `startOver` and `finish`. */
  get isInUse(): boolean {
    return this.#stretches.size > 0;
  }

  canFill(lines: Line[]): boolean {
    return lines.every(({ kept }) => !kept || this.#stretches.has(kept));
  }

  /** The lines that this one stands for. */
  linesOf({ kept }: Line): Kept[] {
    return this.#stretches.get(kept)?.lines ?? [];
  }

  /** Whether a stretch has a line with this key. */
  has(key: string): boolean {
    return this.#byKey.has(key);
  }

  noteShown(key: string): void {
    this.#shown.add(key);
    const run = this.#byKey.get(key);
    if (run) run.isShown = true;
  }

  /** Drops the lines that a new walk has read afresh, and gives them. */
  startOver(walked: Line[]): Kept[] {
    const passedOver = new Set(walked.flatMap(({ kept }) => kept ?? []));
    return this.#runs.flatMap(({ id, lines }) => {
      if (id !== undefined && passedOver.has(id)) return [];
      if (this.#stretches.delete(id)) for (const { key } of lines) this.#byKey.delete(key);
      return lines;
    });
  }

  finish({ walk, stretches }: FrameSnapshot, walked: Kept[]): void {
    const starts = new Map(stretches.map((stretch) => [stretch.from, stretch]));
    this.#walk = walk;
    this.#runs = [];
    let between: Run<Kept> | undefined;
    for (let at = 0; at < walked.length; at++) {
      const line = walked[at] as Kept;
      const { id, length = 1 } = starts.get(at) ?? {};
      const run = id ? this.#add(id, walked.slice(at, at + length)) : this.#stretches.get(line.kept);
      at += length - 1;
      if (run) between = undefined;
      else if (between) between.lines.push(line);
      else between = { id: undefined, lines: [line], isShown: false };
      const current = run ?? between;
      if (current && current !== this.#runs.at(-1)) this.#runs.push(current);
    }
    if (this.#shown.size < this.#byKey.size + walked.length + MOST_SHOWN_AND_GONE) return;
    const present = this.#runs.flatMap(({ lines }) => lines.map(({ key }) => key));
    this.#shown = new Set(present.filter((key) => this.#shown.has(key)));
  }

  #add(id: number, lines: Kept[]): Run<Kept> {
    const run = { id, lines, isShown: lines.some(({ key }) => this.#shown.has(key)) };
    this.#stretches.set(id, run);
    for (const { key } of lines) this.#byKey.set(key, run);
    return run;
  }

  /** The stretches of a walk, each by its first line or by the one that stands for it. They outlast later walks. */
  stretchesOf(walked: Kept[]): Map<Line, { lines: Kept[]; filling?: Kept[] }> {
    const stretches = new Map<Line, { lines: Kept[]; filling?: Kept[] }>();
    for (const line of this.#stretches.size ? walked : []) {
      const run = line.kept ? this.#stretches.get(line.kept) : this.#byKey.get(line.key);
      if (!run || !(line.kept || run.lines[0] === line)) continue;
      if (line.kept && line.covered) run.covered ??= run.lines.map((each) => ({ ...each, covered: true }));
      stretches.set(line, {
        lines: run.lines,
        filling: line.kept ? (line.covered && run.covered) || run.lines : undefined,
      });
    }
    return stretches;
  }
}

// Lines are a flat list with depths. These read it as the tree that it stands for.

interface Nested {
  depth: number;
}

/** For each line the index of its parent, or -1. */
export function parentsOf(lines: Nested[]): number[] {
  const open: number[] = [];
  return lines.map(({ depth }, index) => {
    while (open.length && (lines[open.at(-1) ?? 0]?.depth ?? 0) >= depth) open.pop();
    const parent = open.at(-1) ?? -1;
    open.push(index);
    return parent;
  });
}

/** The lines that pass `test`, each as deep as it has ancestors among them. */
export function keep<Line extends Nested>(lines: Line[], test: (line: Line, index: number) => unknown): Line[] {
  const open: number[] = [];
  const kept: Line[] = [];
  lines.forEach((line, index) => {
    while (open.length && (open.at(-1) ?? 0) >= line.depth) open.pop();
    if (!test(line, index)) return;
    kept.push(line.depth === open.length ? line : { ...line, depth: open.length });
    open.push(line.depth);
  });
  return kept;
}

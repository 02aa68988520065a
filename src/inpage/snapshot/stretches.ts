// Spares a walk the parts of a long page that cannot have changed, so that its cost follows what has.
//
// 1. The children of a large element are walked in stretches of some 150 elements.
// 2. A stretch that is far from the viewport is remembered, with the signs of a change in it (stretch-signs.ts). The
//    daemon remembers its lines.
// 3. A mutation or an event inside a stretch makes the page forget it.
// 4. The next walk passes over each stretch that is still remembered and far away, shows no sign of a change, and has no
//    line that a caller was shown. One line stands for it, and the daemon puts the remembered lines there.
// 5. What lies around a stretch can change its lines too, as a modal that closes does. The walk is then done again.

import { parentOf } from '../dom.ts';
import { askHook } from '../hook-client.ts';
import { motion } from '../motion.ts';
import type { FrameSnapshot, Line, RecordBox, SnapshotRequest } from '../protocol.ts';
import { idOf, peek } from '../registry.ts';
import type { Scope, Visit } from './scope.ts';
import { Signs, settingOf } from './stretch-signs.ts';

/** A smaller document is walked whole in about the time that its signs would take. */
const LONG_DOCUMENT = 3000;
const LARGE_ELEMENT = 500;
const STRETCH_ELEMENTS = 150;
/** With this many lines in it and before it, no element around a stretch is taken for a small one. */
const LEAST_LINES = 20;
/** These bear on lines outside their stretch, or lines outside bear on them. */
const TIED_ROLES =
  /^(main|banner|contentinfo|complementary|tabpanel|menubar|feed|dialog|alertdialog|menuitem\w*|iframe)$/;

interface Stretch {
  id: number;
  nodes: Node[];
  signs: Signs;
  setting: string;
  /** The depth of the line that stands for it, once the elements around it have been condensed. */
  depth: number;
  isCovered: boolean;
}

/** What a walk offers, to have a large element's children walked. */
export interface Walker {
  lines: Line[];
  isBetweenBlocks(): boolean;
  visit(child: Node): void;
  addStandIn(line: Line, first: Node): void;
}

const large = new WeakSet<Element>();
const stretchAt = new WeakMap<Node, Stretch>();
let remembered = new Set<Stretch>();
const last = { walk: 0, stretch: 0, document: '' };

/** Forgets the stretch that holds the node, or every one if the node holds stretches and has left its place. */
function forgetStretchAt(node: Node, wasRemoved = false): void {
  if (!remembered.size) return;
  if (wasRemoved && node instanceof Element && large.has(node)) remembered.clear();
  for (let outer: Node | undefined = node instanceof ShadowRoot ? node.host : node; outer; outer = parentOf(outer)) {
    const stretch = stretchAt.get(outer);
    if (stretch && remembered.delete(stretch)) return;
  }
}

const sizeOf = (node: Node) =>
  node instanceof Element ? 1 + Element.prototype.querySelectorAll.call(node, '*').length : 0;

const isSettled = (line: Line) => !line.inView && !line.restless && !TIED_ROLES.test(line.role);

/** The stretches of one walk of a whole document. */
export class Stretches {
  /** Of the stretch that is being walked. */
  signs: Signs | undefined;
  /** Undefined if none is to be remembered either. */
  readonly #mayKeep: Set<number> | undefined;
  readonly #kept = new Map<Line, Stretch>();
  readonly #walked = new Map<Line, { stretch: Stretch; lines: Line[]; depth: number }>();

  /** `owned` are the elements that `aria-owns` moves. */
  constructor({ keep }: SnapshotRequest, owned: Set<Element>) {
    motion.onChange = forgetStretchAt;
    const root = document.documentElement;
    if (root && !large.has(root) && sizeOf(root) >= LONG_DOCUMENT) large.add(root);
    const facts = [location.pathname, location.search, askHook('closedRoots'), [...owned].map(idOf)].join('\n');
    this.#mayKeep = keep && new Set(keep.afterWalk === last.walk && facts === last.document ? keep.stretches : []);
    last.document = facts;
  }

  divides(element: Element, scope: Scope): boolean {
    return Boolean(this.#mayKeep) && !this.signs && large.has(element) && !scope.named && !scope.inControl;
  }

  walkChildren(parent: Visit, children: Node[], scope: Scope, walker: Walker): void {
    const { lines } = walker;
    const start = lines.length;
    const shared = settingOf(parent, scope);
    // The number of an item changes with the items before it.
    const settingAt = (at: number) => (parent.tag === 'ol' ? `${shared} ${at} ${children.length}` : shared);
    const mayStart = () => walker.isBetweenBlocks() && lines.length - start >= LEAST_LINES;
    const keptAt = (at: number) => this.#keepable(children, at, settingAt(at));

    for (let at = 0; at < children.length; ) {
      const from = at;
      const isSelfContained = mayStart();
      const kept = isSelfContained && keptAt(at);
      if (kept) {
        this.#keep(kept, scope, walker);
        at += kept.nodes.length;
        continue;
      }
      const [signs, firstLine] = [new Signs(), lines.length];
      let [size, next] = [0, children[at]];
      for (; next; next = children[++at]) {
        const isFull = size >= STRETCH_ELEMENTS || (at > from && stretchAt.get(next)?.nodes[0] === next);
        if (isFull && walker.isBetweenBlocks()) break;
        const own = large.has(next as Element) ? LARGE_ELEMENT : sizeOf(next);
        if (own >= LARGE_ELEMENT) {
          large.add(next as Element);
          break;
        }
        size += own;
        this.signs = signs;
        walker.visit(next);
        this.signs = undefined;
      }
      // The last stretch is always walked, since a pane is measured by its last line.
      if (isSelfContained && next && walker.isBetweenBlocks())
        this.#note(children.slice(from, at), signs, settingAt(from), scope, lines.slice(firstLine));
      if (next && large.has(next as Element)) walker.visit(children[at++] as Node);
    }
  }

  #keepable(children: Node[], at: number, setting: string): Stretch | undefined {
    const stretch = stretchAt.get(children[at] as Node);
    if (!stretch || !remembered.has(stretch) || !this.#mayKeep?.has(stretch.id)) return undefined;
    const { nodes, signs } = stretch;
    const isIntact = at + nodes.length < children.length && nodes.every((node, index) => node === children[at + index]);
    return isIntact && stretch.setting === setting && signs.areUnchanged() ? stretch : undefined;
  }

  #keep(stretch: Stretch, scope: Scope, walker: Walker): void {
    const first = stretch.nodes.find((node) => node instanceof Element) as Element;
    const line: Line = { depth: scope.depth, kind: 'note', role: 'note', id: idOf(first), kept: stretch.id };
    if (scope.covered) line.covered = true;
    this.#kept.set(line, stretch);
    walker.addStandIn(line, first);
  }

  #note(nodes: Node[], signs: Signs, setting: string, { depth }: Scope, lines: Line[]): void {
    const [first] = lines;
    if (!first || lines.length < LEAST_LINES || !lines.every(isSettled) || !signs.measure(nodes)) return;
    const stretch = { id: ++last.stretch, nodes, signs, setting, depth, isCovered: false };
    this.#walked.set(first, { stretch, lines, depth: first.depth });
  }

  /** False if a stretch that was passed over would now have other lines. It is forgotten then. */
  holdIn(lines: Line[]): boolean {
    const listed = new Set(this.#kept.size ? lines : []);
    const outdated = [...this.#kept].filter(
      ([line, { depth, isCovered }]) => !listed.has(line) || line.depth !== depth || (isCovered && !line.covered),
    );
    for (const [, stretch] of outdated) remembered.delete(stretch);
    return !outdated.length;
  }

  /** Remembers the stretches for the next walk. */
  finish(lines: Line[], records: RecordBox[]): Pick<FrameSnapshot, 'walk' | 'stretches'> {
    remembered = new Set(this.#kept.values());
    const stretches = lines.flatMap((first, from) => {
      const walked = this.#walked.get(first);
      if (!walked) return [];
      const { stretch, lines: own, depth } = walked;
      const isInOuterRecord = ({ record = -1 }: Line) => large.has(peek(records[record]?.id ?? 0) as Element);
      const isUntouched = own.every((line, at) => line === lines[from + at] && line.covered === first.covered);
      if (!isUntouched || first.continues || lines[from + own.length]?.continues || own.some(isInOuterRecord))
        return [];
      stretch.depth += first.depth - depth;
      stretch.isCovered = Boolean(first.covered);
      remembered.add(stretch);
      for (const node of stretch.nodes) stretchAt.set(node, stretch);
      return { id: stretch.id, from, length: own.length };
    });
    return { walk: ++last.walk, stretches };
  }
}

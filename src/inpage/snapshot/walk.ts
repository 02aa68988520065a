// One pass over the rendered DOM, which gives the snapshot's lines.

import { aria } from '../aria.ts';
import {
  attr,
  contains,
  isInline,
  labelsOf,
  matches,
  rectOf,
  referencedBy,
  shadowRootOf,
  styleOf,
  tagOf,
} from '../dom.ts';
import { generatedText } from '../generated.ts';
import { keptQuery } from '../kept-query.ts';
import { isLigature } from '../ligatures.ts';
import { observeRoot } from '../motion.ts';
import { computeName, nameOf } from '../names.ts';
import type { Line, SnapshotRequest } from '../protocol.ts';
import { idOf } from '../registry.ts';
import { suspect } from '../revealed.ts';
import { CELL_ROLES, CONTROL_ROLES, isEditingHost, NAMED_REGION_ROLES, REGION_ROLES, roleOf } from '../roles.ts';
import { askEveryElement } from '../sheets.ts';
import { currentValue, headingLevel, sortOrder } from '../states.ts';
import { asDrawn, drawnChildrenOf, keepsWhiteSpace, leafTextOf } from '../text.ts';
import { delegatesOf, type Sign, signOfLife } from './clickables.ts';
import { condenseClickable, condenseControl, condenseRegion, numbered, unwrap } from './condense.ts';
import { DRAWN_TEXT_NOTE, drawsText } from './drawn-text.ts';
import { scrollExtent, virtualExtent } from './extent.ts';
import { addHints } from './hints.ts';
import { iconWord } from './icons.ts';
import { LineMaker } from './lines.ts';
import { ListNumbers } from './list-numbers.ts';
import { markNoise } from './noise.ts';
import type { Piece } from './pieces.ts';
import { type Scope, scopeWithin, topScope, type Visit, viewportArea } from './scope.ts';
import { Stretches } from './stretches.ts';
import { TextRun } from './text-run.ts';

/** Beyond this the stack would overflow. The HTML parser itself stops nesting at 512. */
const DEEPEST = 900;

const owners = keptQuery('[aria-owns]');

export class Walk {
  readonly lines: Line[] = [];
  readonly modals: Element[] = [];
  readonly canvases: Element[] = [];
  /** Undefined for a walk of a part of the document. */
  readonly stretches: Stretches | undefined;
  readonly #pieces: Piece[] = [];
  readonly #run = new TextRun((piece) => {
    this.lines.push(piece.line);
    this.#pieces.push(piece);
  });
  readonly #numbers = new ListNumbers();
  readonly #make: LineMaker;
  /** Listed under their `aria-owns` owner, or already listed in their own place. */
  readonly #placed = new Set<Element>();
  readonly #owned = new Set(owners().flatMap((owner) => referencedBy(owner, 'aria-owns')));
  /** Items whose list listens for them. */
  readonly #delegates = new Set<Element>();
  readonly #wanted: Set<Element> | undefined;
  #nesting = 0;

  /** With `wanted`, every other block is left out. */
  constructor(root: Element, request: SnapshotRequest, wanted?: Set<Element>) {
    this.#wanted = wanted;
    this.#make = new LineMaker(request.boxes ?? false);
    this.stretches = request.root === undefined && !wanted ? new Stretches(request, this.#owned) : undefined;
    this.#visit(root, topScope(root));
    this.#flush();
    addHints(this.#pieces);
    markNoise(this.#pieces);
  }

  #flush(): void {
    this.#run.end();
  }

  #addPiece(line: Line, { element, inner }: Visit, parts?: Line[]): Line {
    this.#flush();
    this.#pieces.push({ line, node: element, isUnseen: inner.unseen, parts });
    return line;
  }

  #visit(element: Element, outer: Scope): void {
    const style = styleOf(element);
    const { display } = style;
    const tag = tagOf(element);
    const signs = this.stretches?.signs;
    signs?.see(element, style, display, tag);
    if (signs && this.#owned.size && (this.#owned.has(element) || attr(element, 'aria-owns'))) signs.areBlind = true;
    if ((display === 'none' && tag !== 'area') || tag === 'head' || tag === 'noscript') return;
    if (this.#owned.has(element) && this.#placed.size === this.#placed.add(element).size) return;
    if (tag === 'br') {
      if (keepsWhiteSpace(style) && !outer.named) this.#run.add('\n', element, outer, true);
      else this.#flush();
      return;
    }
    if (this.#nesting >= DEEPEST) {
      this.lines.push({
        depth: outer.depth,
        kind: 'note',
        role: 'note',
        id: idOf(element),
        value: `Elements nested over ${DEEPEST} deep are left out.`,
      });
      return;
    }
    const isBlock = !isInline(display);
    if (isBlock && this.#wanted?.has(element) === false && rectOf(element).height) {
      this.#flush();
      return;
    }
    // The parts of a price are often the items of a flex box.
    const mayTouch =
      isBlock && outer.isFlex && !element.firstElementChild && /^(span|sup|sub|small|b|strong)$/.test(tag);
    if (mayTouch) this.#run.part('line');
    else if (isBlock) this.#flush();
    suspect(element, tag, display === 'inline');
    if (tag === 'dialog' ? matches(element, ':modal') : isBlock && attr(element, 'aria-modal') === 'true')
      this.modals.push(element);
    const inner = scopeWithin(element, style, display, outer);
    const isVisible = style.visibility === 'visible';
    const role = isVisible ? roleOf(element) : '';
    this.#nesting++;
    this.#describe({ element, style, tag, display, isVisible, role, outer, inner });
    this.#nesting--;
    if (mayTouch) this.#run.part('line');
    else if (isBlock) this.#flush();
    else if (display !== 'inline' && display !== 'contents') this.#run.part('space');
  }

  #describe(visit: Visit): void {
    const { element, tag, role, inner } = visit;
    if (CONTROL_ROLES.has(role)) this.#control(visit);
    else if (role === 'heading') this.#heading(visit);
    else if (role === 'iframe') this.#leaf(visit, 'frame');
    else if (tag === 'label' && element instanceof HTMLLabelElement && element.control)
      this.#label(visit, element.control);
    else {
      const sign = signOfLife(visit, this.#delegates);
      if (role === 'canvas') this.#canvas(visit);
      else if (sign) this.#clickable(visit, sign);
      else if (role === 'image' || (tag === 'svg' && !role)) this.#image(visit);
      else if (role === 'video' || role === 'audio') this.#leaf(visit, 'control');
      else if (REGION_ROLES.has(role) || CELL_ROLES.has(role) || NAMED_REGION_ROLES.has(role)) this.#region(visit);
      else this.#children(visit, inner);
    }
  }

  #children(visit: Visit, scope: Scope): void {
    const { element, style, tag, display, isVisible } = visit;
    // A name cannot show that part of it is struck out, so that part is told again.
    const showsText = (!scope.named || scope.struck) && !scope.concealed && isVisible;
    const root = shadowRootOf(element);
    if (root) {
      observeRoot(root);
      askEveryElement();
    }
    if (scope.scroller === element) this.#scroller(element, scope);
    if (showsText) this.#generated(element, '::before', scope);
    const leafText = leafTextOf(element, display, tag);
    if (leafText && showsText && !isLigature(leafText, element, style)) this.#text(leafText, element, style, scope);
    const children = leafText === undefined ? drawnChildrenOf(element, style, display, tag) : [];
    if (this.stretches?.divides(element, scope))
      this.stretches.walkChildren(visit, children, scope, {
        lines: this.lines,
        isBetweenBlocks: () => this.#run.isEmpty,
        visit: (child) => this.#child(child, visit, scope, showsText),
        addStandIn: (line, node) => {
          this.lines.push(line);
          this.#pieces.push({ line, node });
        },
      });
    else for (const child of children) this.#child(child, visit, scope, showsText);
    if (showsText) this.#generated(element, '::after', scope);
    if (!this.#owned.size) return;
    for (const owned of referencedBy(element, 'aria-owns')) {
      if (!contains(owned, element) && owned.checkVisibility())
        this.#visit(owned, { ...scope, named: false, inControl: false, clip: viewportArea() });
    }
  }

  #child(child: Node, { element, style }: Visit, scope: Scope, showsText: boolean): void {
    if (child instanceof Element) this.#visit(child, scope);
    else if (showsText && child instanceof Text && !isLigature(child.data, element, style))
      this.#text(child.data, child, style, scope);
  }

  #text(data: string, source: Node, style: CSSStyleDeclaration, scope: Scope): void {
    this.#run.add(asDrawn(data, style), source, scope, /[\n\t]| {2}/.test(data) && keepsWhiteSpace(style));
  }

  #generated(element: Element, pseudo: '::before' | '::after', scope: Scope): void {
    const text = generatedText(element, pseudo);
    if (text) this.#run.add(text, element, scope, false);
  }

  #scroller(element: Element, scope: Scope): void {
    const extent = !scope.concealed && scrollExtent(element);
    if (extent) this.lines.push({ ...this.#make.line(element, 'scroller', 'control', '', scope), extent });
  }

  /** Walks the children one level down, and gives their lines without listing them. */
  #below(visit: Visit, change: Partial<Scope> = {}): Line[] {
    this.#flush();
    const start = this.lines.length;
    this.#children(visit, { ...visit.inner, depth: visit.outer.depth + 1, ...change });
    this.#flush();
    return this.lines.splice(start);
  }

  #list(lines: Line[]): void {
    this.#flush();
    for (const line of lines) this.lines.push(line);
  }

  #control(visit: Visit): void {
    const { element, role, outer } = visit;
    const { name, fromContent } = computeName(element, role);
    const line = this.#make.control(element, role, name, outer);
    this.#make.addLooks(line, visit);
    const options =
      element instanceof HTMLSelectElement
        ? [...element.options].filter(({ hidden }) => !hidden).map((option) => this.#make.option(option, line))
        : undefined;
    this.#addPiece(line, visit, options);
    if (options) {
      this.#list([line, ...options]);
    } else if (isEditingHost(element) || role === 'textbox' || role === 'searchbox') {
      this.#list([
        line,
        ...this.#below(visit, { named: true, inControl: true }).filter(
          ({ kind }) => kind === 'control' || kind === 'note',
        ),
      ]);
    } else {
      const isContainer = role === 'listbox' || role === 'combobox';
      const isLeaf =
        fromContent &&
        !visit.inner.struck &&
        !element.firstElementChild &&
        !shadowRootOf(element) &&
        attr(element, 'aria-owns') === null;
      this.#list(
        condenseControl(line, isLeaf ? [] : this.#below(visit, { named: fromContent, inControl: !isContainer })),
      );
    }
  }

  /** A label's text is its control's name. Where the control itself is hidden, the label is how a person works it. */
  #label(visit: Visit, control: HTMLElement): void {
    const role = roleOf(control);
    const isShown = control.checkVisibility({ visibilityProperty: true });
    const standsIn =
      !isShown &&
      visit.isVisible &&
      matches(control, 'input:is([type=checkbox], [type=radio], [type=file])') &&
      labelsOf(control)[0] === visit.element;
    if (standsIn) {
      const line = this.#make.control(control, role, nameOf(control, role), visit.outer, visit.element);
      this.#list([this.#addPiece(line, visit)]);
    }
    const isName =
      (isShown || standsIn) &&
      CONTROL_ROLES.has(role) &&
      !attr(control, 'aria-label') &&
      !attr(control, 'aria-labelledby') &&
      attr(visit.element, 'aria-hidden') !== 'true';
    this.#children(visit, {
      ...visit.inner,
      named: visit.inner.named || isName,
      inControl: visit.inner.inControl || isShown || standsIn,
    });
  }

  #heading(visit: Visit): void {
    const { name, fromContent } = computeName(visit.element, 'heading');
    const line = this.#make.line(visit.element, 'heading', 'heading', name, visit.outer);
    line.states = [`level=${headingLevel(visit.element)}`];
    const isRepeat = visit.outer.named || visit.outer.concealed;
    if (!isRepeat) this.#addPiece(line, visit);
    const below = this.#below(visit, { named: fromContent || isRepeat });
    this.#list(name && !isRepeat ? condenseControl(line, below) : unwrap(below));
  }

  #leaf({ element, role, outer }: Visit, kind: Line['kind']): void {
    const { width, height } = rectOf(element);
    if (width > 1 && height > 1) this.#list([this.#make.line(element, role, kind, nameOf(element, role), outer)]);
  }

  /** A canvas's children are never drawn, but they are how it tells a screen reader what it shows. */
  #canvas(visit: Visit): void {
    const { element, outer } = visit;
    this.canvases.push(element);
    const { width, height } = rectOf(element);
    if (width <= 1 || height <= 1) return;
    const line = this.#make.line(element, 'canvas', 'control', nameOf(element, 'canvas'), outer);
    const below = this.#below(visit);
    // Bare text that speaks of the canvas is an apology to old browsers.
    const isApology = !element.firstElementChild && /canvas|browser/i.test(element.textContent ?? '');
    for (const inner of below) inner.inView = line.inView;
    this.#list(isApology ? [line] : condenseControl(line, below));
    if (drawsText(element))
      this.#list([
        { id: line.id, depth: outer.depth, kind: 'note', role: 'note', value: DRAWN_TEXT_NOTE, inView: line.inView },
      ]);
  }

  #image(visit: Visit): void {
    const { element, outer } = visit;
    const isTold = !outer.named && !outer.concealed && attr(element, 'aria-hidden') !== 'true';
    const name = isTold ? nameOf(element, 'image') : '';
    if (name) this.#list([this.#make.line(element, 'image', 'text', name, outer)]);
    this.#children(visit, visit.inner);
  }

  #region(visit: Visit): void {
    const { element, role, outer } = visit;
    const isPart = role === 'row' || role === 'listitem' || CELL_ROLES.has(role);
    const name = isPart ? '' : nameOf(element, role);
    const extent = virtualExtent(element, role);
    if (outer.named || (NAMED_REGION_ROLES.has(role) && !name && !extent)) {
      this.#children(visit, visit.inner);
      return;
    }
    const line = this.#make.line(element, role, 'region', name, outer);
    line.extent = extent;
    if (role === 'progressbar' || role === 'meter') line.value = currentValue(element, role) || undefined;
    if (role === 'row' && aria(element, 'aria-selected') === 'true') line.states = ['selected'];
    const below = this.#below(visit, { urgent: visit.inner.urgent || role === 'alert' || role === 'status' });
    this.#addMarks(visit, below);
    const repeatsName = below[0]?.role === 'text' && below[0].value === name && below.length > 1;
    this.#list(
      CELL_ROLES.has(role) && !below.length ? [line] : condenseRegion(line, repeatsName ? below.slice(1) : below),
    );
  }

  /** Puts into words what a list item or a cell shows without any: a number, a sort order, or only an icon. */
  #addMarks({ element, style, tag, role, outer }: Visit, below: Line[]): void {
    const textLine = (value: string) => ({
      ...this.#make.line(element, 'text', 'text', '', outer),
      depth: outer.depth + 1,
      value,
    });
    const marker = tag === 'li' && below.length > 0 && this.#numbers.markerOf(element, style);
    if (marker) numbered(below, textLine(marker));
    if (!CELL_ROLES.has(role)) return;
    const icon =
      !below.length &&
      element.firstElementChild?.checkVisibility({ visibilityProperty: true, opacityProperty: true }) &&
      iconWord(element);
    if (icon) below.push(textLine(`(icon ${icon})`));
    const order = role === 'columnheader' && sortOrder(element);
    if (order) below.push(textLine(`(sorted ${order})`));
  }

  #clickable(visit: Visit, sign: Sign): void {
    const { element, outer } = visit;
    const items = delegatesOf(element, sign);
    if (items.length) {
      for (const item of items) this.#delegates.add(item);
      this.#children(visit, visit.inner);
      return;
    }
    // A menu with no items on show is really the button that opens them.
    const isClosedMenu =
      visit.role === 'menu' &&
      ![...element.querySelectorAll('[role^=menuitem], a')].some((item) => item.checkVisibility());
    if (REGION_ROLES.has(visit.role) && !/^(row|listitem|article)$/.test(visit.role) && !isClosedMenu) {
      this.#region(visit);
      return;
    }
    const role = CELL_ROLES.has(visit.role) || /^(row|listitem|image|menu)$/.test(visit.role) ? visit.role : 'generic';
    this.#flush();
    const firstPiece = this.#pieces.length;
    const below = this.#below(visit, { named: false });
    if (visit.tag === 'li' && below.length) this.#addMarks(visit, below);
    const label = aria(element, 'aria-label') || attr(element, 'alt') ? nameOf(element, role) : '';
    const draft: Line = { depth: outer.depth, kind: 'control', role, id: 0, name: label };
    const lines = role === 'row' ? condenseRegion(draft, below) : condenseClickable(draft, below, sign);
    if (!lines) {
      const isPart = CELL_ROLES.has(role) || role === 'listitem';
      if (CELL_ROLES.has(role)) this.#addMarks(visit, below);
      this.#list(isPart ? condenseRegion(this.#make.line(element, role, 'region', '', outer), below) : unwrap(below));
      return;
    }
    const line = this.#make.control(element, role, draft.name || nameOf(element, 'generic'), outer);
    this.#make.addLooks(line, visit);
    if (isEditingHost(element)) line.states = [...(line.states ?? []), 'editable'];
    else if (role !== 'gridcell')
      line.states = [...(line.states ?? []), attr(element, 'draggable') === 'true' ? 'draggable' : 'clickable'];
    Object.assign(draft, line, { value: draft.value });
    // Text that has become the control's name labels nothing else.
    if (lines.length === 1 && lines[0] === draft && role !== 'row')
      this.#pieces.splice(firstPiece, Infinity, { line: draft, node: element });
    this.#list(lines);
  }
}

// Finds elements by CSS, XPath, text, label or role, through shadow roots.

import {
  asRead,
  attr,
  childrenOf,
  closest,
  descendantsOf,
  isVisible,
  labelsOf,
  matches,
  parentOf,
  referencedBy,
  shadowRootOf,
  tagOf,
} from './dom.ts';
import { askHook } from './hook-client.ts';
import { keptQuery } from './kept-query.ts';
import { observeRoot } from './motion.ts';
import { nameOf } from './names.ts';
import type { ElementSummary, Matches, Query } from './protocol.ts';
import { summarise } from './registry.ts';
import { revealedRoots } from './revealed.ts';
import { CONTROL_ROLES, NAMED_REGION_ROLES, REGION_ROLES, roleOf } from './roles.ts';
import { RowLabels } from './row-labels.ts';
import { OPAQUE_TAGS } from './text.ts';

const CANDIDATES_SHOWN = 5;

/** Splits at the top level only: not inside quotes, brackets or parentheses. */
function splitSelector(selector: string, separator: RegExp): string[] {
  const masked = selector.replace(/\\.|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'/g, (text) => '_'.repeat(text.length));
  const parts = [''];
  let depth = 0;
  for (let index = 0; index < masked.length; index++) {
    const character = masked.charAt(index);
    depth += Number('(['.includes(character)) - Number(')]'.includes(character));
    if (!depth && separator.test(character)) parts.push(character, '');
    else parts[parts.length - 1] += selector.charAt(index);
  }
  return parts.filter((part) => part.trim());
}

/** Matches from the right, letting descendant and child combinators cross from a shadow root to its host. */
function matchesAcrossRoots(element: Element, steps: string[]): boolean {
  if (!matches(element, steps.at(-1) ?? '*')) return false;
  if (steps.length === 1) return true;
  const combinator = /^[>+~]$/.exec(steps.at(-2) ?? '')?.[0];
  const rest = steps.slice(0, combinator ? -2 : -1);
  const step = (from: Element) =>
    combinator === '+' || combinator === '~' ? from.previousElementSibling : (from.parentElement ?? parentOf(from));
  for (let other = step(element); other; other = step(other)) {
    if (matchesAcrossRoots(other, rest)) return true;
    if (combinator === '>' || combinator === '+') break;
  }
  return false;
}

const shadowHosts = keptQuery('*', shadowRootOf);

function byCss(selector: string): Element[] {
  const inLightDom = [...document.querySelectorAll(selector)];
  // Without the hook, nothing tells of a new shadow root.
  if (!shadowHosts([askHook('shadowRoots') ?? Math.random(), revealedRoots()].join()).length) return inLightDom;
  const all = descendantsOf(document);
  const found = new Set(inLightDom);
  const alternatives = splitSelector(selector, /,/)
    .filter((part) => part !== ',')
    .map((part) => splitSelector(part, /[\s>+~]/));
  return all.filter(
    (element) =>
      found.has(element) ||
      (element.getRootNode() !== document && alternatives.some((steps) => matchesAcrossRoots(element, steps))),
  );
}

/** A word that a snapshot prints for a region, perhaps with its name, means that region unless it is a tag on show. */
function byCssOrRegion(selector: string): Element[] {
  const [, role = '', name] = /^([a-z]+)(?: "(.*)")?$/.exec(selector.trim()) ?? [];
  if (!REGION_ROLES.has(role) && !NAMED_REGION_ROLES.has(role)) return byCss(selector);
  const tags = name === undefined ? byCss(selector) : [];
  if (tags.some(isVisible)) return tags;
  const regions = findAll({ by: 'role', value: role, name, exact: true });
  // Of these roles, a snapshot prints only the elements that have a name.
  const printed = NAMED_REGION_ROLES.has(role) ? regions.filter((region) => nameOf(region, role)) : regions;
  return printed.length ? printed : tags;
}

function byXPath(path: string): Element[] {
  const result = document.evaluate(path, document, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
  const nodes = Array.from({ length: result.snapshotLength }, (_, index) => result.snapshotItem(index));
  return [...new Set(nodes.flatMap((node) => (node instanceof Element ? node : (node?.parentElement ?? []))))];
}

/** The innermost elements whose text passes `test`. */
function byText(test: (text: string) => boolean): Element[] {
  const found: Element[] = [];
  const visit = (element: Element): string => {
    const tag = tagOf(element);
    if (OPAQUE_TAGS.has(tag) || tag === 'head') return '';
    const before = found.length;
    const isButton = element instanceof HTMLInputElement && /^(button|submit|reset)$/.test(element.type);
    let text = isButton ? element.value : tag === 'br' ? ' ' : '';
    for (const child of childrenOf(element))
      text += child instanceof Element ? visit(child) : child instanceof Text ? child.data : '';
    if (found.length === before && tag !== 'slot' && test(text)) found.push(element);
    return text;
  };
  if (document.documentElement) visit(document.documentElement);
  return found;
}

function labelTextsOf(element: Element): string[] {
  const isNamedByOthers = labelsOf(element).length > 0 || referencedBy(element, 'aria-labelledby').length > 0;
  return [attr(element, 'aria-label') ?? '', isNamedByOthers ? nameOf(element) : ''];
}

/** Without `exact`, any part in any case will do, but whole matches win where there are some. */
function byWording(wanted: string, exact: boolean, find: (test: (text: string) => boolean) => Element[]): Element[] {
  const text = asRead(wanted);
  if (exact) return find((candidate) => asRead(candidate) === text);
  const lower = text.toLowerCase();
  const partial = find((candidate) => asRead(candidate).toLowerCase().includes(lower));
  if (partial.length < 2) return partial;
  const whole = find((candidate) => asRead(candidate).toLowerCase() === lower);
  return whole.some(isVisible) ? whole : partial;
}

export function findAll(query: Query): Element[] {
  const where =
    (texts: (element: Element) => (string | null)[], among = descendantsOf(document)) =>
    (test: (text: string) => boolean) =>
      among.filter((element) => texts(element).some((text) => text && test(text)));
  switch (query.by) {
    case 'css':
      return byCssOrRegion(query.value);
    case 'xpath':
      return byXPath(query.value);
    case 'text':
      return byWording(query.value, query.exact, byText);
    case 'label':
      return byWording(query.value, query.exact, where(labelTextsOf));
    case 'testid':
      return descendantsOf(document).filter((element) => attr(element, 'data-testid') === query.value);
    case 'role': {
      const role = query.value.toLowerCase().replace(/^img$/, 'image');
      const withRole = descendantsOf(document).filter(
        (element) => (roleOf(element) || (tagOf(element) === 'p' && 'paragraph')) === role,
      );
      return query.name === undefined
        ? withRole
        : byWording(
            query.name,
            query.exact,
            where((element) => [nameOf(element, role)], withRole),
          );
    }
    default:
      return byWording(
        query.value,
        query.exact,
        where((element) => [attr(element, query.by)]),
      );
  }
}

/** A checkbox that is hidden under its label is as good as visible. */
export function isOnShow(element: Element): boolean {
  return (
    isVisible(element) ||
    (matches(element, 'input:is([type=checkbox], [type=radio], [type=file])') && labelsOf(element).some(isVisible))
  );
}

/** Such as the slides that a carousel repeats at its ends. */
const isCopy = (element: Element) => closest(element, (outer) => matches(outer, '[inert], [aria-hidden=true]'));

export function match(query: Query, nth?: number, amongShown = false): Matches {
  let all: Element[];
  try {
    all = findAll(query);
  } catch (error) {
    if (error instanceof DOMException || error instanceof TypeError)
      return { outcome: 'invalid', reason: error.message };
    throw error;
  }
  const drawn = all.filter(isOnShow);
  const originals = drawn.length > 1 ? drawn.filter((element) => !isCopy(element)) : [];
  const visible = originals.length ? originals : drawn;
  const chosen =
    nth === undefined
      ? (visible.length ? visible : all).slice(0, CANDIDATES_SHOWN)
      : (amongShown && visible.length ? visible : all).slice(nth, nth + 1 || undefined);
  const records = new RowLabels();
  for (const root of chosen.map((element) => element.getRootNode())) if (root instanceof ShadowRoot) observeRoot(root);
  return {
    outcome: 'matched',
    count: all.length,
    visibleCount: visible.length,
    first: chosen.map((element) => summarise(element, records)),
  };
}

function pairsOf(text: string): Set<string> {
  const letters = text
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, ' ')
    .trim()
    .slice(0, 80);
  return new Set(Array.from({ length: letters.length + 1 }, (_, index) => ` ${letters} `.slice(index, index + 2)));
}

/** The visible elements whose name, id or class is most like what was asked for. */
export function similar(query: Query): ElementSummary[] {
  const words =
    query.by === 'role'
      ? (query.name ?? query.value)
      : query.by === 'css'
        ? (/([\w -]+)\W*$/.exec(query.value)?.[1] ?? '')
        : query.value;
  const wanted = pairsOf(words);
  const likeness = (text: string | null) => {
    const pairs = pairsOf(text ?? '');
    return (2 * [...pairs].filter((pair) => wanted.has(pair)).length) / (pairs.size + wanted.size);
  };
  return descendantsOf(document)
    .slice(0, 20_000)
    .flatMap((element) => {
      const role = roleOf(element);
      const isNamed = CONTROL_ROLES.has(role) || role === 'heading';
      const keys = ['id', 'data-testid', ...(isNamed ? ['name', 'placeholder', 'class'] : [])].flatMap(
        (name) => attr(element, name)?.split(' ') ?? [],
      );
      const score = Math.max(0, ...[...keys, ...(isNamed ? [nameOf(element, role)] : [])].map(likeness));
      return score >= 0.45 && isOnShow(element) && !closest(element, (outer) => attr(outer, 'inert') !== null)
        ? [{ element, score }]
        : [];
    })
    .sort((a, b) => b.score - a.score)
    .slice(0, 3)
    .map(({ element }) => summarise(element));
}

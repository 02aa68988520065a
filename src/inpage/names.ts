// Accessible names, following Chromium where it departs from the specification.
import { aria } from './aria.ts';
import { attr, childrenOf, labelsOf, referencedBy, squash, styleOf, tagOf, withoutGlyphs } from './dom.ts';
import { generatedText } from './generated.ts';
import { isLigature } from './ligatures.ts';
import { NAMED_BY_CONTENT, roleOf } from './roles.ts';
import { markOf, seamBetween, wouldFuse } from './seams.ts';
import { currentValue, isSecret } from './states.ts';
import { asDrawn, drawnChildrenOf, OPAQUE_TAGS } from './text.ts';

const NAME_PARTS: Record<string, string> = { fieldset: 'legend', table: 'caption', svg: 'title' };
const BUTTON_DEFAULTS: Record<string, string> = { submit: 'Submit', reset: 'Reset', image: 'Submit', button: '' };
const VALUE_ROLES = /^(textbox|searchbox|combobox|listbox|slider|spinbutton|progressbar|meter)$/;
/** Their content is no part of an ancestor's name. */
const CONTAINER_ROLES =
  /^(group|menu|menubar|tree|treegrid|grid|tablist|toolbar|dialog|navigation|article|alert|status|radiogroup|tabpanel)$/;

interface Naming {
  visited: Set<Element>;
  /** Within a target of `aria-labelledby`, where references are not followed again. */
  referenced: boolean;
  /** That target is itself hidden, so its hidden content counts. */
  includeHidden: boolean;
}

function contentOf(element: Element, naming: Naming, style = styleOf(element)): string {
  let text = generatedText(element, '::before', true);
  const isShown = naming.includeHidden || style.visibility === 'visible';
  let previous: Node | undefined;
  for (const child of naming.includeHidden ? childrenOf(element) : drawnChildrenOf(element, style)) {
    let part = '';
    if (child instanceof Element) part = partOfName(child, naming);
    else if (child instanceof Text && isShown && !isLigature(child.data, element, style))
      part = asDrawn(child.data, style);
    if (!part) continue;
    // Chromium's names have no marks, so a space stands in for any.
    if (previous && wouldFuse(text, part) && markOf(seamBetween(previous, child), text, part)) text += ' ';
    text += part;
    previous = child;
  }
  return text + generatedText(element, '::after', true);
}

/** What an element adds to the name of another. */
function partOfName(element: Element, naming: Naming, isTarget = false): string {
  const tag = tagOf(element);
  if (naming.visited.has(element)) return '';
  if (tag === 'br') return ' ';
  const style = styleOf(element);
  const { display } = style;
  if (!naming.includeHidden && (display === 'none' || attr(element, 'aria-hidden') === 'true')) return '';
  const role = roleOf(element);
  if (VALUE_ROLES.test(role))
    return isSecret(element) ? ' ' : ` ${currentValue(element, role) || ownName(element, naming)} `;
  if (OPAQUE_TAGS.has(tag)) return '';
  const own = style.visibility === 'visible' || naming.includeHidden ? ownName(element, naming) : '';
  if (own.trim()) return ` ${own} `;
  naming.visited.add(element);
  const content =
    !isTarget && !naming.referenced && CONTAINER_ROLES.test(role) ? '' : contentOf(element, naming, style);
  const title = (isTarget || role || tag === 'svg' || tag === 'abbr') && !content.trim() && attr(element, 'title');
  if (title) return ` ${title} `;
  return display === 'inline' || display === 'contents' ? content : ` ${content} `;
}

/** A name that is given outright, by ARIA or by HTML. */
function ownName(element: Element, naming: Naming): string {
  const targets = naming.referenced ? [] : referencedBy(element, 'aria-labelledby');
  const referenced = targets
    .map((target) => {
      const includeHidden =
        !target.checkVisibility({ visibilityProperty: true }) || target.closest('[aria-hidden=true]') !== null;
      const isOwnValue = target === element && VALUE_ROLES.test(roleOf(element));
      return isOwnValue
        ? (aria(element, 'aria-label') ?? '')
        : partOfName(target, { visited: new Set(), referenced: true, includeHidden }, true);
    })
    .join(' ');
  if (referenced.trim()) return referenced;
  const label = aria(element, 'aria-label');
  if (label?.trim()) return label;
  const labels = labelsOf(element);
  if (labels.length) naming.visited.add(element);
  const labelled = labels.map((each) => partOfName(each, naming, true)).join(' ');
  return labelled.trim() ? labelled : nativeName(element, naming);
}

function nativeName(element: Element, naming: Naming): string {
  const tag = tagOf(element);
  if (element instanceof HTMLInputElement) {
    const { type } = element;
    if (type === 'file') return 'Choose File';
    if (!(type in BUTTON_DEFAULTS)) return '';
    const imageName = type === 'image' && (element.alt || element.title);
    return imageName || (attr(element, 'value') ?? BUTTON_DEFAULTS[type] ?? '');
  }
  if (tag === 'img' || tag === 'area') return attr(element, 'alt') ?? '';
  if (element instanceof HTMLOptionElement || element instanceof HTMLOptGroupElement) return element.label;
  const partTag = element instanceof SVGElement ? 'title' : Object.hasOwn(NAME_PARTS, tag) && NAME_PARTS[tag];
  const part = partTag && childrenOf(element).find((child) => child instanceof Element && tagOf(child) === partTag);
  if (!(part instanceof Element)) return '';
  return partTag === 'title' ? (part.textContent ?? '') : partOfName(part, naming, true);
}

export interface Name {
  name: string;
  /** The name is the element's own text, which need not be shown again. */
  fromContent: boolean;
}

export function computeName(element: Element, role: string): Name {
  const naming: Naming = { visited: new Set(), referenced: false, includeHidden: false };
  const tidy = (text: string) => squash(withoutGlyphs(text));
  const own = ownName(element, naming);
  if (own.trim()) return { name: tidy(own), fromContent: false };
  naming.visited.add(element);
  const content = NAMED_BY_CONTENT.has(role) ? tidy(contentOf(element, naming)) : '';
  if (content) return { name: content, fromContent: true };
  const fallback = attr(element, 'title') || attr(element, 'placeholder') || aria(element, 'aria-placeholder');
  return { name: tidy(fallback ?? ''), fromContent: false };
}

export function nameOf(element: Element, role = roleOf(element)): string {
  return computeName(element, role).name;
}

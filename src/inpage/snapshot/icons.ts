// A word for what an icon shows.
import { attr, descendantsOf, styleOf, tagOf } from '../dom.ts';
import { generatedText, PSEUDO_STYLES } from '../generated.ts';
import { isLigature } from '../ligatures.ts';
import type { Line } from '../protocol.ts';

const ICON_CLASS =
  /(?:^|\s)(?:fa|bi|mdi|ti|ri|la|pi|bx|ph|glyphicon|octicon|codicon|lucide|feather|(?:[a-z]+-)*(?:icons?|ico|[a-z]+icons?))[-_]{1,2}([a-z][\w-]*)|(?:^|\s)([a-z][\w-]*?)[-_]icon(?=\s|$)/gi;
const ICON_MODIFIER =
  /^(fw|xs|sm|md|lg|xl|\d+x|solid|regular|light|brands|spin|small|medium|large|only|button|btn|wrapper|container|left|right|default|icons?|svg|mat|has|with|outlined|rounded|sharp|sprites?|img|image)$/;
const ACTION_WORD = /\b(close|delete|remove|destroy|edit|menu|search|toggle|next|prev|back|add|clear|play)\b/i;
const MOST_PARTS = 8;

/** Less the hash that a bundler adds. */
function fileWord(address: string): string | undefined {
  if (/^(data|blob):/.test(address)) return undefined;
  const word = /#([\w-]+)$/.exec(address)?.[1] ?? /([\w-]+)(?:[.@][\w.-]+)?(\?.*)?$/.exec(address)?.[1];
  return word?.replace(/^icon[-_]|[-_](?=\w*\d)[\da-f]{6,}$/g, '');
}

function markedWord(element: Element): string | undefined {
  const tag = tagOf(element);
  const named =
    attr(element, 'data-icon') ?? attr(element, 'icon') ?? (tag.endsWith('-icon') ? attr(element, 'name') : null);
  if (named) return named;
  const text = element.firstElementChild ? '' : (element.textContent ?? '');
  if (isLigature(text, element, styleOf(element))) return text.trim();
  const source =
    tag === 'use' ? (attr(element, 'href') ?? attr(element, 'xlink:href')) : tag === 'img' && attr(element, 'src');
  const file = source && fileWord(source);
  if (file) return file;
  const classes = attr(element, 'class') ?? '';
  if (/(^|\s)icon(\s|$)/.test(classes) && tag === 'i') return classes.replace(/\bicon\b/, '').trim() || undefined;
  return [...classes.matchAll(ICON_CLASS)]
    .map((match) => match[1] ?? match[2] ?? '')
    .find((word) => !ICON_MODIFIER.test(word));
}

/** The file that CSS draws. One that has no name, or holds many icons, leaves only the class that asks for it. */
function drawnWord(element: Element): string | undefined {
  for (const style of [styleOf(element), ...Object.values(PSEUDO_STYLES).map((styleFor) => styleFor(element))]) {
    const { content, backgroundImage, backgroundPosition } = style;
    const images = `${content} ${style.getPropertyValue('mask-image')} ${backgroundImage}`;
    const address = /url\("(.*?)"\)/.exec(images)?.[1];
    if (address === undefined && !/^"\p{Co}"/u.test(content)) continue;
    const file = address && !/-\d/.test(backgroundPosition) && fileWord(address);
    if (file && !ICON_MODIFIER.test(file)) return file;
    // A class with a digit in it is a size or a hash.
    const classes = (attr(element, 'class') ?? '').split(/\s+/);
    return classes.findLast((name) => /^[a-z][a-z_-]{2,}$/i.test(name) && !ICON_MODIFIER.test(name));
  }
  const written = generatedText(element, '::before', true).trim();
  return written || /^"(\w+)"$/.exec(PSEUDO_STYLES['::before'](element).content)?.[1];
}

export function iconWord(element: Element): string | undefined {
  const parts = [...descendantsOf(element).slice(0, MOST_PARTS), element];
  for (const wordOf of [(part: Element) => attr(part, 'title') || attr(part, 'aria-label'), markedWord, drawnWord])
    for (const part of parts) {
      const word = wordOf(part);
      if (word) return word.slice(0, 40);
    }
  return undefined;
}

export function iconHint(element: Element, role: string): Line['hint'] {
  if (!/^(button|link|generic|image|menuitem|tab)$/.test(role)) return undefined;
  const text =
    attr(element, 'data-tooltip') ||
    iconWord(element) ||
    attr(element, 'data-action')?.match(/^[a-z][\w-]*$/i)?.[0] ||
    ACTION_WORD.exec(`${attr(element, 'class')} ${attr(element, 'id')} ${attr(element, 'data-testid')}`)?.[1];
  return text ? { kind: 'icon', text: text.slice(0, 40) } : undefined;
}

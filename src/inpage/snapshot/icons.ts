// A word for what an icon shows.
import { attr, descendantsOf, tagOf } from '../dom.ts';
import type { Line } from '../protocol.ts';

const ICON_CLASS =
  /(?:^|\s)(?:fa|bi|mdi|ti|ri|la|pi|bx|glyphicon|octicon|codicon|lucide|feather|(?:[a-z]+-)*icon)[-_]{1,2}([a-z][\w-]*)/gi;
const ICON_MODIFIER =
  /^(fw|xs|sm|md|lg|xl|\d+x|solid|regular|light|brands|spin|small|medium|large|only|button|btn|wrapper|container|left|right|default)$/;

function iconWord(element: Element): string | undefined {
  const tag = tagOf(element);
  const named =
    attr(element, 'data-icon') ?? attr(element, 'icon') ?? (tag.endsWith('-icon') ? attr(element, 'name') : null);
  if (named) return named;
  const source =
    tag === 'use'
      ? (attr(element, 'href') ?? attr(element, 'xlink:href'))
      : tag === 'img'
        ? attr(element, 'src')
        : null;
  if (source && !source.startsWith('data:'))
    return /([\w-]+)(\.\w+)?(\?[^#]*)?$/.exec(source)?.[1]?.replace(/^icon[-_]/, '');
  const classes = attr(element, 'class') ?? '';
  if (/(^|\s)icon(\s|$)/.test(classes) && tag === 'i') return classes.replace(/\bicon\b/, '').trim() || undefined;
  return [...classes.matchAll(ICON_CLASS)].map((match) => match[1] ?? '').find((word) => !ICON_MODIFIER.test(word));
}

export function iconHint(element: Element, role: string): Line['hint'] {
  if (!/^(button|link|generic|image|menuitem|tab)$/.test(role)) return undefined;
  const word = [...descendantsOf(element).slice(0, 8), element].map(iconWord).find(Boolean);
  const fromClass = /\b(close|delete|remove|destroy|edit|menu|search|toggle|next|prev|back|add|clear|play)\b/i.exec(
    `${attr(element, 'class')} ${attr(element, 'id')}`,
  );
  const text = word ?? fromClass?.[1];
  return text ? { kind: 'icon', text: text.slice(0, 40) } : undefined;
}

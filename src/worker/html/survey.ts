// Decides what depends on an element's content, so that the next walk knows it as the element opens.
import { type Markup, walk } from './walk.ts';

/** What an element has inside it. */
interface Holdings {
  text: boolean;
  /** More than the sign that marks a link to a heading. */
  words: boolean;
  image: boolean;
  h1: boolean;
  /** A table or a heading, which a cell of Markdown could not hold. */
  structure: boolean;
}

const HOLDINGS = ['text', 'words', 'image', 'h1', 'structure'] as const;

const isMain = ({ name, attributes }: Markup) => name === 'main' || attributes.role === 'main';
const isAroundContent = ({ name, attributes: { role = '' } }: Markup) =>
  /^(nav|header|footer)$/.test(name) || /^(navigation|banner|contentinfo|search)$/.test(role);

/** Goes by what the page declares, and never by how a part looks: a guess would drop content silently. */
export function survey(html: Buffer) {
  const start = (isInMain: boolean, isInContent: boolean) => ({
    isInMain,
    isInContent,
    holds: { text: false, words: false, image: false, h1: false, structure: false } as Holdings,
  });
  let inside = start(false, false);
  const outer: (typeof inside)[] = [];
  const mains: { number: number; hasH1: boolean }[] = [];
  const aroundContent: number[] = [];
  const dropped = new Set<number>();
  const layoutTables = new Set<number>();
  const { title, base } = walk(html, {
    open(element) {
      outer.push(inside);
      inside = start(
        inside.isInMain || isMain(element),
        inside.isInContent || /^(article|section|main)$/.test(element.name),
      );
    },
    text(text) {
      inside.holds.text ||= /\S/.test(text);
      inside.holds.words ||= /[^\s¶§#🔗\u200b]/u.test(text);
    },
    close(element) {
      const { name, number, attributes } = element;
      const { holds, isInContent } = inside;
      inside = outer.pop() ?? inside;
      if (isMain(element) && !inside.isInMain && holds.text) mains.push({ number, hasH1: holds.h1 });
      if (isAroundContent(element) && !isInContent && !holds.h1) aroundContent.push(number);
      if (name === 'a' && attributes.href?.startsWith('#') && !holds.words && !holds.image) dropped.add(number);
      if (name === 'table' && holds.structure) layoutTables.add(number);
      holds.image ||= name === 'img';
      holds.h1 ||= name === 'h1';
      holds.structure ||= /^(table|h[123])$/.test(name);
      for (const kind of HOLDINGS) inside.holds[kind] ||= holds[kind];
    },
  });
  const main = mains.length === 1 ? mains[0] : undefined;
  if (!main) for (const number of aroundContent) dropped.add(number);
  return { title, base, main: main?.number, hasH1: main?.hasH1 ?? inside.holds.h1, dropped, layoutTables };
}

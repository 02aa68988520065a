// Finding one's way in Markdown: its outline, its sections and its links.

interface Section {
  /** 0 for what comes before the first heading. */
  level: number;
  heading: string;
  lines: string[];
}

export interface Link {
  title: string;
  url: string;
  note: string;
  section: string;
}

const holds = (text: string, wanted: string) =>
  text
    .replace(/\\(?=\W|_)|`/g, '')
    .toLowerCase()
    .includes(wanted.replaceAll('`', '').toLowerCase());

/** A `#` inside a code block starts no section. */
export function sectionsOf(markdown: string): Section[] {
  let current: Section = { level: 0, heading: '', lines: [] };
  const sections = [current];
  let fence: string | undefined;
  let isParagraph = false;
  let isFrontMatter = /^---\r?\n/.test(markdown);
  for (const [index, line] of markdown.split(/\r?\n/).entries()) {
    const [, marks, rest] = /^\s*(?:[-*] )?(`{3,}(?!.*`)|~{3,})(.*)/.exec(line) ?? [];
    const isProse = !fence && !marks && !isFrontMatter;
    if (index > 0 && line === '---') isFrontMatter = false;
    if (marks) fence = fence ? (marks.startsWith(fence) && !rest?.trim() ? undefined : fence) : marks;
    const [, hashes, words = ''] = (isProse && /^ {0,3}(#{1,6})[ \t](.*)/.exec(line)) || [];
    const isUnderline: boolean = isProse && isParagraph && /^(={2,}|-{2,})\s*$/.test(line);
    if (hashes) current = { level: hashes.length, heading: words.replace(/ #+\s*$/, '').trim(), lines: [] };
    if (isUnderline) {
      const lines = current.lines.splice(-1);
      current = { level: line.startsWith('=') ? 1 : 2, heading: lines.join('').trim(), lines };
    }
    if (hashes || isUnderline) sections.push(current);
    current.lines.push(line);
    isParagraph = isProse && !hashes && !isUnderline && /^[^\s|>*-]/.test(line);
  }
  return sections;
}

export function outlineOf(markdown: string, filter = ''): string {
  return sectionsOf(markdown)
    .filter(({ level, heading }) => level && holds(heading, filter))
    .map(({ level, heading }) => `${'#'.repeat(level)} ${heading.replace(/\[([^[\]]*)\]\([^()]*\)/g, '$1')}`)
    .join('\n');
}

/** The sections that hold the text. Where it is in a heading, the sections below that come too. */
export function filterSections(markdown: string, filter: string): string {
  let keptBelow = Number.POSITIVE_INFINITY;
  const kept = sectionsOf(markdown).filter(({ level, heading, lines }) => {
    if (level <= keptBelow) keptBelow = level && holds(heading, filter) ? level : Number.POSITIVE_INFINITY;
    return level >= keptBelow || holds(lines.join('\n'), filter);
  });
  return kept.map(({ lines }) => lines.join('\n').trim()).join('\n\n');
}

/** The list items of an llms.txt, such as `- [Title](url): note`. */
export function linksIn(llmsText: string, base: string): Link[] {
  return sectionsOf(llmsText).flatMap(({ heading: section, lines }) =>
    lines.flatMap((line) => {
      const [, title = '', target, note = ''] = /^\s*[-*+]\s+\[(.+?)\]\(<?([^\s>)]+)>?[^)]*\):?(.*)/.exec(line) ?? [];
      const url = target && URL.parse(target, base)?.href;
      return url ? [{ title, url, note: note.trim(), section }] : [];
    }),
  );
}

export function formatLinks(links: Link[], filter = ''): string {
  return links
    .filter((link) => holds(Object.values(link).join('\n'), filter))
    .map(({ title, url, note }) => `- [${title}](${url})${note && `: ${note}`}`)
    .join('\n');
}

export interface Narrowing {
  wants: 'outline' | 'links' | 'sections';
  filter: string | undefined;
}

export function narrow(markdown: string, url: string, { wants, filter }: Narrowing): string {
  if (wants === 'outline') return outlineOf(markdown, filter);
  return wants === 'links' ? formatLinks(linksIn(markdown, url), filter) : filterSections(markdown, filter ?? '');
}

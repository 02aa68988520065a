import fc from 'fast-check';
import { expect, test } from 'vitest';
import { filterSections, outlineOf, sectionsOf } from '../../src/worker/sections.ts';

test('sections lose no line of any Markdown', () => {
  const line = fc.constantFrom('# A', '### B', 'text', '', '```', '~~~~', '---', '===', '- item', '    # code');
  fc.assert(
    fc.property(fc.array(line, { minLength: 1, maxLength: 30 }), (lines) => {
      expect(sectionsOf(lines.join('\n')).flatMap((section) => section.lines)).toEqual(lines);
    }),
  );
});

test('headings are found outside code and front matter, in both styles', () => {
  const page = '---\ntitle: T\n---\nTop\n===\n````sh\n```\n# no\n````\n## [Use](/u) ##\na\\_b\n### Deep\nx\n## Last';
  expect(outlineOf(page)).toBe('# Top\n## Use\n### Deep\n## Last');
  expect(filterSections(page, 'a_b')).toBe('## [Use](/u) ##\na\\_b');
});

import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect } from 'vitest';
import { expectShown, expectStep, PAGES, readPage, startTutorial } from '../support/manual.js';
import { ON_UNIX } from '../support/needs.js';
import { ROOT, run, withReinsOnPath } from '../support/programs.js';
import { test } from '../support/reins.js';

test('the tutorial works word for word, and prints what it shows', ON_UNIX, async ({ alone }) => {
  const options = { env: withReinsOnPath(alone), cwd: alone.home };
  const steps = await startTutorial(alone);
  expect(steps.length).toBeGreaterThan(10);
  for (const step of steps) {
    const { code, stdout, stderr } = await run('sh', ['-c', step.line], options);
    expectStep(step, { code, output: stdout + stderr });
  }
});

test('a line that differs from the one that is shown is noticed', () => {
  expectShown(['✓ Saved to …a.png'], 'x\n✓ Saved to /b/a.png\n');
  expect(() => expectShown(['button [ref=e1]'], 'button [ref=e11]')).toThrow();
  expect(() => expectStep({ shown: [] }, { code: 1, output: '' })).toThrow();
});

const anchorOf = (heading) =>
  heading
    .toLowerCase()
    .replace(/[^\w -]/g, '')
    .replaceAll(' ', '-');

function leadsSomewhere(page, link) {
  const [path, anchor] = link.split('#');
  const target = path ? join(dirname(page), path) : page;
  if (!existsSync(join(ROOT, target))) return false;
  return !anchor || [...readPage(target).matchAll(/^#+ (.*)/gm)].some(([, heading]) => anchorOf(heading) === anchor);
}

test('every link between the pages leads to a page and a heading', () => {
  const links = PAGES.flatMap((page) =>
    [
      ...readPage(page)
        .replace(/```.*?```|`[^`\n]*`/gs, '')
        .matchAll(/\]\((?!https?:)([^)]+)\)/g),
    ].map(([, link]) => [page, link]),
  );
  expect(links.length).toBeGreaterThan(50);
  expect(links.filter((link) => !leadsSomewhere(...link))).toEqual([]);
  expect(['nothing.md', 'docs/mcp.md#nothing'].map((link) => leadsSomewhere('README.md', link))).toEqual([
    false,
    false,
  ]);
});

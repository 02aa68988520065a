// The commands in the manual and the skills.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { escapeRegExp } from '../../src/base/text.ts';
import { ROOT } from './programs.js';

const markdownIn = (folder) =>
  readdirSync(join(ROOT, folder), { recursive: true }).flatMap((name) =>
    name.endsWith('.md') ? join(folder, name) : [],
  );

export const SKILL_PAGES = markdownIn('skills');
export const PAGES = ['README.md', 'SECURITY.md', 'CONTRIBUTING.md', ...markdownIn('docs'), ...SKILL_PAGES];

export const readPage = (path) => readFileSync(join(ROOT, path), 'utf8');

/** Each line of an `sh` block, and each `$` line of any other with the output that is shown after it. */
export function commandsIn(text) {
  return [...text.matchAll(/^```(\w*)\n(.*?)\n```/gms)].flatMap(([, language, block]) => {
    if (language === 'sh') return block.split('\n').flatMap((line) => (line ? { line, shown: [] } : []));
    const parts = block.split(/^\$ /m).slice(1);
    return parts.map((part) => part.split('\n').filter(Boolean)).map(([line, ...shown]) => ({ line, shown }));
  });
}

/** Starts the sample shop as the tutorial says, but on a free port, and gives the steps that follow. */
export async function startTutorial(reins) {
  const [first, ...steps] = commandsIn(readPage('docs/tutorial.md'));
  expect(first.line).toBe('reins demo --serve');
  const { child, done } = reins.start('demo', '--serve', '--port', '0');
  onTestFinished(() => child.kill() && done);
  let said = '';
  child.stderr.on('data', (text) => {
    said += text;
  });
  await expect.poll(() => said).toMatch(/localhost:\d+.*\n/);
  const here = (text) => text.replaceAll('localhost:4747', /localhost:\d+/.exec(said)[0]);
  expectShown(first.shown.map(here), said);
  return steps.map(({ line, shown }) => ({ line: here(line), shown: shown.map(here) }));
}

/** The output has each line that the page shows, in which … stands for any text. */
export function expectShown(shown, output) {
  const lines = output.split(/\r?\n/).map((line) => line.trimEnd());
  for (const line of shown) {
    const pattern = new RegExp(`^${line.split('…').map(escapeRegExp).join('.*')}$`);
    expect(lines, output).toContainEqual(expect.stringMatching(pattern));
  }
}

/** The tutorial shows a failure by its mark. */
export function expectStep({ line, shown }, { code, output }) {
  expect(code !== 0, `${line}\n${output}`).toBe(shown.some((text) => text.startsWith('✗')));
  expectShown(shown, output);
}

// The manual's examples in PowerShell, through the script that npm installs for it.
import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { split } from 'shlex';
import { expect } from 'vitest';
import { CLI } from '../support/home.js';
import { commandsIn, expectStep, PAGES, readPage, startTutorial } from '../support/manual.js';
import { run, writePrograms } from '../support/programs.js';
import { test } from '../support/reins.js';

const END = 'END-OF-STEP';

/** Runs each line in one PowerShell, where `reins` is `program`. */
async function inPowerShell(reins, program, lines) {
  const shim = reins.file(
    'shims/reins.ps1',
    `& ${program.map((word) => `'${word}'`).join(' ')} $args\nexit $LASTEXITCODE`,
  );
  const script = `foreach ($line in Get-Content ../lines.txt) {
    $global:LASTEXITCODE = 99
    try { Invoke-Expression $line } catch { "$_" }
    "${END} $LASTEXITCODE"
  }`;
  // It is empty, since on Linux PowerShell expands a star that matches files.
  const cwd = mkdtempSync(join(reins.home, 'work-'));
  reins.file('lines.txt', lines.join('\n'));
  const env = {
    ...reins.env,
    PATH: `${join(shim, '..')}:${reins.env.PATH}`,
    POWERSHELL_TELEMETRY_OPTOUT: '1',
    POWERSHELL_UPDATECHECK: 'Off',
  };
  const command = [process.env.POWERSHELL, '-NoProfile', '-File', reins.file('lines.ps1', script)];
  const { stdout } = await run('sh', ['-c', '"$@" 2>&1', '-', ...command], { env, cwd });
  const results = [...stdout.matchAll(new RegExp(`(.*?)${END} (\\d+)\n`, 'gs'))];
  expect(results, stdout).toHaveLength(lines.length);
  return results.map(([, output, code]) => ({ output, code: Number(code) }));
}

test('the tutorial works word for word', async ({ alone }) => {
  const steps = await startTutorial(alone);
  const results = await inPowerShell(
    alone,
    [process.execPath, CLI],
    steps.map(({ line }) => line),
  );
  for (const [at, step] of steps.entries()) expectStep(step, results[at]);
});

test('a ref that PowerShell drops is missed aloud, and a list keeps its items', async ({ alone }) => {
  await alone.open('<button onclick="this.textContent = `Pressed`">Go</button>');
  const lines = [
    'reins click @e1',
    'reins screenshot @e1 a.png',
    'reins click e1',
    'reins network requests --type xhr,document',
  ];
  const [click, screenshot, bare, list] = await inPowerShell(alone, [process.execPath, CLI], lines);
  expect([click, screenshot]).toEqual([2, 0].map((code) => ({ code, output: expect.stringContaining('Write e7') })));
  expect(bare.output).toContain('Pressed');
  expect(list.output).toContain('/page1');
});

test('every example of one command gives Reins the words that a Unix shell would', async ({ alone }) => {
  const withoutQuoted = (line) => line.replace(/'[^']*'|"[^"$`]*"/g, (quoted) => '_'.repeat(quoted.length));
  const examples = PAGES.flatMap((page) => commandsIn(readPage(page)))
    .map(({ line }) => line.slice(0, withoutQuoted(line).search(/ +#( |$)|$/)))
    // Pipes, variables and redirections are a shell's own.
    .filter((line) => line.startsWith('reins ') && !/[|&<>$`\\]/.test(withoutQuoted(line)));
  const lines = [...new Set(examples), 'reins click @e7'];
  expect(lines.length).toBeGreaterThan(300);
  const echo = join(writePrograms(alone.home, { words: `printf '%s\\n' "$@"` }), 'words');
  const results = await inPowerShell(alone, [echo], lines);
  const differing = lines.flatMap((line, at) => {
    const { output } = results[at];
    const words = `${split(line).slice(1).join('\n')}\n`;
    // A list arrives with spaces for its commas, and Reins takes it so.
    return [words, words.replaceAll(',', ' ')].includes(output) ? [] : `${line} → ${JSON.stringify(output)}`;
  });
  expect(differing).toEqual(['reins click @e7 → "click\\n"']);
});

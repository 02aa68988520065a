// The words that arrive once a shell has done its damage. `npm run test:windows` runs PowerShell itself.
import { expect } from 'vitest';
import { test } from '../support/reins.js';

const DROPPED = 'as PowerShell does';
const POWERSHELL = { env: { PSModulePath: 'Modules' } };

test('a command that seems to have lost its ref says so', async ({ reins }) => {
  await reins.open('<input aria-label=Name>');
  for (const words of [['click'], ['get', 'text'], ['type', 'Ada'], ['snapshot', '-s'], ['drag', 'e1']])
    expect(await reins.fails(...words), words.join(' ')).toContain(DROPPED);
  const missed = ['fill', 'Ada', '--timeout', '1s'];
  expect(await reins.fails(...missed, POWERSHELL)).toContain(DROPPED);
  expect(await reins.fails(...missed)).not.toContain(DROPPED);
  expect(await reins.fails('type', 'e1', POWERSHELL)).not.toContain(DROPPED);
  expect(await reins.fails('press', POWERSHELL)).not.toContain(DROPPED);

  const warningOf = async (...words) => (await reins.run('screenshot', ...words)).stderr;
  expect([await warningOf('a.png'), await warningOf('e1', 'a.png', POWERSHELL)]).toEqual(['', '']);
  expect(await warningOf('a.png', POWERSHELL)).toContain(DROPPED);
  expect(await warningOf('a.png', POWERSHELL)).toBe('');
});

test('a word that Git Bash seems to have rewritten is warned of, and not repeated', async ({ reins }) => {
  await reins.open('<input type=password aria-label=Word>');
  const stderrOf = async (env, ...words) => (await reins.run(...words, { env })).stderr;
  const rewritten = ['fill', 'e1', 'C:/Program Files/Git/secret'];
  const warning = await stderrOf({ MSYSTEM: 'MINGW64' }, ...rewritten);
  expect([warning.includes('MSYS_NO_PATHCONV=1'), warning.includes('secret')]).toEqual([true, false]);
  expect(await stderrOf({ MSYSTEM: 'MINGW64' }, 'get', 'count', '/input')).toContain('MSYS_NO_PATHCONV=1');
  expect(await stderrOf({ MSYSTEM: 'MINGW64' }, 'get', 'count', '//input')).toBe('');
  expect(await stderrOf({ MSYSTEM: 'MINGW64', MSYS_NO_PATHCONV: '1' }, ...rewritten)).toBe('');
  expect(await stderrOf({}, ...rewritten)).toBe('');
});

import { expect } from 'vitest';
import { test } from '../support/reins.js';

const FORM = `<label>Sex <input id=sex value=Female></label><label id=pin>PIN <input type=password value=hunter2></label>
  <ul><li>One<li>Two<li hidden>Secret</ul><p id=late hidden>Order placed</p>`;

test('each check says yes to what holds, and no to a near miss, with what it found', async ({ reins }) => {
  await reins.open(FORM);
  const cases = [
    [['text', 'Two'], true, 'it is in listitem'],
    [['text', 'Secret'], false, 'but'],
    [['visible', 'li'], true, 'is visible'],
    [['visible', '#late'], false, 'is hidden'],
    [['visible', '#none'], false, 'nothing matches'],
    [['value', '#sex', 'Female'], true, 'holds "Female"'],
    [['value', '#sex', 'male'], false, 'holds "Female"'],
    [['value', '#pin', 'hunter'], false, 'holds 7 characters'],
    [['count', 'li', '3'], true, 'it has 3'],
    [['count', 'li', '2'], false, 'it has 3, of which 1 hidden'],
    [['url', '**/page1'], true, 'it is http'],
    [['url', '/page'], false, 'it is http'],
    [['no-errors'], true, 'it has had none'],
  ];
  const steps = cases.flatMap(([words]) =>
    [[], ['--not']].map((not) => ['expect', ...words, ...not, '--timeout', '1']),
  );
  const { stdout } = await reins.run('batch', '--json', '--omit-command', { stdin: JSON.stringify(steps) });
  const results = JSON.parse(stdout);
  for (const [index, [words, holds, found]] of cases.entries()) {
    const [plain, opposite] = results.slice(2 * index);
    expect([plain.success, opposite.success], words.join(' ')).toEqual([holds, !holds]);
    expect((holds ? opposite : plain).error).toContain(found);
  }
  expect(stdout).not.toContain('hunter');
});

test('a check waits, and doubt fails both ways', async ({ reins, site }) => {
  const held = site.hold('/slow');
  await reins.open(
    `${FORM}<script>setTimeout(() => fetch('/slow').then(() => { late.hidden = false; missing() }))</script>`,
    '--settle',
    'none',
  );
  const waiting = reins.run('expect', 'text', 'Order placed', '--timeout', '20s');
  (await held).end();
  expect(await waiting).toMatchObject({ code: 0, stdout: '✓ As expected: the page shows "Order placed"\n' });
  expect(await reins.run('expect', 'no-errors')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('missing is not'),
  });
  expect(await reins.fails('expect', 'value', '#none', 'x', '--not', '--timeout', '1')).toContain('nothing matches');
  expect(await reins.fails('expect', 'visible', 'e999', '--not')).toContain('Unknown ref');
});

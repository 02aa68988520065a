import { expect } from 'vitest';
import { test } from '../support/reins.js';
import { serveShop } from '../support/shop.js';

const COUNTER = `<title>Count</title><input aria-label="Name"><button onclick="total.textContent = 'Total ' + ++self.n">Add</button>
<p id="total"></p><button id="fail" onclick="fetch('/missing')">Fail</button><script>n = 0</script>`;

test('each step gets a line, and the changes come once, at the end', async ({ reins }) => {
  await reins.open(COUNTER);
  const text = await reins.ok('batch', 'fill @e1 "Ada L"', 'click @e2', 'click #fail', 'get title', 'click @e2');
  expect(text.split('\n')).toEqual([
    '✓ Filled textbox "Name"',
    '✓ Clicked button "Add"',
    '✓ Clicked button "Fail"',
    expect.stringMatching(/^! GET \/missing → 404/),
    'Count',
    '✓ Clicked button "Add"',
    '~ textbox "Name" [ref=e1]: Ada L',
    expect.stringMatching(/^\+ .*Total 2$/),
    '',
  ]);
  expect(await reins.ok('batch', 'click @e2', 'get text #total')).toBe('✓ Clicked button "Add"\nTotal 3\n');
});

test('a batch that navigates shows only the last page, and not again after a snapshot', async ({ reins, site }) => {
  const { login } = serveShop(site);
  const text = await reins.ok('batch', `open ${login}`, 'fill #password correct-horse', 'press Enter');
  expect(text).toMatch(/Now at Orders.*button "Place order"/s);
  expect(text).not.toMatch(/textbox "Email"|correct-horse/);
  expect((await reins.ok('batch', `open ${login}`, 'snapshot -i')).match(/button "Sign in"/g)).toHaveLength(1);
});

test('a failure exits 1, and stops the rest only with --bail', async ({ reins }) => {
  await reins.open(COUNTER);
  const stdin = '[["click", "@e99"], ["clik"], "click @e2", ["wait", 1]]';
  const all = await reins.run('batch', '--json', '--omit-command', { stdin });
  expect([all.code, JSON.parse(all.stdout)]).toMatchObject([
    1,
    [
      { index: 0, success: false, result: null },
      { index: 1, code: 'unknown_command' },
      { index: 2, success: true, result: { clicked: '@e2' }, report: { changed: true } },
      { index: 3, result: { ms: 1 } },
    ],
  ]);
  expect(await reins.run('batch', '--bail', { stdin })).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/^✗ Step 1: Unknown ref/),
    stderr: '✗ 1 of 4 steps failed, and 3 did not run.\n',
  });
  expect(await reins.js('n')).toBe(1);
});

test('input that cannot be read runs nothing, and the message has the place', async ({ reins }) => {
  await reins.open(COUNTER);
  const refusal = (stdin) => reins.fails('batch', { stdin });
  expect(await refusal('[["click", "@e2"],\n ["get" "url"]]')).toContain('line 2, column 9: comma expected');
  expect(await refusal('[["click", "@e2"], ["fill", "@e1", 1.50]]')).toContain('column 36: expected a word');
  expect(await refusal(Buffer.from('[["fill", "@e1", "Zoë"]]', 'latin1'))).toContain('not UTF-8');
  expect(await refusal('')).toContain('no commands');
  expect(await reins.fails('batch', 'click @e2', 'fill @e1 "open')).toContain('Cannot read step 2');
  expect((await reins.run('batch', 'demo', 'batch back')).stdout.match(/A step of a batch cannot be/g)).toHaveLength(2);
  expect(await reins.js('n')).toBe(0);
});

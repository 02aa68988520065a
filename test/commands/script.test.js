import { readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { overStdio } from '../support/mcp.js';
import { test } from '../support/reins.js';

const COUNTER = `<title>Count</title><input aria-label="Name"><button onclick="total.textContent = 'Total ' + ++self.n">Add</button>
<p id="total"></p><button id="fail" onclick="fetch('/missing')">Fail</button><script>n = 0</script>`;

test('a script loops, and only what it prints and its notices come back', async ({ reins }) => {
  await reins.open(COUNTER);
  const source = `\ufeff#!/usr/bin/env -S reins run\r
    for (let time = 0; time < vars.times; time++) var { report } = await reins('click', '@e2');\r
    await reins('click #fail');
    console.log(report.changes.length, new Map([['sum', 0 / 0]]));
    return { total: (await reins('get', 'text', '#total')).data.text };`;
  expect(await reins.run('run', reins.file('job.js', source), '--var', 'times=3')).toMatchObject({
    code: 0,
    stdout: '1 {"sum":"NaN"}\n{"total":"Total 3"}\n',
    stderr: expect.stringMatching(/^⚠ GET \/missing → 404\n$/),
  });
  expect(await reins.json('run', '--stdin', { stdin: 'return [1]' })).toEqual({ output: '[1]', result: [1], steps: 0 });
});

test('what a script did not print is still news', async ({ reins }) => {
  await reins.open(COUNTER);
  const reply = await reins.ok('run', '-e', "await reins('click', '@e2'); await reins('snapshot')");
  expect(reply).toBe('✓ The script printed nothing, after 2 steps\n');
  expect(await reins.ok('fill', '@e1', 'Ada')).toContain('Total 1');
});

test('a ref in a script acts only on what its caller saw', async ({ reins }) => {
  await reins.open('<button onclick="pressed = true">Keep</button><script>pressed = false</script>');
  await reins.js('document.querySelector("button").textContent = "Delete"');
  expect(await reins.fails('run', '-e', "await reins('click', '@e1')")).toContain('was button "Keep" when you saw it');
  expect(await reins.js('pressed')).toBe(false);
});

test('a failure names its line and step, keeps the output, and shows the page', async ({ reins }) => {
  await reins.open(COUNTER);
  const script =
    "console.log('begun');\nawait reins('click', '@e2');\nawait reins('fill', '@e99', 'hunter2');\nreturn 1";
  const { code, stdout, stderr } = await reins.run('run', '-e', script);
  expect([code, stdout]).toEqual([1, 'begun\n']);
  expect(stderr).toMatch(/^✗ The script stopped at line 3, step 2 \(fill @e99 <hidden>\): Unknown ref.*Total 1/s);
  expect(await reins.fails('run', '-e', '1;\nlet x = ;')).toContain('line 2: SyntaxError');
  expect(await reins.fails('run', '-e', "\n\nawait reins('fill', '@e1', vars.name)")).toMatch(
    /line 3: .*word 3 is undefined/,
  );
  expect(await reins.fails('run', '-e', 'await new Promise(() => {})')).toContain('nothing will settle');
  expect((await reins.run('run', '-e', "await reins('get url'); await reins('clik')")).code).toBe(1);
});

test('a failed step is never passed over in silence', async ({ reins }) => {
  await reins.open(COUNTER);
  const caught = await reins.run('run', '-e', "return reins('click', '@e99').catch((error) => error.code)");
  expect(caught).toMatchObject({ code: 0, stdout: 'not_found\n', stderr: expect.stringContaining('went on after') });
  for (const script of [
    "reins('click', '@e99'); await reins('click', '@e2')",
    "['@e99', '@e2'].forEach(async (ref) => { await reins('click', ref) })",
    "await Promise.all(['@e99', '@e2'].map((ref) => reins('click', ref)))",
  ])
    expect(await reins.fails('run', '-e', script)).toContain('step 1 (click @e99)');
  expect(await reins.js('n')).toBe(0);
});

test('a script has nothing of the machine', async ({ reins }) => {
  const names = ['process', 'require', 'fetch', 'std', 'os', 'setTimeout'];
  const script = `return ${JSON.stringify(names)}.filter((name) => name in reins.constructor('return this')())`;
  expect(await reins.ok('run', '-e', script)).toBe('[]\n');
  expect(await reins.fails('run', '-e', "await import('node:fs')")).toContain('could not load module');
});

test.for([
  ['for (;;) try { for (;;); } catch {}', ['--timeout', '300'], 'computed for 0.3 s'],
  ['for (;;) await 0', ['--timeout', '300'], 'computed for 0.3 s'],
  ["for (const all = []; ; ) all.push('x'.repeat(1e6) + all.length, new Uint8Array(1e6))", [], '128 MB'],
  ["for (;;) console.log('x'.repeat(999))", [], 'printed more than'],
  ["for (;;) await reins('get url').catch(() => {})", ['--max-steps', '5'], 'limit of 5 steps'],
  ["for (;;) await reins('wait 20000').catch(() => {})", ['--max-time', '1s'], 'limit of 1 s'],
  ['(function deeper() { deeper() })()', [], 'stack overflow'],
])('%s is stopped', async ([script, options, reason], { reins }) => {
  await reins.open(COUNTER);
  const { stdout, stderr } = await reins.run('run', '-e', script, ...options);
  expect(stderr).toContain(reason);
  expect(stdout.length).toBeLessThan(3000);
});

test('the daemon answers while a script spins', async ({ reins }) => {
  await reins.open(COUNTER);
  const { child, done } = reins.start('run', '-e', "await reins('click', '@e2'); for (;;);");
  await expect.poll(() => reins.js('n'), { timeout: 8000 }).toBe(1);
  expect(child.exitCode).toBe(null);
  child.kill();
  await done;
});

test('a policy holds for each step, and a confirmation cannot be caught', async ({ reins }) => {
  await reins.open(COUNTER);
  const policy = reins.file('no-eval.json', '{"deny": ["eval"]}');
  const script = "await reins('click', '@e2'); await reins('eval', 'n = 7')";
  expect(await reins.fails('run', '-e', script, '--action-policy', policy)).toMatch(/step 2 .*denied by policy/);
  const stubborn = "await reins('click', '@e2').catch(() => {}); await reins('fill', '@e1', 'later')";
  const asked = await reins.fails('run', '-e', stubborn, '--confirm-actions', 'click');
  await reins.ok('confirm', /confirm (\S+)\n/.exec(asked.split('run one of')[1])[1]);
  expect([await reins.ok('get', 'text', '#total'), await reins.ok('get', 'value', '@e1')]).toEqual(['Total 2\n', '\n']);
});

test('a model’s script stays within what the model may do', async ({ reins }) => {
  await reins.open(COUNTER);
  const { ok, fails } = await overStdio(reins);
  expect(await ok('run', { script: "return (await reins('get title')).text + vars.mark", var: 'mark=!' })).toBe(
    'Count!',
  );
  for (const step of ['get url --session other', 'session list', 'get cdp-url', 'get url --allow-file-access'])
    expect(await fails('run', { script: `await reins('${step}')` })).toMatch(/cannot (reach|set)/);
  expect(await fails('run', { script: "await reins('batch', 'get url')" })).toContain('cannot be `batch`');
  const kept = reins.file('.profile', 'kept');
  expect(await fails('run', { script: "await reins('pdf .profile')", confined: true })).toContain('hidden file');
  expect(readFileSync(kept, 'utf8')).toBe('kept');
});

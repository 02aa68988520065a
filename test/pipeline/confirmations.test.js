import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { expect } from 'vitest';
import { connect } from '../../dist/lib/index.js';
import { CLI } from '../support/home.js';
import { overStdio } from '../support/mcp.js';
import { skipUnless } from '../support/needs.js';
import { test } from '../support/reins.js';

const HAS_SCRIPT = /util-linux/.test(spawnSync('script', ['--version']).stdout);
const COUNTER = '<button onclick="output.textContent++">Pay</button><input><output id=output>0</output>';
const paid = async (reins) => Number(await reins.ok('get', 'text', 'output'));

test('an id runs its own action, once, on the page that it was asked about', async ({ reins }) => {
  await reins.open(COUNTER, '--confirm-actions', 'click,fill,eval');
  const idOf = async (...command) => (await reins.json(...command)).confirmation_id;
  const asked = await reins.ok('click', await reins.ref('Pay'));
  expect(asked).toMatch(/^Confirmation required:\n {2}click: click @e\d \(button "Pay"\) on http/);
  const [first, second] = [/confirm (c_\w+)/.exec(asked)[1], await idOf('click', 'button')];
  expect(await reins.ok('fill', 'input', 'my-own-secret')).not.toContain('my-own-secret');
  expect(await reins.fails('confirm', 'c_0')).toContain('No pending confirmation');
  expect(await reins.json('deny', second)).toEqual({ denied: true, action: 'click' });
  await reins.fails('confirm', second);
  expect(await paid(reins)).toBe(0);
  expect(await reins.ok('confirm', first)).toMatch(/^✓ Clicked button "Pay"\n[~+]/);
  await reins.fails('confirm', first);
  expect(await paid(reins)).toBe(1);

  const piped = await idOf('eval', '--stdin', { stdin: '6 * 7' });
  expect(await reins.json('confirm', piped, { stdin: '0' })).toMatchObject({
    confirmed: true,
    result: { data: { result: 42 } },
  });
  const fromFile = await idOf('eval', '--file', reins.file('asked.js', '1'));
  reins.file('asked.js', 'output.textContent = 9');
  expect(await reins.fails('confirm', fromFile)).toContain('asked.js has changed');

  const batch = await reins.run('batch', 'click button', 'reload');
  expect(batch.stderr).toContain('1 later step did not run');
  expect(await paid(reins)).toBe(1);
  await reins.open(COUNTER);
  expect(await reins.fails('confirm', /confirm (c_\w+)/.exec(batch.stdout)[1])).toContain('address has changed');

  const library = await connect({ env: reins.env, cwd: reins.home });
  const { data } = await library.click({ selector: 'button' }).catch((error) => error);
  expect(await paid(reins)).toBe(0);
  await library.confirm({ id: data.confirmation_id });
  expect(await paid(reins)).toBe(1);
});

test('an action that needs no browser waits in a daemon, which then ends', async ({ alone, site }) => {
  const url = site.route('/text', '<h1>Fetched</h1>');
  const { confirmation_id: id } = await alone.json('--confirm-actions', 'read', 'read', url);
  expect(site.requests).toEqual([]);
  expect(await alone.ok('confirm', id)).toContain('# Fetched');
  await expect.poll(async () => (await alone.json('daemon', 'status')).running).toBe(false);
});

test(
  '--confirm-interactive asks on a terminal, and gives out no id',
  skipUnless(HAS_SCRIPT, "needs util-linux's script"),
  async ({ reins }) => {
    await reins.open(COUNTER, '--confirm-actions', 'click', '--confirm-interactive');
    expect(await reins.fails('click', 'button', { stdin: 'y\n' })).toContain('there is no terminal to ask on');
    async function onTerminal(answer) {
      const child = spawn('script', ['-qec', `'${process.execPath}' '${CLI}' click button`, '/dev/null'], {
        env: reins.env,
      });
      let shown = '';
      child.stdout.on('data', (text) => {
        shown += text;
        if (String(text).includes('[y/N]')) child.stdin.write(answer);
      });
      return [(await once(child, 'close'))[0], shown];
    }
    expect(await onTerminal('\n')).toEqual([1, expect.stringContaining('the person said no')]);
    expect(await paid(reins)).toBe(0);
    expect(await onTerminal('y\n')).toEqual([0, expect.stringMatching(/Confirm 'click'.*Clicked/s)]);
    expect(await paid(reins)).toBe(1);
  },
);

test.for([undefined, { mode: { pin: '2026-07-28' } }])(
  'over MCP the person is asked (%j)',
  async (versionNegotiation, { reins }) => {
    await reins.open(COUNTER, '--confirm-actions', 'click');
    const options = { capabilities: { elicitation: {} }, versionNegotiation };
    const { client, ok, fails } = await overStdio(reins, ['--tools', 'all'], options);
    const [questions, answers] = [[], []];
    client.setRequestHandler('elicitation/create', ({ params }) => questions.push(params.message) && answers.shift());
    const yes = { action: 'accept', content: { allow: true } };

    answers.push({ action: 'decline' }, { action: 'accept', content: { allow: false } }, { action: 'cancel' });
    for (let round = 0; round < 2; round++)
      expect(await fails('click', { selector: 'button' })).toContain('the person said no');
    expect(await fails('confirm', { id: (await reins.json('click', 'button')).confirmation_id })).toContain('said no');
    expect(await paid(reins)).toBe(0);
    answers.push(yes, yes, yes);
    expect(await ok('click', { selector: 'button' })).toContain('Clicked');
    await ok('batch', { commands: ['click button', 'click button'] });
    expect(await paid(reins)).toBe(3);
    expect(questions).toEqual(Array(6).fill(expect.stringContaining("Confirm 'click': click button on http")));
  },
);

test('an MCP client that cannot ask gets the id, and cannot loosen a limit', async ({ reins, site }) => {
  const { ok, call, fails } = await overStdio(reins, [
    '--confirm-actions',
    'click',
    '--allowed-domains',
    '127.0.0.1',
    '--max-output',
    '300',
    '--content-boundaries',
  ]);
  await ok('open', { url: site.route('/counter', `${COUNTER}<p>${'word '.repeat(200)}`) });
  await ok('confirm', { id: (await call('click', { selector: 'button' })).structuredContent.data.confirmation_id });
  expect(await ok('get_text', { selector: 'output' })).toMatch(/---\n1\n--- END/);
  for (const loosening of [
    { confirmActions: ['eval'] },
    { allowedDomains: ['*.localhost'] },
    { maxOutput: 999 },
    { contentBoundaries: false },
    { actionPolicy: 'x' },
  ])
    expect(await fails('get_title', loosening)).toMatch(/cannot set|Only whoever starts/);
  expect(JSON.stringify((await call('get_text', { selector: 'p' })).structuredContent)).not.toContain(
    'word '.repeat(61),
  );
});

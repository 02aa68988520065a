import { expect } from 'vitest';
import { tokensIn } from '../../src/chat/history.ts';
import { respondToChat } from '../../src/chat/ui-stream.ts';
import { FAMILIES } from '../../src/commands/registry.ts';
import { Runtime } from '../../src/pipeline/runtime.ts';
import { KEY, startModel } from '../support/model.js';
import { ON_UNIX } from '../support/needs.js';
import { test as base, elementsIn } from '../support/reins.js';

const test = base.extend({
  model: async ({ reins }, use) => {
    const model = await startModel();
    Object.assign(reins.env, { AI_GATEWAY_URL: model.origin, AI_GATEWAY_API_KEY: KEY });
    await use(model);
    model.close();
    expect(model.breaches).toEqual([]);
  },
});

const FORM = `<title>Order</title><label>Name <input></label>
  <button onclick="window.orders = (window.orders ?? 0) + 1; out.textContent = 'Thanks, ' + document.querySelector('input').value">Order</button>
  <p id="out"></p>`;
const ORDER = ['click', { selector: 'button' }];
const refIn = (text, role) => elementsIn(text).find((element) => element.role === role).ref;

test('a task of several steps is done in the browser', async ({ reins, site, model }) => {
  model.script = [
    { text: 'Opening it.', calls: [['open', { url: site.route('/form', `${FORM}<p>${KEY}`) }]] },
    (page) => ({
      calls: [
        ['fill', { selector: refIn(page, 'textbox'), text: 'Ada' }],
        ['click', { selector: refIn(page, 'button') }],
      ],
    }),
    (report) => ({ text: `It says: ${/Thanks, \w+/.exec(report)}` }),
  ];
  const output = await reins.ok('-v', 'chat', 'order as Ada');
  expect(output).toMatch(/^Opening it\.\n→ open http.*\n {4}\S[\s\S]*→ click @e\d+\n/);
  expect(output).toMatch(/\nIt says: Thanks, Ada\n\(3 steps, 300 tokens in, 30 out\)\n$/);
  expect(await reins.js('orders')).toBe(1);

  const { messages, model: name } = model.requests.at(-1);
  expect(name).toBe('anthropic/claude-sonnet-4.6');
  const [mark] = /untrusted-\w+/.exec(messages[0].content);
  for (const result of model.results()) expect(result).toMatch(new RegExp(`^<${mark}>\n[^]*\n</${mark}>$`));
  expect(model.results()[0]).toContain('<hidden>');
  expect(output + JSON.stringify(messages)).not.toContain(KEY);
});

test('a local endpoint needs no key and is not sent the gateway’s', async ({ reins, model }) => {
  await reins.open(FORM);
  Object.assign(model, { key: undefined, script: [{ calls: [['get_title']] }, { text: 'Order\u001b[2J' }] });
  const local = ['--chat-url', model.origin.replace('http://', ''), '--model', 'small', '--chat-tools', 'all'];
  const { stdout, stderr } = await reins.run('-q', 'chat', 'title?', ...local);
  expect({ stdout, stderr }).toEqual({ stdout: 'Order\\u001b[2J\n', stderr: '' });
  expect(model.requests[0]).toMatchObject({ model: 'small', authorization: undefined });
});

test('a missing or wrong key exits 5, and is not shown', async ({ reins, model }) => {
  expect(await reins.run('chat', 'hi', { env: { AI_GATEWAY_API_KEY: '' } })).toMatchObject({ code: 5 });
  expect(model.requests).toEqual([]);
  model.key = 'another';
  const { code, stdout, stderr } = await reins.run('chat', 'hi');
  expect([code, model.requests.length]).toEqual([5, 1]);
  expect(stderr).toContain('answered 401: Incorrect API key: Bearer <hidden>');
  expect(stdout + stderr).not.toContain(KEY);
});

test('after a 429 or a cut stream it asks again, and acts only once', async ({ reins, model }) => {
  await reins.open(FORM);
  const busy = { status: 429, headers: { 'retry-after': '0' } };
  model.script = [
    busy,
    { text: 'Half', calls: [ORDER], ending: 'reset' },
    { calls: [ORDER] },
    { text: 'Half', calls: [ORDER], ending: 'eof' },
    { text: 'Done.' },
  ];
  const { code, stdout, stderr } = await reins.run('chat', '-q', 'order');
  expect([code, stdout]).toEqual([0, 'Done.\n']);
  expect(stderr.match(/answered 429|broke off/g)).toEqual(['answered 429', 'broke off', 'broke off']);
  expect(await reins.js('orders')).toBe(1);
  model.script = Array(4).fill(busy);
  expect(await reins.fails('chat', 'order')).toMatch(/✗ .* answered 429/);
});

test('a malformed or overreaching call is explained to the model, and ends its batch', async ({ reins, model }) => {
  await reins.open(FORM);
  const faults = [
    [['click', '{"selector": "butt'], 'not a JSON object'],
    [['clik', { selector: 'button' }], 'Did you mean click?'],
    [['click', { selecter: 'button' }], 'Did you mean selector?'],
    [['get_title', { extraArgs: ['--session', 'other'] }], 'cannot set session'],
    [['wait', { download: true, target: '../elsewhere' }], 'outside the working folder'],
    [['close', { all: true }], 'cannot reach other sessions'],
    [['screenshot', { path: '../out.png' }], 'outside the working folder'],
    [['open', { url: `file://${reins.file('note.html', 'private')}` }], 'not allowed'],
  ];
  model.script = [...faults.map(([call]) => ({ calls: [call, ORDER] })), { text: 'I gave up.' }];
  const { text, toolCalls, usage } = await reins.json('chat', 'order');
  expect([text, usage.steps]).toEqual(['I gave up.', faults.length + 1]);
  expect(toolCalls.filter(({ success }) => success)).toEqual([]);
  for (const [index, [, told]] of faults.entries()) expect(model.results()[2 * index]).toContain(told);
  expect(await reins.js('window.orders ?? 0')).toBe(0);
});

test('an action that needs a confirmation stops the chat, and only the user can give it', async ({ reins, model }) => {
  await reins.open(FORM);
  model.script = [{ calls: [ORDER] }];
  const stderr = await reins.fails('--confirm-actions', 'click', '--chat-tools', 'all', 'chat', 'order');
  expect(model.requests[0].tools.filter((tool) => /^(confirm|batch|flow)/.test(tool.function.name))).toEqual([]);
  expect(await reins.js('window.orders ?? 0')).toBe(0);
  await reins.ok('confirm', /reins confirm (\w+)/.exec(stderr)[1]);
  expect(await reins.js('orders')).toBe(1);
});

test('-t keeps the model to a tab', async ({ reins, site, model }) => {
  await reins.open('<title>Docs</title>');
  await reins.ok('tab', 'new', site.route('/other', '<title>Other</title>'));
  model.script = [{ calls: [['get_title'], ['get_title', { tab: 't2' }]] }, { text: 'Done.' }];
  await reins.ok('chat', '-t', 't1', 'look');
  expect(model.results()).toEqual([expect.stringContaining('Docs'), expect.stringContaining('cannot leave')]);
});

test('--chat-vision shows the model a screenshot for one step', async ({ reins, model }) => {
  await reins.open(FORM);
  model.script = [{ calls: [['screenshot']] }, { calls: [['get_title']] }, { text: 'Done.' }];
  await reins.ok('chat', '--chat-vision', 'look');
  expect(model.requests.map((request) => JSON.stringify(request).includes('data:image/'))).toEqual([
    false,
    true,
    false,
  ]);
});

test('a long task stays within its context, and ends at the limit of steps or time', async ({ reins, model }) => {
  await reins.open(`<p>${'many words '.repeat(1000)}`);
  model.script = Array(12).fill({ calls: [['get_text', { selector: 'p' }]] });
  const limits = ['--chat-max-steps', '12', '--chat-context-tokens', '2000'];
  expect(await reins.fails('chat', 'keep reading', ...limits)).toContain('Stopped after 12 steps');
  for (const { messages } of model.requests) {
    expect(messages[1].content).toBe('keep reading');
    expect(tokensIn(messages.slice(1))).toBeLessThan(2200);
  }
  expect(model.results().at(-1)).toContain('many words');
  model.script = [{ ending: 'hang' }];
  expect(await reins.fails('chat', 'think', '--chat-timeout', '1s')).toContain('Stopped after 1 s');
});

test('text is streamed, and Ctrl-C stops it', ON_UNIX, async ({ reins, model }) => {
  model.script = [{ text: 'Thinking', ending: 'hang' }];
  const { child, done } = reins.start('chat', 'think');
  child.stdout.once('data', () => child.kill('SIGINT'));
  expect(await done).toMatchObject({ code: 1, stderr: '✗ Stopped, with the task unfinished.\n' });
});

test('a conversation remembers, and ends at quit', async ({ reins, model }) => {
  model.script = [{ text: 'One.' }, { text: 'Two.' }];
  const output = await reins.ok('chat', { stdin: '\ufefffirst\r\n\r\nsecond\r\nquit\r\nthird\r\n' });
  expect(output).toBe('One.\nTwo.\n(2 steps, 200 tokens in, 20 out)\n');
  expect(model.requests[1].messages.slice(1).map(({ content }) => content)).toEqual(['first', 'One.', 'second']);
});

test('a web page gets the UI message stream, and can continue or stop it', async ({ reins, model }) => {
  const { DefaultChatTransport, readUIMessageStream } = await import('ai');
  const context = {
    runtime: new Runtime(FAMILIES),
    caller: { way: 'cli', cwd: reins.home, env: reins.env },
    options: {},
  };
  const post = (body) => respondToChat(new Request('http://localhost/', { method: 'POST', body }), context);
  const transport = new DefaultChatTransport({ fetch: (_, { body }) => post(body) });
  const messages = [];
  async function say(text) {
    messages.push({ id: `m${messages.length}`, role: 'user', parts: [{ type: 'text', text }] });
    const stream = await transport.sendMessages({ chatId: 'c', trigger: 'submit-message', messages });
    let last;
    for await (const message of readUIMessageStream({ stream, terminateOnError: true })) last = message;
    messages.push(last);
    return last;
  }
  model.script = [{ calls: [['help', { topic: ['click'] }], ['nope']] }, { text: 'Like so.' }, { text: 'Welcome.' }];
  const { parts, metadata } = await say('how do I click?');
  expect(parts.filter(({ type }) => type !== 'step-start')).toMatchObject([
    { type: 'tool-help', title: 'help click', output: expect.stringContaining('reins click') },
    { type: 'tool-nope', state: 'output-error' },
    { type: 'text', text: 'Like so.' },
  ]);
  expect(metadata.usage).toEqual({ steps: 2, inputTokens: 200, outputTokens: 20 });
  await say('thanks');
  expect(model.results()[0]).toMatch(/^<untrusted-[\s\S]*reins click/);

  model.script = [{ ending: 'hang' }];
  const response = await post(JSON.stringify({ messages: messages.slice(0, 1) }));
  await expect.poll(() => model.script).toEqual([]);
  await response.body.cancel();
  await expect.poll(() => model.hangUps).toBe(1);

  expect((await post('{')).status).toBe(400);
  reins.env.AI_GATEWAY_API_KEY = '';
  await expect(say('again')).rejects.toThrow('AI_GATEWAY_API_KEY is not set');
});

test('a model may run a script, whose steps meet the limits of a chat', async ({ reins, model }) => {
  await reins.open(FORM);
  const script = "await reins('click', 'button'); await reins('screenshot', '../outside.png')";
  model.script = [{ calls: [['run', { script, confined: false }]] }, { text: 'Done.' }];
  await reins.ok('chat', 'order');
  expect(model.results()[0]).toMatch(/step 2 .*outside the working folder/);
  expect(await reins.js('orders')).toBe(1);
});

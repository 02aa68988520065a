import { expect } from 'vitest';
import { test } from '../support/reins.js';

const tool = (name, execute) =>
  `<script>document.modelContext?.registerTool({ name: '${name}', description: 'Does ${name}',
    inputSchema: { type: 'object', properties: { item: { type: 'string' } } }, execute: ${execute} })</script>`;

/** WebMCP is recent, and older browsers lack it. */
async function openWithTools({ reins, skip }, html) {
  const reply = await reins.open(html);
  skip(!(await reins.js('Number(/Chrome.(\\d+)/.exec(navigator.userAgent)[1]) >= 156')), 'needs Chromium 156');
  return reply;
}

test("a page's tools are announced, listed and run, and leave with it", async ({ reins, site, skip }) => {
  site.route('/frame', tool('add', 'async () => "in the frame"'));
  const reply = await openWithTools(
    { reins, skip },
    `<ul id=basket></ul><iframe src=/frame></iframe>
    ${tool('add', 'async ({ item }) => { basket.innerHTML = "<li>" + item; return { count: 1 } }')}
    ${tool('broken', 'async () => { throw new Error("out of stock") }')}`,
  );
  expect(reply).toContain('offers WebMCP tools');
  const { tools, untrusted } = await reins.json('webmcp', 'list');
  expect(untrusted).toBe(true);
  expect(tools).toHaveLength(3);
  expect(tools[0]).toMatchObject({
    name: 'add',
    description: 'Does add',
    origin: site.origin,
    inputSchema: { type: 'object' },
  });

  expect(await reins.fails('webmcp', 'invoke', 'add')).toContain('2 frames have a tool');
  const added = await reins.ok('webmcp', 'invoke', 'add', '--frame', 'main', '--params', '{"item":"Kettle"}');
  expect(added).toMatch(/\{"count":1\}\n\+.*Kettle/s);
  const { frameId } = tools.find((other) => other.frameId !== tools[0].frameId);
  expect(await reins.json('webmcp', 'invoke', 'add', '--frame', frameId)).toMatchObject({
    status: 'completed',
    output: 'in the frame',
  });
  expect(await reins.fails('webmcp', 'invoke', 'broken')).toContain('out of stock');
  expect(await reins.fails('webmcp', 'invoke', 'brokn')).toContain('Did you mean "broken"?');
  expect(await reins.fails('webmcp', 'invoke', 'broken', '--params', '[1]')).toContain('Invalid --params');
  await reins.open('<p>No tools');
  expect((await reins.json('webmcp', 'list')).tools).toEqual([]);
});

test('a slow tool can be waited for, cancelled, or lost with its page', async ({ reins, skip }) => {
  await openWithTools({ reins, skip }, tool('slow', '() => new Promise((resolve) => { window.finish = resolve })'));
  const detach = async () => (await reins.json('webmcp', 'invoke', 'slow', '--detach')).invocationId;
  const first = await detach();
  expect(await reins.fails('webmcp', 'result', first, '--timeout', '1000')).toContain('still running');
  await reins.js('finish({ rows: 9 })');
  expect(await reins.json('webmcp', 'result', first)).toMatchObject({ status: 'completed', output: { rows: 9 } });
  expect(await reins.fails('webmcp', 'cancel', first)).toContain('already completed');
  expect((await reins.json('webmcp', 'cancel', await detach())).status).toBe('canceled');
  const lost = await detach();
  await reins.ok('reload');
  expect(await reins.fails('webmcp', 'result', lost)).toContain('failed');
  expect(await reins.fails('webmcp', 'result', 'w99')).toContain('no invocation');
});

test('--no-webmcp keeps the feature from pages', async ({ reins }) => {
  await reins.open('<p>Plain', '--no-webmcp');
  expect(await reins.js('typeof document.modelContext')).toBe('undefined');
  expect(await reins.fails('webmcp', 'list')).toContain('WebMCP is off');
});

test('a form is a tool too, and its answer outlives its page', async ({ reins, site, skip }) => {
  site.route('/found', '<h1>One kettle</h1>');
  const form = '<form toolname=find tooldescription=Finds toolautosubmit action=/found><input name=q></form>';
  await openWithTools({ reins, skip }, form);
  const reply = await reins.ok('webmcp', 'invoke', 'find', '--params', '{"q":"kettle"}');
  expect(reply).toMatch(/"find" completed.*found\?q=kettle.*One kettle/s);
});

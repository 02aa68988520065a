import { text } from 'node:stream/consumers';
import { expect, vi } from 'vitest';
import { launch } from '../../dist/lib/index.js';
import { firefoxEnv, WITH_FIREFOX } from '../support/firefox.js';
import { overStdio } from '../support/mcp.js';
import { test } from '../support/reins.js';

const HOLDING = ['--confirm-actions', 'send'];
const SHOP = `<output></output><form method=post action=/order><input name=item value=lamp aria-label=Item>
  <input type=password name=word aria-label=Word><button id=order>Order</button><button id=popup formtarget=_blank>Apart</button></form>
  <button id=pay onclick="pay()">Pay</button>
  <button id=look onclick="fetch('/api?look'); navigator.sendBeacon('/beacon', 'seen')">Look</button>
  <button id=sure onclick="confirm('Sure?') && pay()">Sure</button>
  <form method=post action=/order enctype=multipart/form-data><input type=file name=photo><input name=api_key value=hidden aria-label=Key><button id=files>Files</button></form>
  <button id=twice onclick="pay().then(pay)">Twice</button>
  <button id=stubborn onclick="pay().catch(pay).catch(() => show('Gave up'))">Stubborn</button>
  <button id=blocking onclick="x = new XMLHttpRequest(); x.open('DELETE', '/api', false); x.send(); show('Deleted')">Delete</button>
  <button id=later onclick="fetch('/go').then(pay)">Later</button>
  <button id=hasty onclick="fetch('/api', { method: 'POST', body: 'hasty', signal: (hurry = new AbortController()).signal })">Hasty</button>
  <script>
    const show = (words) => { document.querySelector('output').textContent = words };
    const pay = () => fetch('/api', { method: 'POST', body: '{"amount":40,"token":"tok_hidden"}' }).then((r) => r.text()).then(show);
    fetch('/api', { method: 'POST', body: 'poll' });
    setInterval(() => fetch('/api', { method: 'POST', body: 'poll' }), 100);
  </script>`;

/** Gives what has arrived, and counts the polls apart. They share the payment's address. */
function serveShop(site) {
  const shop = { sent: [], polls: 0 };
  for (const path of ['/api', '/order'])
    site.route(path, async (request, response) => {
      const body = await text(request).catch(() => 'poll');
      if (body === 'poll') shop.polls++;
      else if (request.method !== 'GET') shop.sent.push(`${request.method} ${path} ${body}`);
      response.setHeader('content-type', 'text/html').end(`Receipt ${shop.sent.length}`);
    });
  return shop;
}

const idIn = (reply) => /confirm (c_\w+)/.exec(reply)[1];

async function holdsAndSends(reins, site) {
  const shop = serveShop(site);
  expect(await reins.open(SHOP, ...HOLDING)).not.toContain('Confirmation');
  const asked = await reins.ok('click', '#pay');
  expect(asked).toContain(`send: POST ${site.origin}/api\n    {"amount":40,"token":"<10 chars>"}`);
  const { polls } = shop;
  await expect.poll(() => shop.polls).toBeGreaterThan(polls + 1);
  expect(await reins.ok('get', 'value', '[name=item]')).toBe('lamp\n');
  expect(await reins.run('click', '#pay')).toMatchObject({ code: 4, stderr: expect.stringContaining(idIn(asked)) });
  expect(shop.sent).toEqual([]);
  expect(await reins.ok('confirm', idIn(asked))).toMatch(/^✓ Clicked button "Pay"\n! POST \/api → 200.*Receipt 1/s);
  expect(await reins.fails('confirm', idIn(asked))).toContain('Do not run the command again');
  expect(shop.sent.splice(0)).toEqual(['POST /api {"amount":40,"token":"tok_hidden"}']);

  await reins.ok('fill', '[name=word]', 'open sesame');
  const refused = await reins.ok('click', '#order');
  expect(refused).toContain('item=lamp&word=<secret>');
  expect(await reins.fails('get', 'title')).toContain('is holding POST');
  expect(await reins.ok('deny', idIn(refused))).toContain('not sent');
  expect(await reins.ok('get', 'value', '[name=item]')).toBe('lamp\n');
  expect(await reins.ok('confirm', idIn(await reins.ok('click', '#order')))).toContain('Receipt 1');
  expect(shop.sent).toEqual(['POST /order item=lamp&word=open+sesame']);
}

test('a request and a form wait for a yes, and go once, while polls go on', ({ reins, site }) =>
  holdsAndSends(reins, site));

test('Firefox holds them too', WITH_FIREFOX, async ({ reins, site }) => {
  const firefox = await firefoxEnv();
  Object.assign(reins.env, firefox.env);
  try {
    await holdsAndSends(reins, site);
  } finally {
    await reins.run('close');
    await firefox.close();
  }
});

test('each way of sending is asked about, and nothing else is', async ({ reins, site }) => {
  const { sent } = serveShop(site);
  await reins.open(SHOP, ...HOLDING);
  const ask = async (...command) => idIn(await reins.ok(...command));
  expect(await reins.ok('click', '#look')).toMatch(/^✓ Clicked/);
  await expect.poll(() => site.requests.map(({ url }) => url)).toContain('/beacon');

  const second = await reins.run('confirm', await ask('click', '#twice'));
  expect([sent.length, second.stderr]).toEqual([1, expect.stringContaining('POST /api has been sent (200)')]);
  expect(await reins.ok('confirm', idIn(second.stdout))).toContain('Receipt 2');
  expect(await reins.ok('confirm', await ask('click', '#blocking'))).toContain('Deleted');
  expect(await reins.ok('confirm', await ask('eval', 'pay().then(() => "paid")'))).toContain('paid');
  await reins.ok('click', '#sure');
  expect(await reins.ok('confirm', await ask('dialog', 'accept'))).toContain('Receipt 5');
  expect(sent.splice(0)).toHaveLength(5);

  await reins.ok('deny', await ask('click', '#stubborn'));
  await expect.poll(() => reins.ok('get', 'text', 'output')).toBe('Gave up\n');
  await reins.ok('deny', await ask('click', '#popup'));
  await reins.ok('tab', 't1');
  await reins.ok('upload', '[type=file]', reins.file('cat.png', 'pixels'));
  const upload = await reins.ok('click', '#files');
  expect(upload).toContain('photo=<file cat.png> · api_key=<6 chars>\n');
  await reins.ok('deny', idIn(upload));
  expect((await reins.run('batch', 'click #pay', 'reload')).stderr).toContain('1 later step did not run');
  await reins.ok('close');
  expect(sent).toEqual([]);
});

test('a request that outlasts its command, and the next, is held too', async ({ reins, site }) => {
  const { sent } = serveShop(site);
  const go = site.hold('/go');
  await reins.open(SHOP, ...HOLDING);
  await reins.ok('--settle', 'none', 'click', '#later');
  await reins.ok('click', '#look');
  (await go).end();
  let news = '';
  const hear = async () => {
    news += (await reins.run('get', 'title')).stderr;
    return news;
  };
  await expect.poll(hear).toContain('waits for a confirmation');
  expect(sent).toEqual([]);
  expect(await reins.ok('confirm', idIn(news))).toMatch(/^✓ Sent POST.*Receipt 1/s);

  const hurry = site.hold('/hurry');
  await reins.js(`void fetch('/hurry').then(() => hurry.abort())`);
  const hasty = idIn(await reins.ok('click', '#hasty'));
  (await hurry).end();
  await expect.poll(hear).toContain('the page gave it up');
  expect(await reins.fails('confirm', hasty)).toContain('gave it up');
  expect(sent).toHaveLength(1);
});

test('a question that expires drops its request', async ({ reins, site }) => {
  const { sent } = serveShop(site);
  const browser = await launch({ env: reins.env, cwd: reins.home, confirmActions: ['send'] });
  const timers = vi.spyOn(globalThis, 'setTimeout');
  try {
    await browser.open({ url: site.route('/shop', SHOP) });
    const { data } = await browser.click({ selector: '#stubborn' }).catch((error) => error);
    timers.mock.calls.findLast(([, ms]) => ms === 60_000)[0]();
    await expect.poll(async () => (await browser.getText({ selector: 'output' })).text).toBe('Gave up');
    await expect(browser.confirm({ id: data.confirmation_id })).rejects.toThrow('expired');
    expect(sent).toEqual([]);
  } finally {
    timers.mockRestore();
    await browser.close();
  }
});

test('over MCP the person is asked in the middle of the call', async ({ reins, site }) => {
  const { sent } = serveShop(site);
  await reins.open(SHOP, ...HOLDING);
  const { client, ok, fails } = await overStdio(reins, [], { capabilities: { elicitation: {} } });
  const [questions, answers] = [[], [{ action: 'decline' }, { action: 'accept', content: { allow: true } }]];
  client.setRequestHandler('elicitation/create', ({ params }) => questions.push(params.message) && answers.shift());
  expect(await fails('click', { selector: '#pay' })).toContain('the person said no. The request was not sent');
  expect(await ok('click', { selector: '#pay' })).toContain('Receipt 1');
  expect([sent.length, questions]).toEqual([1, Array(2).fill(expect.stringContaining('"amount":40'))]);
});

test('a policy that denies it gives a session that can only look, and an allow list does not', async ({
  reins,
  site,
}) => {
  const shop = serveShop(site);
  await reins.open(SHOP, '--action-policy', reins.file('look.json', '{"deny": ["send"]}'));
  for (const control of ['#pay', '#order'])
    expect(await reins.ok('click', control)).toMatch(/! POST \/(api|order) was not sent: the action policy denies it/);
  await reins.ok('click', '#look');
  expect(site.requests.filter(({ method }) => method !== 'GET')).toEqual([]);
  expect(site.requests.map(({ url }) => url)).toContain('/api?look');
  reins.file('look.json', '{"allow": ["click", "snapshot"]}');
  expect(await reins.ok('click', '#pay')).toContain('Receipt 1');
  expect(shop.sent).toHaveLength(1);
});

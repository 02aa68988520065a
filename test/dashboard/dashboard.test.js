import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { connect } from 'node:net';
import { expect } from 'vitest';
import { test as base, button, handOff, picture } from '../support/dashboard.js';
import { startModel } from '../support/model.js';
import { freePort, handshake } from '../support/stream.js';

const SLOW = { timeout: 120_000 };
const MARKUP = '<img src=x onerror=alert(1)>';
const LOGIN = `<title>Sign in</title><form action=/account method=post>
  <input type=password name=password aria-label=Password style="position:fixed;inset:0;width:50%;height:50%"></form>`;

/** These tests see every session, so each has a daemon of its own. */
const test = base.extend({
  agent: async ({ alone }, use) => {
    alone.env.REINS_DASHBOARD_PORT = '0';
    await use(alone);
    await alone.run('dashboard', 'stop');
  },
});

const tokenOf = (url) => url.split('#token=')[1];

function post(url, body, headers) {
  return new Promise((resolve, reject) => {
    const all = { authorization: `Bearer ${tokenOf(url)}`, ...headers };
    request(new URL('api/action', url), { method: 'POST', headers: all }, (response) =>
      resolve(response.resume().statusCode),
    )
      .on('error', reject)
      .end(JSON.stringify(body));
  });
}

test(
  'a person watches, takes over to log in, hands back and approves an action',
  SLOW,
  async ({ agent, site, page }) => {
    let posted = '';
    site.route('/account', (incoming, response) =>
      incoming.on('data', (body) => {
        posted += body;
        response
          .setHeader('content-type', 'text/html')
          .end('<h1>Welcome back</h1><button onclick="document.title=`Paid`">Pay</button>');
      }),
    );
    await page.goto((await agent.json('dashboard', 'start')).url);
    await page.getByText('No session is running').waitFor();
    expect(page.url()).not.toContain('token');
    await agent.open(LOGIN);
    await picture(page).waitFor();
    await page.locator('summary', { hasText: /open http.*\d+(\.\d)? m?s/ }).click();
    await page.locator('pre', { hasText: 'Password' }).waitFor();

    const { done } = await handOff(agent, 'Please log in');
    for (const words of [
      ['click', 'input'],
      ['get', 'value', 'input'],
      ['tab', 'close'],
    ])
      expect(await agent.run(...words)).toMatchObject({
        code: 4,
        stderr: expect.stringContaining('handed to a person'),
      });
    await page.getByText('Your mouse and keyboard reach the page').waitFor();
    await picture(page).click({ position: { x: 40, y: 40 } });
    await page.keyboard.type('Sesame-1x');
    await page.keyboard.press('Backspace');
    await page.keyboard.insertText('é');
    await page.keyboard.press('Enter');
    await expect.poll(() => new URLSearchParams(posted).get('password')).toBe('Sesame-1é');
    await page.keyboard.press('Shift+Escape');
    expect(await page.evaluate('document.activeElement.ariaLabel')).toBe('Address');
    await button(page, 'Done').click();
    const { code, stdout } = await done;
    expect([code, stdout]).toEqual([0, expect.stringContaining('Welcome back')]);
    expect(stdout).not.toContain('Sesame');

    for (const [choice, title] of [
      ['Deny', ''],
      ['Approve', 'Paid'],
    ]) {
      expect((await agent.run('--confirm-actions', 'click', 'click', 'button')).stdout).toContain(
        'Confirmation required',
      );
      await button(page, choice).click();
      await button(page, choice).waitFor({ state: 'detached' });
      await expect.poll(async () => (await agent.json('get', 'title')).title).toBe(title);
    }
    await agent.ok('dashboard', 'stop');
    await page.getByText('The dashboard is not answering').waitFor();
  },
);

test(
  'a person makes a session, reads its logs as text, answers a dialog and chats',
  SLOW,
  async ({ agent, site, page }) => {
    const url = site.route(
      '/',
      `<title>${MARKUP}</title><script>console.error('${MARKUP}'); fetch('/missing')</script>
    <button style="position:fixed;inset:0;width:100%" onclick="window.said = prompt('${MARKUP}')">Ask</button>`,
    );
    await page.goto((await agent.json('dashboard', 'start')).url);
    await button(page, 'New session').click();
    await page.getByLabel('Name').fill('no good');
    await button(page, 'Start').click();
    await page.getByRole('alert').getByText('letters, digits').waitFor();
    await page.getByLabel('Name').fill('default');
    await page.getByLabel('First page').fill(url);
    await button(page, 'Start').click();
    await page.getByRole('navigation').getByText(MARKUP).waitFor();
    await page.getByRole('tab', { name: 'Activity' }).press('ArrowRight');
    await page.getByRole('tabpanel').getByText(MARKUP, { exact: true }).waitFor();
    await page.keyboard.press('ArrowRight');
    await page.getByRole('row', { name: /404.*missing/ }).waitFor();

    await button(page, 'Take control').click();
    await picture(page).click();
    await page.getByRole('alert').getByText(MARKUP).waitFor();
    expect(await page.locator('img[src=x]').count()).toBe(0);
    await page.getByLabel('Your answer').fill('yes');
    await button(page, 'Accept').click({ trial: true });
    await page.getByLabel('Your answer').focus();
    await page.keyboard.press('Enter');
    await button(page, 'Accept').waitFor({ state: 'detached' });
    expect(await agent.js('said')).toBe('yes');

    const say = async (text) => {
      await page.getByRole('tab', { name: 'Chat' }).click();
      await page.getByLabel('Message').fill(text);
      await button(page, 'Send').click();
    };
    await say('Hello');
    await page.getByRole('alert').getByText('AI_GATEWAY_API_KEY').waitFor();
    const model = await startModel();
    try {
      model.script.push({ calls: [['snapshot', {}]] }, { text: `I see ${MARKUP}` }, { text: 'Still here' });
      await agent.ok('dashboard', 'stop');
      const options = ['--chat-url', `${model.origin}/v1`, '--chat-api-key', model.key, '--model', 'local'];
      await page.goto((await agent.json('dashboard', 'start', ...options)).url);
      await say('Look at the page');
      await page.getByRole('log').getByText(`I see ${MARKUP}`).waitFor();
      await say('And now?');
      await page.getByRole('log').getByText('Still here').waitFor();
      expect([model.results().join(), model.breaches]).toEqual([expect.stringContaining('Ask'), []]);
    } finally {
      model.close();
    }
  },
);

test("a hand-off's link opens one tab, and ends with the hand-off", SLOW, async ({ agent, page }) => {
  await agent.open(LOGIN);
  await agent.ok('--session', 'private', 'open');
  const { url, done } = await handOff(agent, MARKUP);
  await page.goto(url);
  await picture(page).waitFor();
  expect(await page.locator('body').innerText()).toContain(MARKUP);
  expect(await page.locator('body').innerText()).not.toMatch(/private|New session/);
  expect(await post(url, { do: 'close', session: 'private' })).toBe(403);
  const stream = (session) =>
    handshake(new URL(`api/stream?session=${session}`, url), {}, ['reins', `token.${tokenOf(url)}`]);
  expect([await stream('default'), await stream('private')]).toEqual([101, 404]);
  await button(page, 'Decline').click();
  expect(await done).toMatchObject({ code: 1, stderr: expect.stringContaining('declined') });
  await page.getByText('The hand-off has ended').waitFor();
  expect(await stream('default')).toBe('ECONNREFUSED');

  expect(await agent.fails('handoff', '--wait', '200ms')).toContain('Nobody pressed Done');
  (await handOff(agent)).child.kill();
  await expect.poll(async () => (await agent.run('get', 'title')).code).toBe(0);
});

test('it works behind a proxy, and refuses other hosts, origins and tokens', SLOW, async ({ agent, site, page }) => {
  const port = await freePort();
  const inner = ({ url }) => url.replace('/reins', '');
  const proxy = createServer((incoming, response) => {
    const { method, headers } = incoming;
    const outgoing = request({
      host: '127.0.0.1',
      port,
      path: inner(incoming),
      method,
      headers: { ...headers, host: `127.0.0.1:${port}` },
    });
    outgoing.on('response', (answer) => answer.pipe(response.writeHead(answer.statusCode, answer.headers)));
    incoming.pipe(outgoing.on('error', () => response.destroy()));
  }).on('upgrade', (incoming, socket) => {
    const upstream = connect(port, '127.0.0.1').on('error', () => socket.destroy());
    const headers = Object.entries(incoming.headers).map(([name, value]) => `${name}: ${value}\r\n`);
    upstream.write(`GET ${inner(incoming)} HTTP/1.1\r\n${headers.join('')}\r\n`);
    socket
      .on('error', () => upstream.destroy())
      .pipe(upstream)
      .pipe(socket);
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  try {
    const outer = `http://localhost:${proxy.address().port}/reins`;
    const { url } = await agent.json('dashboard', 'start', '--port', String(port), '--dashboard-url', outer);
    await agent.open('<h1>Hello</h1>');
    await page.goto(`${outer}/`);
    await page.getByText('This page needs its link').waitFor();
    await page.goto(url);
    await picture(page).waitFor();

    const direct = `http://127.0.0.1:${port}/#token=${tokenOf(url)}`;
    const reload = (headers) => post(direct, { do: 'reload', session: 'default' }, headers);
    expect(await reload()).toBe(200);
    expect(await reload({ host: 'rebound.test' })).toBe(403);
    expect(await reload({ origin: site.origin })).toBe(403);
    expect(await reload({ authorization: 'Bearer wrong' })).toBe(401);
    const state = `ws://127.0.0.1:${port}/api/state`;
    expect(await handshake(state)).toBe(401);
    expect(await handshake(state, { origin: site.origin }, ['reins', `token.${tokenOf(url)}`])).toBe(403);
  } finally {
    proxy.close().closeAllConnections();
  }
});

test('`reins a11y` finds no violation in the panels and the form, light or dark', SLOW, async ({ agent }) => {
  const { url } = await agent.json('dashboard', 'start');
  await agent.open('<title>Shop</title><button>Pay</button><script>console.warn("low"); fetch("/missing")</script>');
  const { done } = await handOff(agent, 'Please log in');
  const auditor = (...words) => agent.json('--session', 'auditor', '--settle', 'none', ...words);
  const audit = async () => expect((await auditor('a11y')).violations).toEqual([]);
  await auditor('open', url);
  await auditor('wait', '.screen img');
  for (const scheme of ['light', 'dark']) {
    await auditor('set', 'media', scheme);
    for (const control of ['#Activity', '#Console', '#Network', '#Chat', 'text=New session']) {
      await auditor('click', control);
      await audit();
    }
    await auditor('press', 'Escape');
  }
  await agent.ok('dashboard', 'stop');
  expect((await done).stderr).toContain('The dashboard was stopped');
  await auditor('wait', '--text', 'not answering');
  await audit();
});

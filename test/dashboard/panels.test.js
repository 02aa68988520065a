import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, onTestFinished } from 'vitest';
import { button, clickAt, handOff, picture, ROWS, rowAt, test, watch } from '../support/dashboard.js';
import { startModel } from '../support/model.js';
import { needs, ON_UNIX } from '../support/needs.js';
import { freePort } from '../support/stream.js';

const COUNTER = '<button onclick="output.textContent++">Pay</button><output id=output>0</output>';
const entry = (page, text) => page.locator('.entry', { hasText: text });

async function withModel() {
  const model = await startModel();
  onTestFinished(() => model.close());
  return { model, options: ['--chat-url', `${model.origin}/v1`, '--chat-api-key', model.key, '--model', 'local'] };
}

async function say(page, text) {
  await page.getByRole('tab', { name: 'Chat' }).click();
  await page.getByLabel('Message').fill(text);
  await button(page, 'Send').click();
}

test('a double click answers one question, and the agent and Activity are told', async ({ agent, site, page }) => {
  await agent.open(
    `${COUNTER}<form method=post action=/order><input name=item value=lamp></form>`,
    '--confirm-actions',
    'click,send',
  );
  await watch(agent, page);
  const ask = async (...command) => (await agent.json(...command)).confirmation_id;
  const [first, second] = [await ask('click', 'button'), await ask('click', 'text=Pay')];
  await expect.poll(() => button(page, 'Approve').count()).toBe(2);
  await button(page, 'Approve').first().click();
  await expect.poll(() => button(page, 'Approve').count()).toBe(1);
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  await entry(page, /click button.*approved/).waitFor();
  await button(page, 'Deny').click();
  await page.locator('.entry.failed', { hasText: /text=Pay.*denied/ }).waitFor();
  const { stdout, stderr } = await agent.run('get', 'text', 'output');
  expect([stdout, stderr]).toEqual(['1\n', expect.stringMatching(/approved this in the dashboard.*\n.*denied this/)]);
  expect(await agent.ok('confirm', first)).toMatch(/^✓ Clicked button "Pay"/);
  expect(await agent.fails('confirm', second)).toMatch(/has been denied\.\s+Nothing was done\.\n$/);
  expect(await agent.ok('get', 'text', 'output')).toBe('1\n');

  site.route('/order', '<h1>Ordered</h1>');
  await agent.ok('focus', 'input');
  const order = await ask('press', 'Enter');
  await page.locator('.banner', { hasText: /POST .*order\s+item=lamp/ }).waitFor();
  await button(page, 'Approve').click();
  await entry(page, /press.*approved/).waitFor();
  expect(await agent.ok('confirm', order)).toContain('Ordered');
  expect(site.requests.filter(({ method }) => method === 'POST')).toHaveLength(1);
});

test('every dialog has a banner, a claimed tab closes after a question, and Activity names who did what', async ({
  agent,
  page,
}) => {
  await agent.open('<input aria-label=Name>');
  await watch(agent, page);
  await agent.ok('tab', 'open', 'second', '--who', 'scout');
  const scout = ['-t', 'second', '--who', 'scout'];
  await agent.ok(...scout, 'eval', 'setTimeout(() => window.answers = [confirm("First?"), confirm("Second?")])');
  await page.getByText('Tab t2 of').waitFor();
  await button(page, 'Accept').click();
  await page.getByRole('alert').getByText('Second?').waitFor();
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  await button(page, 'Dismiss').click();
  await button(page, 'Dismiss').waitFor({ state: 'detached' });
  expect(await agent.js('answers', ...scout)).toEqual([true, false]);

  await agent.fails(...scout, 'fill', '#a[', 'hush-hush');
  await agent.fails(...scout, 'fill', 'e999', 'hush-hush');
  await agent.fails(...scout, 'eval', 'throw "hush" + "-hush"');
  await entry(page, /scout\s*fill e999.*✗ .*e999/s).waitFor();
  await entry(page, /scout\s*eval.*The script threw an error/s).waitFor();
  expect(await page.getByRole('tabpanel').textContent()).not.toContain('hush-hush');

  const close = page.getByRole('button', { name: 'Close tab t2' });
  const questions = [];
  page.on('dialog', (dialog) => (questions.push(dialog.message()) > 1 ? dialog.accept() : dialog.dismiss()));
  await close.click();
  await agent.ok(...scout, 'get', 'title');
  await close.click();
  await entry(page, /you\s*tab close/).waitFor();
  expect(questions).toEqual(Array(2).fill(expect.stringContaining('scout is using')));

  await agent.ok('close');
  await agent.open('<h1>Anew</h1>');
  await expect.poll(() => page.locator('.entry summary').allTextContents()).toEqual([expect.stringContaining('page2')]);
});

test('chat works in the tab on screen, tells how a task ended, and outlasts a reload', async ({
  agent,
  site,
  page,
}) => {
  const { model, options } = await withModel();
  await agent.open('<h1>On screen</h1>');
  await agent.ok('tab', 'new', site.route('/other', '<h1>Active</h1>'));
  await agent.ok('dashboard', 'start');
  expect(await agent.ok('dashboard', 'start', ...options)).toContain('model settings');
  await watch(agent, page);
  const log = page.getByRole('log');
  model.script.push(
    { status: 503 },
    { calls: [['snapshot', {}]] },
    { text: 'It is **bold** & `a<b`\n\n- [bad](javascript:x) ![](/x.png)' },
  );
  await say(page, 'Look');
  await log.locator('strong', { hasText: 'bold' }).waitFor();
  expect(await log.innerText()).toMatch(/answered 503.*trying again.*It is bold & a<b/s);
  expect(await log.locator('a, img').count()).toBe(0);
  expect(model.results().join()).toContain('On screen');

  model.script.push({ calls: [['wait', { text: 'never' }]] }, { status: 400 }, { ending: 'hang' });
  await say(page, 'Wait');
  await page.getByText('Waiting for the browser').waitFor();
  await button(page, 'Stop').click();
  await log.getByText('interrupted', { exact: true }).waitFor();
  await say(page, 'Fail');
  await log.getByText('answered 400').waitFor();
  expect(model.results().at(-1)).toContain('may or may not have run');
  await say(page, 'Hang');
  await page.getByText('Waiting for the model').waitFor();
  await page.reload();
  await log.getByText('The reload stopped the task').waitFor();
  expect(await log.innerText()).toMatch(/Look.*You stopped the task.*answered 400.*Hang/s);
  await page.getByRole('img', { name: 'Live view of tab t1' }).waitFor();
  expect(model.breaches).toEqual([]);
});

test('closing a session ends its chat, in the dashboard and in a shell', async ({ agent, site, page }) => {
  const { model, options } = await withModel();
  const pay = { calls: [['open', { url: `${site.origin}/pay` }]] };
  await agent.open(COUNTER);
  await watch(agent, page, ...options);
  model.script.push({ ...pay, ending: 'hang' });
  await say(page, 'Pay');
  await expect.poll(() => model.requests.length).toBe(1);
  await agent.ok('close');
  await expect.poll(() => model.hangUps).toBe(1);

  await agent.open(COUNTER);
  model.script.push(() => agent.ok('close').then(() => pay));
  expect(await agent.fails(...options, 'chat', 'Pay')).toContain('The session was closed');
  expect((await agent.json('session', 'info')).active).toBe(false);
  expect(site.requests.map(({ url }) => url)).not.toContain('/pay');
});

test("the form's errors speak of its fields, and a first page that fails leaves a session", async ({ agent, page }) => {
  await page.goto((await agent.json('dashboard', 'start')).url);
  await button(page, 'New session').click();
  const start = async (fields) => {
    for (const [label, value] of Object.entries(fields)) await page.getByLabel(label).fill(value);
    await button(page, 'Start').click();
  };
  for (const [fields, words] of [
    [{ Name: 'no good' }, 'letters, digits'],
    [{ Name: agent.env.REINS_SESSION, Provider: 'nowhere' }, 'nowhere'],
  ]) {
    await start(fields);
    expect(await page.getByRole('alert').filter({ hasText: words }).innerText()).not.toMatch(/--|reins /);
  }
  await start({ Provider: '', 'First page': `127.0.0.1:${await freePort()}` });
  await page.getByRole('dialog').waitFor({ state: 'detached' });
  await page
    .getByRole('alert')
    .getByText(/refused/i)
    .waitFor();
  await picture(page).waitFor();
});

test('a hand-off works behind nginx, under a path', { ...needs('nginx'), ...ON_UNIX }, async ({ agent, page }) => {
  const [inner, outer] = [await freePort(), await freePort()];
  const folders = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map(
    (kind) => `${kind}_temp_path ${agent.home}/nginx-${kind};`,
  );
  const config = agent.file(
    'nginx.conf',
    `daemon off; master_process off; pid ${agent.home}/nginx.pid; events {}
    http { access_log off; ${folders.join(' ')}
      server { listen 127.0.0.1:${outer};
        location /reins/ {
          proxy_pass http://127.0.0.1:${inner}/;
          proxy_http_version 1.1;
          proxy_set_header Upgrade $http_upgrade;
          proxy_set_header Connection $http_connection;
        } } }`,
  );
  const nginx = spawn('nginx', ['-e', 'stderr', '-c', config], { stdio: 'ignore' });
  onTestFinished(() => nginx.kill() && once(nginx, 'exit'));
  const address = `http://localhost:${outer}/reins/`;
  // The field is slow, so that Done overtakes the keys.
  await agent.open(`${ROWS}<input aria-label=Name oninput="for (const end = Date.now() + 150; Date.now() < end; );">`);
  const { url, done } = await handOff(agent, '--dashboard-port', String(inner), '--dashboard-url', address);
  await expect.poll(async () => (await fetch(`http://127.0.0.1:${outer}/reins/`)).status).toBe(200);
  expect(url).toContain(`${address}#`);
  await page.goto(url);
  await clickAt(page, ...rowAt(0));
  await page.keyboard.type('Marigold');
  await button(page, 'Done').click();
  expect((await done).stdout).toContain('Marigold');
  await page.getByText('The hand-off has ended').waitFor();
});

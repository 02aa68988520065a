import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { PNG } from 'pngjs';
import { expect, onTestFinished } from 'vitest';
import { button, clickAt, handOff, picture, placeOf, ROWS, rowAt, test, watch } from '../support/dashboard.js';
import { firefoxEnv, WITH_FIREFOX } from '../support/firefox.js';
import { startPersonsBrowser } from '../support/persons-browser.js';

const PASSWORD = 'Sesame-42x';
/** The page tells its server of each event, since the agent cannot look during a hand-off. */
const TELL = `<script>const tell = (words) => fetch('/told?' + encodeURIComponent(words))</script>`;
const told = ({ requests }) =>
  requests.flatMap(({ url }) => (url.startsWith('/told?') ? decodeURIComponent(url.slice(6)) : []));
const hear = (site, words) => expect.poll(() => told(site)).toContain(words);

async function finish(page, { done }) {
  await button(page, 'Done').click();
  const { code, stdout, stderr } = await done;
  expect(code, stderr).toBe(0);
  return stdout + stderr;
}

async function join(agent, page, ...args) {
  const handoff = await handOff(agent, ...args);
  await page.goto(handoff.url);
  return handoff;
}

const LOGIN = `${ROWS}${TELL}<input type=password id=word aria-label=Word oninput="console.log('now', value)"><input id=user aria-label=User>
  <button onclick="word.type = 'text'; error.textContent = 'Wrong: ' + word.value; tell(word.value)">Show</button>
  <select aria-label=Plan onchange="tell(value)"><option>Free<option disabled>Old<optgroup label=Paid><option>Team</select><p id=error></p>`;

async function logIn(page, site) {
  await clickAt(page, ...rowAt(0));
  await page.keyboard.type(PASSWORD);
  await page.keyboard.press('Tab');
  await page.keyboard.type('Marigold');
  await clickAt(page, ...rowAt(2));
  await hear(site, PASSWORD);
  await clickAt(page, ...rowAt(3));
  const list = page.getByRole('listbox', { name: 'Plan' });
  expect(await list.getByRole('option', { name: 'Old' }).isDisabled()).toBe(true);
  await list.getByRole('option', { name: 'Team' }).click();
  await hear(site, 'Team');
}

test('a password that a person types reaches neither the agent nor the panels', async ({ agent, site, page }) => {
  await agent.open(LOGIN);
  await watch(agent, page);
  const handoff = await handOff(agent);
  await page.getByText('The agent waits').waitFor();
  await logIn(page, site);
  const reply = await finish(page, handoff);
  expect(reply).toMatch(/Marigold.*Wrong: <secret>/s);
  const later = await agent.ok('batch', 'snapshot', 'get value #word', 'console', 'network requests');
  expect(reply + later).not.toContain('Sesame-');
  for (const panel of ['Activity', 'Console', 'Network']) {
    await page.getByRole('tab', { name: panel }).click();
    await expect.poll(() => page.getByRole('tabpanel').textContent()).toContain('<secret>');
    expect(await page.getByRole('tabpanel').textContent()).not.toContain('Sesa');
  }
});

test("a password is masked in another site's frame, shown before it is typed and sent off by its last key", async ({
  agent,
  site,
  page,
}) => {
  site.route('/wrong', ({ url }, response) => response.end(`Wrong: ${url}`));
  const inner = site.route(
    '/pin',
    `${ROWS}<input type=password id=pin oninput="if (value.length === 6) location = '/wrong?' + value">
    <button onclick="pin.type = 'text'">Show</button>`,
  );
  await agent.open(
    `${ROWS}<iframe src="${inner.replace(site.origin, site.otherOrigin)}" style="border:0;height:200px"></iframe>`,
  );
  const handoff = await join(agent, page);
  await clickAt(page, ...rowAt(1));
  await clickAt(page, ...rowAt(0));
  await page.keyboard.type('ab7395');
  await expect.poll(() => site.requests.map(({ url }) => url)).toContain('/wrong?ab7395');
  expect(await finish(page, handoff)).toContain('Wrong: /wrong?<secret>');
});

test("a password that is typed in the browser's own window is masked too", async ({ agent, site, page }) => {
  const person = await startPersonsBrowser(
    agent.env,
    `${agent.home}/person`,
    site.route('/login', `<title>Login</title>${LOGIN}`),
  );
  onTestFinished(person.stop);
  await expect.poll(async () => (await person.pages())[0]?.title).toBe('Login');
  await agent.ok('--cdp', person.port, 'attach', 'Login');
  const handoff = await join(agent, page);
  const [{ targetId }] = await person.pages();
  const { sessionId } = await person.send('Target.attachToTarget', { targetId, flatten: true });
  const run = (expression) => person.send('Runtime.evaluate', { expression }, sessionId);
  await run('word.focus()');
  await person.send('Input.insertText', { text: PASSWORD }, sessionId);
  await run('error.textContent = `Wrong: ` + word.value');
  expect(await finish(page, handoff)).toContain('Wrong: <secret>');
});

test('a hand-off works on Firefox', WITH_FIREFOX, async ({ agent, site, page }) => {
  const firefox = await firefoxEnv();
  Object.assign(agent.env, firefox.env);
  try {
    await agent.open(LOGIN);
    const handoff = await join(agent, page);
    await logIn(page, site);
    expect(await finish(page, handoff)).toMatch(/Marigold.*Wrong: <secret>/s);
  } finally {
    await agent.run('close');
    await firefox.close();
  }
});

test("a sign-in popup is the person's, and the report is of the page once it has closed", async ({
  agent,
  site,
  page,
}) => {
  site.route(
    '/sign-in',
    `${ROWS}<input id=who><button onclick="opener.document.body.append('Hello ' + who.value); window.close()">Go</button>`,
  );
  await agent.open(`${ROWS}<button onclick="window.open('/sign-in')">Sign in</button>`);
  const handoff = await join(agent, page);
  await clickAt(page, ...rowAt(0));
  await page.getByRole('img', { name: 'Live view of tab t2' }).waitFor();
  await clickAt(page, ...rowAt(0));
  await page.keyboard.type('Marigold');
  for (const command of [
    ['get', 'value', 'input'],
    ['open', site.origin],
    ['tab', 'close'],
  ])
    expect(await agent.run('-t', 't2', ...command)).toMatchObject({
      code: 4,
      stderr: expect.stringContaining('handed to a person'),
    });
  await clickAt(page, ...rowAt(1));
  await page.getByRole('img', { name: 'Live view of tab t1' }).waitFor();
  const reply = await finish(page, handoff);
  expect(reply).toContain('Hello Marigold');
  expect(reply).not.toContain('t2');
});

test('a paste is an event, and gives what was last copied in the page', async ({ agent, site, page }) => {
  await agent.open(`${ROWS}${TELL}<input maxlength=1 onpaste="event.preventDefault(); tell('code ' + event.clipboardData.getData('text'))">
    <input value=selected><input oninput="tell(value); value = ''">
    <button onclick="navigator.clipboard.writeText('by button').catch(() => {})">Copy</button>`);
  await page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
  const handoff = await join(agent, page);
  await page.evaluate(() => navigator.clipboard.writeText('123456'));
  const pasteInto = async (row) => {
    await clickAt(page, ...rowAt(row));
    await page.keyboard.press('ControlOrMeta+v');
  };
  await pasteInto(0);
  await clickAt(page, ...rowAt(1));
  await page.keyboard.press('ControlOrMeta+a');
  await page.keyboard.press('ControlOrMeta+c');
  await pasteInto(2);
  await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toBe('selected');
  await clickAt(page, ...rowAt(3));
  await pasteInto(2);
  await expect.poll(() => told(site)).toEqual(['code 123456', 'selected', 'by button']);
  await page.evaluate(() => navigator.clipboard.writeText('newer'));
  await pasteInto(2);
  await hear(site, 'newer');
  await finish(page, handoff);
});

test('a person answers an HTTP sign-in and a file chooser', async ({ agent, site, page }) => {
  const login = `Basic ${btoa(`marigold:${PASSWORD}`)}`;
  const form = `${ROWS}${TELL}<input type=file multiple onchange="for (const file of files) file.text().then((text) => tell(file.name + text))"><p>For ${PASSWORD}`;
  const url = site.route('/private', ({ headers }, response) =>
    headers.authorization === login
      ? response.writeHead(200, { 'content-type': 'text/html' }).end(form)
      : response.writeHead(401, { 'www-authenticate': 'Basic realm="staff"' }).end('No'),
  );
  await agent.run('open', url);
  const handoff = await join(agent, page);
  await page.getByLabel('User name').fill('marigold');
  for (const password of ['mistaken', PASSWORD]) {
    await page.getByLabel('Password').fill(password);
    await button(page, 'Sign in').click();
    const tried = `Basic ${btoa(`marigold:${password}`)}`;
    await expect.poll(() => site.requests.map(({ headers }) => headers.authorization)).toContain(tried);
  }
  await button(page, 'Sign in').waitFor({ state: 'detached' });
  await expect
    .poll(
      async () => {
        await clickAt(page, ...rowAt(0));
        return button(page, 'Choose…').isVisible();
      },
      { interval: 400 },
    )
    .toBe(true);
  const [chooser] = await Promise.all([page.waitForEvent('filechooser'), button(page, 'Choose…').click()]);
  await chooser.setFiles(
    ['a.txt', 'ü b.txt'].map((name) => ({ name, mimeType: 'text/plain', buffer: Buffer.from(': ok') })),
  );
  await expect.poll(() => told(site).sort()).toEqual(['a.txt: ok', 'ü b.txt: ok']);
  const reply = await finish(page, handoff);
  expect(reply).toContain('For <secret>');
  expect(reply).not.toContain('got none');
});

test('on a phone the page takes its size, and follows a finger and its keyboard', async ({ agent, site, phone }) => {
  await agent.open(`${ROWS}${TELL}<input value=ab oninput="tell(value)"><p style="height:3000px"></p>
    <script>onresize = () => tell(innerWidth < 400 ? 'narrow' : 'wide'); onscroll = () => scrollY > 100 && tell('scrolled')</script>`);
  const usual = await agent.js('[innerWidth, innerHeight, devicePixelRatio]');
  const handoff = await join(agent, phone);
  await hear(site, 'narrow');
  await expect
    .poll(async () => (await placeOf(phone, 100, 0))[0] - (await placeOf(phone, 0, 0))[0])
    .toBeCloseTo(100, 0);
  await phone.touchscreen.tap(...(await placeOf(phone, 200, 25)));
  await expect.poll(() => phone.evaluate('document.activeElement.className')).toBe('unseen');

  // A phone's keyboard names no keys: it edits the text of the field.
  const keyboard = await phone.context().newCDPSession(phone);
  const compose = (text) =>
    keyboard.send('Input.imeSetComposition', { text, selectionStart: text.length, selectionEnd: text.length });
  const backspace = () => phone.evaluate(() => document.execCommand('delete'));
  await backspace();
  await hear(site, 'a');
  await compose('ni');
  await hear(site, 'ani');
  await keyboard.send('Input.insertText', { text: '你好' });
  await hear(site, 'a你好');
  await backspace();
  await hear(site, 'a你');

  const [x, y] = await placeOf(phone, 200, 300);
  const touch = (type, ...touchPoints) => keyboard.send('Input.dispatchTouchEvent', { type, touchPoints });
  await Promise.all([
    touch('touchStart', { x, y }),
    touch('touchMove', { x, y: y - 100 }),
    touch('touchMove', { x, y: y - 200 }),
  ]);
  await touch('touchEnd');
  await hear(site, 'scrolled');
  await finish(phone, handoff);
  expect(await agent.js('[innerWidth, innerHeight, devicePixelRatio]')).toEqual(usual);
  expect(await agent.ok('get', 'value', 'input')).toBe('a你\n');
});

test('--pick gives the element or the box that a person points at', async ({ agent, site, page }) => {
  const inner = site
    .route('/inner', `${ROWS}<button onclick="textContent = 'Pressed'"><b>Save</b></button>`)
    .replace(site.origin, site.otherOrigin);
  await agent.open(
    `${ROWS}<button>One</button><button>Two</button><p id=small>Small print</p><iframe src="${inner}" style="border:0"></iframe>`,
  );
  const send = button(page, 'Send to the agent');
  const first = await join(agent, page, '--pick', 'Which button?');
  await picture(page).waitFor();
  expect(await send.isDisabled()).toBe(true);
  await clickAt(page, ...rowAt(2));
  await page.getByText('Small print').waitFor();
  await clickAt(page, ...rowAt(3));
  await page.getByText('button "Save"').waitFor();
  await page.getByLabel('Note').fill('This one');
  await send.click();
  const { stdout } = await first.done;
  expect(stdout).toMatch(/button "Save" \[ref=e\d+]\n {2}locator: .*getByRole\(.button.*Their note: "This one"/s);
  expect(PNG.sync.read(readFileSync(/Picture: (.*)/.exec(stdout)[1]))).toMatchObject({ width: 324, height: 98 });
  expect(await agent.ok('click', /ref=(e\d+)/.exec(stdout)[1])).toContain('Pressed');

  const second = await join(agent, page, '--pick', '--json');
  await page.getByText('Please take over').waitFor();
  await page.mouse.move(...(await placeOf(page, 5, 5)));
  await page.mouse.down();
  await page.mouse.move(...(await placeOf(page, 250, 110)));
  await page.mouse.up();
  await send.click();
  const { picked } = JSON.parse((await second.done).stdout).data;
  expect([picked.kind, picked.elements.map(({ locator }) => locator.name)]).toEqual(['box', ['One', 'Two']]);
});

/** A relay whose connections can be cut, or left to hang as those to a frozen daemon do. */
async function startRelay(port) {
  const relay = { sockets: new Set(), mode: 'open' };
  const server = createServer((near) => {
    relay.sockets.add(near.on('error', () => {}));
    if (relay.mode === 'cut') near.destroy();
    if (relay.mode !== 'open') return;
    const far = connect(port, '127.0.0.1').on('error', () => near.destroy());
    relay.sockets.add(far);
    near.pipe(far).pipe(near);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const set = (mode) => {
    relay.mode = mode;
    for (const socket of relay.sockets) socket[mode === 'frozen' ? 'unpipe' : 'destroy']();
  };
  return { port: server.address().port, set, close: () => server.close() && set('cut') };
}

test('a lost or silent connection is not taken for the end of the hand-off', async ({ agent, site, page }) => {
  await agent.open(`${ROWS}${TELL}<button onclick="tell('pressed')">Press</button>`);
  const handoff = await handOff(agent);
  const { port } = new URL(handoff.url);
  const relay = await startRelay(port);
  try {
    await page.goto(handoff.url.replace(port, relay.port));
    for (const fault of ['cut', 'frozen']) {
      await page.getByText('Live', { exact: true }).waitFor();
      relay.set(fault);
      await page.getByText('Reconnecting').waitFor();
      expect(await page.locator('body').innerText()).not.toMatch(/has ended|Live/);
      relay.set('open');
    }
    await expect.poll(() => clickAt(page, ...rowAt(0)).then(() => told(site))).toContain('pressed');
    await finish(page, handoff);
    await page.getByText('The hand-off has ended').waitFor();
  } finally {
    relay.close();
  }
});

test('a hand-off that expires says so to both, and its link speaks of no command', async ({ agent, page }) => {
  await agent.open('<h1>Hello</h1>');
  await agent.ok('dashboard', 'start');
  const { url, done } = await join(agent, page, '--wait', '1500ms');
  await page.getByText('The hand-off has ended').waitFor();
  expect(await done).toMatchObject({ code: 1, stderr: expect.stringContaining('Nobody pressed Done') });
  await page.goto('about:blank');
  await page.goto(url);
  await page.getByText('The hand-off has ended').waitFor();
  expect(await page.locator('body').innerText()).not.toContain('reins ');
  await agent.ok('get', 'title');
});

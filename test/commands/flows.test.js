import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { runPlaywright } from '../support/exported-test.js';
import { test } from '../support/reins.js';
import { MODULES } from '../support/site.js';

const adminPage = (name) =>
  readFileSync(join(MODULES, 'startbootstrap-sb-admin-2', name), 'utf8').replace(
    /(href|src)="(vendor|css|js)\//g,
    '$1="/lib/startbootstrap-sb-admin-2/$2/',
  );

/** As after a redesign: the form's parts in the opposite order, with other class names and ids. */
const redesigned = (html) =>
  `${html
    .replace(/id="example/g, 'id="r7x')
    .replace(/class="/g, 'class="x9 ')
    .replace(/-user\b/g, '-member')}
  <script>const form = document.querySelector('form'); form.append(...[...form.children].reverse())</script>`;

test('a saved task replays after a redesign, and passes as a Playwright test', async ({ reins, site }) => {
  const reportsFields = `<script>onclick = () => navigator.sendBeacon('/sent?' + new URLSearchParams([...document.querySelectorAll('input')].map((i) => [i.placeholder, i.value])))</script>`;
  const serve = (change) =>
    ['login.html', 'register.html'].map((name) => site.route(`/${name}`, change(adminPage(name)) + reportsFields));
  const lastSent = () =>
    new URLSearchParams(site.requests.findLast(({ url }) => url.includes('First+Name')).url.slice(5));
  await reins.ok('open', serve((html) => html)[0]);
  await reins.ok('click', await reins.ref('Create an Account!', 'link'));
  await reins.ok(
    'fill',
    '--set',
    `${await reins.ref('First Name')}=Ada {{x}}`,
    '--set',
    `${await reins.ref('Email Address')}=ada@example.com`,
  );
  await reins.ok('fill', await reins.ref('Password'), 'correct horse');
  await reins.ok('click', await reins.ref('Register Account'));
  await reins.ok('flow', 'save', 'sign-up.json', '--var', 'email=ada@example.com');
  expect(readFileSync(join(reins.home, 'sign-up.json'), 'utf8')).not.toMatch(/horse|@e\d+"/);
  await reins.ok('close');

  serve(redesigned);
  expect(await reins.run('flow', 'run', 'sign-up.json')).toMatchObject({
    code: 5,
    stderr: expect.stringContaining('REINS_VAR_PASSWORD'),
  });
  const env = { REINS_VAR_PASSWORD: 'battery staple' };
  expect(await reins.ok('flow', 'run', 'sign-up.json', '--var', 'email=grace@example.com', { env })).toMatch(
    /ran to its end: 6 steps/,
  );
  await expect
    .poll(() => Object.fromEntries(lastSent()))
    .toMatchObject({ 'First Name': 'Ada {{x}}', 'Email Address': 'grace@example.com', Password: 'battery staple' });

  await reins.ok('flow', 'export', 'sign-up.json', '--playwright', '-o', 'spec/sign-up.spec.js');
  expect(await runPlaywright(reins, { REINS_VAR_PASSWORD: 'from playwright' })).toMatch(/1 passed/);
  await expect.poll(() => lastSent().get('Password')).toBe('from playwright');
});

test("a step finds its row's button wherever the row is, and never another row's", async ({ reins, site }) => {
  const list = (...names) =>
    site.route(
      '/list',
      `<ul>${names.map((name) => `<li>${name} <button onclick="out.textContent = '${name} was removed'">Remove</button>`).join('')}</ul><p id=out>`,
    );
  await reins.ok('open', list('Fig', 'Lime'));
  await reins.ok('click', await reins.ref('Remove'));
  await reins.ok('flow', 'save', 'remove.json', '--var', 'fruit=Fig');
  list('Plum', 'Lime', 'Fig');
  await reins.ok('flow', 'run', 'remove.json', '--var', 'fruit=Lime');
  expect(await reins.ok('get', 'text', '#out')).toBe('Lime was removed\n');
  list('Plum');
  expect(await reins.fails('flow', 'run', 'remove.json')).toMatch(
    /Step 2 of 2, click button "Remove" in .*no match[\s\S]*listitem: Plum/,
  );
});

test('an effect that does not come fails its step, and a faulty file runs no step', async ({ reins, site }) => {
  const url = site.route('/quiet', '<button data-testid=go>Renamed</button>');
  const flow = (step, reinsFlow = 1) =>
    reins.file('flow.json', JSON.stringify({ reinsFlow, steps: [{ do: 'open', url }, step] }, null, 1));
  expect(await reins.fails('flow', 'run', flow({ do: 'eval', script: ['1'] }))).toMatch(
    /line \d+.*steps.1.do: not a command/,
  );
  expect(await reins.fails('flow', 'run', flow({ do: 'fill', selector: '#a', text: '{{who}}' }))).toMatch(
    /not among the variables/,
  );
  expect(await reins.fails('flow', 'run', flow({ do: 'press', key: 'Enter' }))).toMatch(/Step 2 of 2/);
  expect(await reins.fails('flow', 'run', flow({ do: 'back' }, 2))).toMatch(/newer Reins/);
  expect(site.requests).toEqual([]);
  const step = { do: 'click', selector: { testId: 'go', role: 'button', name: 'Go' }, expect: { text: 'Done' } };
  expect(await reins.fails('flow', 'run', flow(step))).toMatch(/Step 2 of 2.*waiting for the text "Done"/);
});

test('a step in doubt is not told as done, alone or in a row', async ({ reins, site }) => {
  const steps = [
    { do: 'open', url: site.route('/short', '<input id=code maxlength=3>') },
    { do: 'fill', selector: '#code', text: '{{code}}' },
  ];
  const flow = reins.file('flow.json', JSON.stringify({ reinsFlow: 1, variables: { code: {} }, steps }));
  expect(await reins.ok('flow', 'run', flow, '--var', 'code=abc')).not.toContain('?');
  expect(await reins.ok('flow', 'run', flow, '--var', 'code=abcd')).toMatch(
    /^\? 2\. fill "#code"\. It takes only 3 characters\.\n\? The flow ran to its end: 2 steps\. In doubt: 1 step/m,
  );
  const rows = reins.file('rows.csv', 'code\nabc\nabcd\nab\n');
  expect(await reins.ok('flow', 'run', flow, '--each', rows)).toMatch(/^\? Row 2, step 2, fill.*\n\? The flow ran/m);
});

test('an export keeps modifiers, positions, selected words and what fill did to each control', async ({
  reins,
  site,
}) => {
  const page = `<button id=go style="width:200px;border:0" onclick="seen = [event.shiftKey, event.offsetX < 20]">Go</button>
    <select id=size><option>S<option>L</select><input id=gift type=checkbox>
    <p id=note contenteditable>one <b>two</b> three two three</p>
    <script>let seen; onkeyup = ({ key }) => key === 'Escape' && fetch('/sent?' +
      [seen, size.value, gift.checked, getSelection(), getSelection().anchorNode.length].join())</script>`;
  const sent = () => site.requests.filter(({ url }) => url.startsWith('/sent')).map(({ url }) => url);
  await reins.ok('open', site.route('/controls', page));
  await reins.ok('click', '#go', '--modifiers', 'shift', '--position', '5,5');
  await reins.ok('fill', '--set', '#size=L', '--set', '#gift=yes');
  await reins.ok('select-text', '#note', 'two three', '--nth', '1');
  await reins.ok('press', 'Escape');
  await reins.ok('flow', 'save', 'controls.json');
  await reins.ok('flow', 'export', 'controls.json', '--playwright', '-o', 'spec/controls.spec.js');
  expect(await runPlaywright(reins)).toMatch(/1 passed/);
  await expect.poll(sent).toEqual(Array(2).fill('/sent?true,true,L,true,two%20three,16'));
});

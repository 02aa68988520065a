import { expect } from 'vitest';
import { elementsIn, test } from '../support/reins.js';
import { later } from '../support/site.js';

const button = (name) => `<button onclick="top.postMessage('${name}', '*')">${name}</button>`;
const HEARS = '<script>window.heard = []; onmessage = ({ data }) => heard.push(data)</script>';
const heard = (reins) => expect.poll(() => reins.js('heard'));

test('frames within frames, on two sites, are read and worked by ref', async ({ reins, site }) => {
  site.route('/inner', `<input aria-label=Code>${button('Inner')}`);
  site.route(
    '/middle',
    `${button('Middle')}<iframe src="${site.origin}/inner" style="border: 9px solid; padding: 7px"></iframe>`,
  );
  const reply = await reins.open(
    `${HEARS}<iframe title=Outer src="${site.otherOrigin}/middle" width=600 height=300 style="margin: 50px"></iframe>`,
  );
  expect(reply).toMatch(/- iframe "Outer" \[ref=e\d+\]\n {2}- button "Middle".*\n {2}- iframe.*\n {4}- textbox "Code"/);
  expect(await reins.ok('fill', await reins.ref('Code'), 'x1')).toMatch(/~ textbox "Code".*: x1/);
  for (const name of ['Inner', 'Middle']) await reins.ok('click', await reins.ref(name));
  await heard(reins).toEqual(['Inner', 'Middle']);
});

test('a frame is followed into another process and back', async ({ reins, site }) => {
  for (const name of ['A', 'B', 'C']) site.route(`/${name}`, button(name));
  await reins.open(`${HEARS}<iframe id=pane src="/A"></iframe>`);
  const first = await reins.ref('A');
  for (const [name, origin] of [
    ['B', site.otherOrigin],
    ['C', site.origin],
    ['A', site.otherOrigin],
  ]) {
    await reins.js(`new Promise((resolve) => { pane.onload = () => resolve(); pane.src = '${origin}/${name}' })`);
    await reins.ok('click', await reins.ref(name));
  }
  await heard(reins).toEqual(['B', 'C', 'A']);
  expect(await reins.fails('click', first)).toMatch(/earlier page/);
});

test('a link inside a frame reports what the frame then shows', async ({ reins, site }) => {
  site.route('/next', later(300, '<h1>Arrived</h1>', 200, { 'content-type': 'text/html' }));
  site.route('/start', `<a href="${site.origin}/next">Onward</a>`);
  await reins.open(`<iframe src="${site.otherOrigin}/start"></iframe>`);
  expect(await reins.ok('click', await reins.ref('Onward'))).toMatch(/\+ heading "Arrived"/);
});

test('a frame that has been removed fails its refs and its selection', async ({ reins, site }) => {
  site.route('/gone', button('Soon gone'));
  await reins.open(
    `<iframe id=pane src="${site.otherOrigin}/gone"></iframe><button onclick="pane.remove()">Remove</button>`,
  );
  const [inside, remove] = [await reins.ref('Soon gone'), await reins.ref('Remove')];
  await reins.ok('frame', '#pane');
  expect(await reins.ok('click', remove)).toMatch(/Gone: iframe|Gone: button "Soon gone"/);
  await reins.fails('click', inside);
  expect(await reins.fails('get', 'text', 'button')).toMatch(/frame main/);
  await reins.ok('frame', 'main');
  expect(await reins.ok('get', 'text', 'button')).toBe('Remove\n');
});

test('frames that are written by script, sandboxed or inline are read too', async ({ reins }) => {
  await reins.open(`<iframe id=blank></iframe><iframe sandbox srcdoc="<a href='#'>Sandboxed</a>"></iframe><iframe src="data:text/html,<button>Data</button>"></iframe>
    <iframe id=written></iframe><script>blank.contentDocument.body.innerHTML = '<button onclick="top.hit = true">Filled</button>';
    written.contentDocument.write('<button>Written</button>'); written.contentDocument.close()</script>`);
  expect(
    elementsIn(await reins.ok('snapshot', '-i'))
      .map(({ name }) => name)
      .filter(Boolean),
  ).toEqual(['Filled', 'Sandboxed', 'Data', 'Written']);
  await reins.ok('click', await reins.ref('Filled'));
  expect(await reins.js('hit')).toBe(true);
});

test('eval and selectors work inside a chosen frame of the same site', async ({ reins, site }) => {
  site.route('/own', '<title>Own</title><p>Within</p>');
  await reins.open('<p>Without</p><iframe src="/own"></iframe>');
  await reins.ok('frame', 'iframe');
  expect([await reins.js('document.title'), await reins.ok('get', 'text', 'p')]).toEqual(['Own', 'Within\n']);
});

test('a click reaches a frame that is far down, scaled or turned', async ({ reins, site }) => {
  const frame = (name, style) =>
    `<iframe src="${site.route(`/${name}`, `<p style="margin: 90px 0 0 200px">${button(name)}`).replace(site.origin, site.otherOrigin)}" style="display: block; ${style}"></iframe>`;
  await reins.open(
    HEARS +
      frame('Scaled', 'transform: scale(0.6)') +
      frame('Turned', 'margin: 150px; rotate: 140deg') +
      frame('Far', 'margin-top: 3000px'),
  );
  for (const name of ['Scaled', 'Turned', 'Far', 'Scaled']) await reins.ok('click', await reins.ref(name));
  await heard(reins).toEqual(['Scaled', 'Turned', 'Far', 'Scaled']);
});

test('a cover in the outer page stops a click in a frame', async ({ reins, site }) => {
  site.route('/under', button('Under'));
  await reins.open(
    `${HEARS}<iframe src="${site.otherOrigin}/under"></iframe><div id=veil style="position: fixed; left: 0; top: 0; width: 500px; height: 300px"></div>`,
  );
  expect(await reins.fails('click', await reins.ref('Under'), '--timeout', '2000')).toMatch(/covered by <div#veil>/);
  expect(await reins.js('heard')).toEqual([]);
});

test("boxes are in the top page's coordinates", async ({ reins, site }) => {
  site.route(
    '/boxed',
    '<button style="position: absolute; left: 20px; top: 30px; width: 50px; height: 25px">Here</button>',
  );
  await reins.open(
    `<iframe src="${site.otherOrigin}/boxed" style="position: absolute; left: 100px; top: 200px; border: 5px solid; padding: 3px"></iframe>`,
  );
  expect(await reins.ok('snapshot', '-i', '--boxes')).toMatch(/button "Here" \[ref=e\d+, box=128,238,50,25\]/);
  expect(await reins.json('get', 'box', await reins.ref('Here'))).toMatchObject({
    x: 128,
    y: 238,
    width: 50,
    height: 25,
  });
});

test('a frame that is stuck does not hold up the page, and too many frames are said to be cut', async ({
  reins,
  site,
}) => {
  site.route(
    '/stuck',
    `<script>onmessage = () => { const request = new XMLHttpRequest(); request.open('GET', '/looping', false); request.send(); for (;;); }</script><button>Stuck</button>`,
  );
  const looping = site.hold('/looping');
  await reins.open(`<button>Free</button><iframe src="${site.otherOrigin}/stuck"></iframe>`);
  await reins.js(`frames[0].postMessage('', '*')`);
  (await looping).end();
  expect(await reins.ok('snapshot')).toMatch(/button "Free"[\s\S]*not responding/);
  site.route(
    '/self',
    `<iframe></iframe><script>const depth = +location.search.slice(1); if (depth < 12) frames[0].location = '/self?' + (depth + 1)</script><style>iframe { width: 99%; border: 0 }</style>`,
  );
  await reins.ok('open', `${site.origin}/self?0`);
  expect(await reins.ok('snapshot')).toMatch(/nested over 10 deep/);
});

test('workers run, and a service worker is neither frozen nor waited for', async ({ reins, site }) => {
  const script = (source) => later(0, source, 200, { 'content-type': 'text/javascript' });
  site.route('/worker.js', script('postMessage("worker")'));
  site.route('/service.js', script('oninstall = () => skipWaiting()'));
  await reins.open('<p>Workers</p>');
  expect(
    await reins.js(`new Promise((resolve) => (new Worker('/worker.js').onmessage = ({ data }) => resolve(data)))`),
  ).toBe('worker');
  expect(
    await reins.js(
      `navigator.serviceWorker.register('/service.js'); navigator.serviceWorker.ready.then(({ active }) => Boolean(active))`,
    ),
  ).toBe(true);
});

test('a page cannot reach or displace the agent', async ({ reins }) => {
  await reins.open('<div id=agent></div><form name=exports><input name=agent aria-label=Agent></form>');
  await reins.ok('fill', await reins.ref('Agent'), 'ok');
  expect(
    await reins.js(`[Object.getOwnPropertySymbols(window).length, setTimeout.toString().includes('[native code]')]`),
  ).toEqual([0, true]);
});

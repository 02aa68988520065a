import { existsSync, readFileSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect } from 'vitest';
import { picture } from '../support/pictures.js';
import { test } from '../support/reins.js';

const block = (id, colour, x, y, size = 40, extra = '') =>
  `<div id=${id} ${extra} style="position:absolute; left:${x}px; top:${y}px; width:${size}px; height:${size}px; background:${colour}"></div>`;

test('labels mark the controls that the picture shows, in frames too, and leave the page alone', async ({
  reins,
  site,
}) => {
  site.route(
    '/inner',
    '<button onclick="this.textContent=`Paid`">Pay</button><p style="height:900px"></p><button>Below</button>',
  );
  await reins.open(`<h1>Shop</h1><button>Buy</button><iframe src="${site.otherOrigin}/inner"></iframe>
    <div style="height:30px; overflow:auto"><p style="height:100px"></p><button>Scrolled away</button></div>
    <a href=/far style="position:absolute; top:2000px">Far</a>
    <script>window.changes = 0; onload = () => new MutationObserver(() => changes++).observe(document, { subtree: true, childList: true, attributes: true })</script>`);
  const { annotations, path } = await reins.json('screenshot', '--annotate');
  expect(annotations.map(({ name }) => name)).toEqual(['Buy', 'Pay']);
  const marked = picture(path);
  for (const { number, ref, box } of annotations) {
    expect(ref).toBe(`e${number}`);
    expect(marked.colour(box.x + 10, box.y + box.height)).toBe('f00');
  }
  expect(await reins.js('changes')).toBe(0);
  expect(await reins.ok('click', `@${annotations[1].ref}`)).toContain('Paid');

  const whole = await reins.ok('screenshot', '--full', 'whole.jpg', { env: { AGENT_BROWSER_ANNOTATE: '1' } });
  expect(whole).toMatch(/\[(\d+)\] e\1 link "Far"/);
  expect(readFileSync(join(reins.home, 'whole.jpg')).toString('hex', 0, 2)).toBe('ffd8');
});

test('the format follows the path or the setting, and a picture can come inline', async ({ reins }) => {
  await reins.open('<body style="background: conic-gradient(red, blue, lime)"><h1>Colours</h1>');
  const asJpeg = (quality) =>
    reins.json(
      'screenshot',
      '--screenshot-format',
      'jpeg',
      '--screenshot-quality',
      quality,
      '--screenshot-dir',
      'shots',
    );
  const [rough, fine] = [await asJpeg('5'), await asJpeg('95')];
  expect(dirname(rough.path)).toBe(join(reins.home, 'shots'));
  expect(readFileSync(rough.path).toString('hex', 0, 2)).toBe('ffd8');
  expect(statSync(rough.path).size).toBeLessThan(statSync(fine.path).size / 2);
  expect(readFileSync((await reins.json('screenshot', 'a.webp')).path).toString('latin1', 8, 12)).toBe('WEBP');

  const { data, ...rest } = await reins.json('screenshot', '--base64');
  expect(rest).toMatchObject({ encoding: 'base64', format: 'png' });
  expect(rest.path).toBeUndefined();
  expect(picture(Buffer.from(data, 'base64')).width).toBe(1280);
  expect(await reins.fails('screenshot', 'a.png', '--base64')).toContain('not both');
});

test('--if-changed skips a picture until the changes add up to the threshold', async ({ reins }) => {
  await reins.open(block('a', 'white', 0, 0, 96) + block('b', 'white', 200, 0, 96));
  expect(await reins.json('screenshot', '--if-changed')).toMatchObject({ changed: true, revision: 1 });
  expect(await reins.json('screenshot', 'same.png', '--if-changed')).toMatchObject({
    changed: false,
    pixelChangeRatio: 0,
  });
  expect(existsSync(join(reins.home, 'same.png'))).toBe(false);
  await reins.js('a.style.background = "red"');
  expect(await reins.json('screenshot', '--threshold', '0.015')).toMatchObject({
    changed: false,
    pixelChangeRatio: 0.01,
  });
  await reins.js('b.style.background = "red"');
  const last = await reins.json('screenshot', '--threshold', '0.015');
  expect(last).toMatchObject({ changed: true, pixelChangeRatio: 0.02, threshold: 0.015 });
  expect(picture(last.path).colour(210, 10)).toBe('f00');
});

const FITTED = '<meta name=viewport content="width=device-width, initial-scale=1">';

test.for([
  ['a dense screen', ['viewport', '800', '600', '2'], ''],
  ['a phone', ['device', 'iPhone 14'], FITTED],
  ['a phone that zooms out', ['device', 'iPhone 14'], ''],
  ['a phone whose page is too wide', ['device', 'iPhone 14'], `${FITTED}<p style="width:900px">wide</p>`],
])('a point of the picture is the point to click on %s', async ([, setUp, head], { reins }) => {
  await reins.ok('open');
  await reins.ok('set', ...setUp);
  await reins.open(
    `${head}<p style="height:5000px"></p>${block('aim', 'red', 300, 1300, 20, 'onclick="window.hit = true"')}`,
  );
  await reins.js('aim.scrollIntoView({ block: "center" })');
  const { path, viewport } = await reins.json('screenshot');
  const shot = picture(path);
  expect(Math.abs(shot.width - viewport.width)).toBeLessThanOrEqual(1);
  const { x, y, width } = shot.boxOf('f00');
  expect(Math.abs(width - 20)).toBeLessThanOrEqual(1);
  await reins.ok('click', '--x', `${x + 10}`, '--y', `${y + 10}`);
  expect(await reins.js('window.hit')).toBe(true);
  const dense = picture((await reins.json('screenshot', '#aim', '--scale', 'device')).path);
  expect(dense.width).toBe(20 * (await reins.js('devicePixelRatio')));
  expect(dense.colour(20, 20)).toBe('f00');
});

test('pdf prints upright or on its side, with backgrounds on request', async ({ reins }) => {
  await reins.open('<h1 style="background: conic-gradient(red, blue)">Invoice</h1>');
  const paper = (bytes) => /MediaBox \[0 0 (\d+) (\d+)/.exec(bytes.toString('latin1')).slice(1).map(Number);
  const plain = readFileSync((await reins.json('pdf', 'out/invoice.pdf')).path);
  expect(paper(plain)).toEqual([612, 792]);
  expect(plain.toString('latin1')).not.toContain('/Pattern');
  const { data, format } = await reins.json('pdf', '--landscape', '--background', '--base64');
  expect(format).toBe('pdf');
  expect(paper(Buffer.from(data, 'base64'))).toEqual([792, 612]);
  expect(atob(data)).toContain('/Pattern');
  expect(await reins.fails('pdf', 'page.png')).toContain('names a picture');
  expect(await reins.fails('pdf', 'out')).toContain('is a folder');
});

import { readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { picture } from '../support/pictures.js';
import { test } from '../support/reins.js';

const FORM = `<h1>Sign in</h1><main><input type=password aria-label=Password>
  <button onclick="this.insertAdjacentHTML('afterend', '<p>Sent</p><a href=/next>Next</a>')">Send</button></main>`;

test('diff snapshot compares with the last snapshot, read the same way, and never shows a password', async ({
  reins,
}) => {
  await reins.open(FORM);
  expect(await reins.run('diff', 'snapshot')).toMatchObject({
    stdout: expect.stringMatching(/lines added, 0 removed, 0 unchanged/),
    stderr: expect.stringContaining('no snapshot to compare with'),
  });
  await reins.ok('snapshot', '-i');
  await reins.ok('reload');
  expect(await reins.json('diff', 'snapshot')).toMatchObject({ changed: false, diff: '' });
  await reins.ok('fill', 'input', 'hunter2-secret');
  await reins.ok('click', 'button');
  const text = await reins.ok('diff', 'snapshot');
  expect(text).toMatch(/^\+.*link "Next"$/m);
  expect(text).not.toMatch(/hunter2|Sent|ref=/);
  expect((await reins.run('diff', 'snapshot', '-s', 'main')).stderr).toContain('not taken with this --selector');
});

test('a saved snapshot is read however an editor left it, and another file is refused', async ({ reins }) => {
  await reins.open(FORM);
  const scope = ['--selector', 'main', '--compact'];
  const saved = await reins.ok('snapshot', ...scope);
  const against = (content) => ['diff', 'snapshot', '--baseline', reins.file('before.txt', content), ...scope];
  for (const content of [
    saved,
    `\ufeff${saved.replaceAll('\n', ' \r\n')}\r\n`,
    await reins.ok('snapshot', '--json', ...scope),
  ])
    expect(await reins.json(...against(content))).toMatchObject({ changed: false });
  await reins.ok('click', 'button');
  expect((await reins.json(...against(saved))).diff).toMatch(/^\+.*Sent/m);
  expect(await reins.fails(...against(Buffer.from(`\ufeff${saved}`, 'utf16le')))).toContain('not UTF-8');
  expect(await reins.fails(...against(''))).toContain('holds no snapshot');
  expect(await reins.fails('diff', 'snapshot', '-b', 'missing.txt')).toContain('no baseline file');
});

test('diff screenshot counts and draws the pixels that differ', async ({ reins }) => {
  await reins.open(
    '<div id=a style="position:absolute; left:100px; top:50px; width:30px; height:20px; background:#888">',
  );
  const { path } = await reins.json('screenshot', 'before.png');
  const { path: jpeg } = await reins.json('screenshot', 'before.jpg');
  const diff = (...options) => reins.json('diff', 'screenshot', '--baseline', path, ...options);
  expect(await diff()).toMatchObject({ match: true, differentPixels: 0, totalPixels: 1280 * 720, diffPath: null });
  expect((await reins.json('diff', 'screenshot', '-b', jpeg)).match).toBe(true);
  await reins.js('a.style.background = "#444"');
  const changed = await diff('-o', 'diff.png');
  expect(changed).toMatchObject({ match: false, differentPixels: 600, dimensionMismatch: null });
  expect(picture(changed.diffPath).boxOf('f00')).toEqual({ x: 100, y: 50, width: 30, height: 20 });
  expect((await diff('-t', '0.5')).match).toBe(true);
  expect((await diff('-s', '#a')).dimensionMismatch.actual).toEqual({ width: 30, height: 20 });

  for (const content of ['text', readFileSync(path).subarray(0, 200), readFileSync(jpeg).subarray(0, 20)])
    expect(await reins.fails('diff', 'screenshot', '-b', reins.file('bad.png', content))).toContain('not a whole PNG');
  expect(await reins.fails('diff', 'screenshot', '-b', path, '-o', path)).toContain('overwrite the baseline');
});

test('diff url opens both pages and compares their lines and pictures', async ({ reins, site }) => {
  const version = (price) =>
    site.route(`/v${price}`, `<nav><a href=/>Home</a></nav><main><p>Price: ${price}</p></main>`);
  const [old, now] = [version(10), version(12)];
  const { diff, screenshot, snapshot2 } = await reins.json('diff', 'url', old, now, '--screenshot');
  expect(diff).toMatchObject({ changed: true, identical: false, additions: 1, removals: 1, deletions: 1 });
  expect(snapshot2).toContain('Price: 12');
  expect(picture(screenshot.diffPath).boxOf('f00').width).toBeLessThan(20);
  expect(await reins.ok('diff', 'url', old, now, '-s', 'nav', '--wait-until', 'networkidle')).toBe(
    `${old} → ${now}\n✓ The snapshots are the same\n`,
  );
});

// What holds for every action, whatever it does and whether or not it is reported.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { test } from '../support/reins.js';

test('an action is verified with --no-report too', async ({ reins }) => {
  await reins.open(`<input id=age type=number><input id=box type=checkbox onclick="return false"><ul id=tags></ul>
    <input id=tag onkeydown="tags.append(event.key); return false">`);
  expect(await reins.fails('type', '#age', 'abc', '--no-report')).toMatch(/took none of the keys/);
  expect(await reins.fails('check', '#box', '--no-report')).toMatch(/still unchecked/);
  expect(await reins.ok('type', '#age', '41', '--no-report')).toMatch(/^✓ Typed[^\n]*\n$/);
  // This field hands its keys on, which only a comparison of the page shows.
  expect(await reins.ok('type', '#tag', 'red', '--no-report')).toMatch(/^\? Typed[^\n]*\n$/);
});

test("an action that times out does not go on swallowing a person's clicks", async ({ reins }) => {
  await reins.open(`<button id=left>Left</button>
    <button style="position: absolute; left: 200px; top: 0; width: 100px; height: 50px" onclick="window.hit = true">Right</button>`);
  await reins.fails('hover', '#left', '--settle-ms', '60000', '--timeout', '2000');
  for (const type of ['mousePressed', 'mouseReleased'])
    await reins.ok(
      'cdp',
      'Input.dispatchMouseEvent',
      JSON.stringify({ type, x: 250, y: 20, button: 'left', clickCount: 1 }),
    );
  expect(await reins.js('window.hit ?? false')).toBe(true);
});

test("only a secret field's text is masked in notices, and left out of a flow", async ({ reins }) => {
  await reins.open(`<input id=user aria-label=User><input id=phrase type=password aria-label=Password>
    <button id=go onclick="throw new Error(user.value + ' gave ' + phrase.value)">Go</button>`);
  await reins.ok('fill', '--set', '#user=ada.lovelace', '--set', '#phrase=Tr0ub4dor');
  expect(await reins.ok('click', '#go')).toContain('Error: ada.lovelace gave <secret>');
  await reins.ok('type', '#phrase', 'Tr1ple-h0rse', '--clear');
  expect(await reins.ok('--json', 'click', '#go')).not.toContain('h0rse');
  await reins.ok('flow', 'save', 'flow.json');
  expect(readFileSync(join(reins.home, 'flow.json'), 'utf8')).toMatch(/^(?!.*(Tr0ub|h0rse)).*ada\.lovelace/s);
});

test('a tab that was claimed with --who is kept from a caller with no name, who may still look', async ({
  reins,
  site,
}) => {
  await reins.open('<title>Half done</title>', '--who', 'ann');
  expect((await reins.run('open', site.route('/elsewhere', 'Elsewhere'))).code).toBe(4);
  expect(await reins.ok('get', 'title')).toBe('Half done\n');
});

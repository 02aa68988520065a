// The whole loop once, through the built command, the daemon and a real browser. It is part of the quick tier.
import { expect } from 'vitest';
import { elementsIn, test } from '../support/reins.js';
import { later } from '../support/site.js';

test('an agent opens a page, acts on its refs, and is told what happened', async ({ alone, site }) => {
  site.route('/greeting', later(100, 'Hello'));
  site.route('/next', '<title>Next</title>');
  const [name, greet, next] = elementsIn(
    await alone.open(`<input id=who aria-label=Name><button id=greet>Greet</button><p id=out></p><a href=/next>Next</a>
      <script>greet.onclick = async () => (out.textContent = (await (await fetch('/greeting')).text()) + ', ' + who.value)</script>`),
  );
  await alone.ok('fill', name.ref, 'Zoë');
  expect(await alone.ok('click', greet.ref)).toMatch(/^✓ Clicked button "Greet"\n.*Hello, Zoë\n$/);
  expect(await alone.ok('click', next.ref)).toMatch(/Navigated to .*\/next \(200\)/);
  expect(await alone.json('get', 'title')).toMatchObject({ title: 'Next' });
  expect(await alone.fails('click', greet.ref)).toContain(greet.ref.slice(1));
  await alone.ok('close');
  expect(await alone.fails('get', 'title')).toContain('No browser is open');
});

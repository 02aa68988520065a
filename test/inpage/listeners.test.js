import { expect } from 'vitest';
import { test } from '../support/hooked-page.js';

test('elements that listen for a press are found once, and no others', async ({ open }) => {
  const page = await open(`<p id=added></p><p id=removed></p><p id=keys></p><p id=attribute onclick="not ) valid"></p>
    <p id=property></p><svg id=drawing></svg><div id=root></div><x-odd id=odd></x-odd>
    <div id=host><template shadowrootmode=open><p id=inner onmousedown=""></p></template></div><script>
    const listener = () => {};
    for (const each of [added, removed]) each.addEventListener('click', listener);
    removed.removeEventListener('click', listener); keys.addEventListener('keydown', listener);
    property.onpointerup = drawing.onclick = listener;
    for (const type of ['click', 'dblclick', 'mousedown', 'mouseup', 'pointerdown', 'pointerup']) root.addEventListener(type, listener);
    customElements.define('x-odd', class extends HTMLElement { get onclick() { throw 1 } get shadowRoot() { throw 2 } });
    </script>`);
  expect(await page.pressables()).toEqual(['added', 'attribute', 'property', 'drawing', 'inner']);
  expect(await page.pressables()).toEqual([]);
  expect(page.errors).toEqual([]);
});

test.for([
  ['blank.firstChild.click()', ['popup']],
  [`plain.dispatchEvent(new MouseEvent('auxclick', { button: 1, bubbles: true }))`, ['popup']],
  [`open('about:blank')`, ['popup']],
  ['plain.click()', []],
  ['prevented.click()', []],
  [`document.body.dispatchEvent(new MouseEvent('click', { ctrlKey: true, bubbles: true }))`, []],
  [`open('#top', '_self')`, []],
])('%s tells %j', async ([script, told], { open }) => {
  const page = await open(`<a id=blank href=#a target=_blank><b>A</b></a><a id=plain href=#b>B</a>
    <a id=prevented href=#c target=_blank onclick="return false">C</a>`);
  await page.run(`void ${script}`);
  expect(page.told).toEqual(told);
});

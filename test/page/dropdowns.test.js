// `select` and `options` go by what a person sees.
import { expect } from 'vitest';
import { test } from '../support/reins.js';
import { dropdown, TOM_SELECT } from '../support/widgets.js';

const SHORT_WAIT = ['--timeout', '6000'];

test.for([
  ['Female', 'Male'],
  ['Grape juice', 'Grape'],
  ['Portland, Maine', 'Maine'],
  ['Choose', 'Grape'],
])('a dropdown that stays on "%s" does not hold "%s"', async ([shown, wanted], { reins }) => {
  await reins.open(
    dropdown({
      names: ['Female', 'Male', 'Grape juice', 'Grape', 'Portland, Maine', 'Maine'],
      shown,
      onPick: 'popup.hidden = true',
    }),
  );
  expect(await reins.fails('select', '#pick', wanted)).toContain(`shows "${shown}"`);
});

test('the options of a mirror of no size are passed over for those that are drawn', async ({ reins }) => {
  const mirror = '<div role=listbox style="height: 0; overflow: hidden"><div role=option>Bergen</div></div>';
  await reins.open(dropdown({ names: ['Bergen', 'Cadiz'], item: '', list: 'style="cursor: pointer"', after: mirror }));
  expect(await reins.json('options', '#pick')).toMatchObject({
    options: [{ label: 'Bergen' }, { label: 'Cadiz' }],
    complete: true,
  });
  expect(await reins.ok('select', '#pick', 'Bergen')).toMatch(/^✓/);
  expect(await reins.ok('get', 'value', '#pick')).toBe('Bergen\n');
});

test('a choice that is made already is not toggled off, and a failure takes the others back', async ({ reins }) => {
  const onPick = `const held = new Set(pick.textContent.split(', ')); held.delete(name) || held.add(name); pick.textContent = [...held].join(', ')`;
  await reins.open(
    dropdown({ names: ['Fig', 'Lime', 'Plum'], shown: 'Fig', list: 'role=listbox aria-multiselectable=true', onPick }),
  );
  await reins.ok('select', '#pick', 'Fig', 'Lime');
  const text = await reins.fails('select', '#pick', 'Plum', 'Kiwi');
  expect(text).toMatch(/has no option "Kiwi"/);
  expect(text).not.toMatch(/Nothing was done/);
  expect(await reins.js('[pick.textContent, popup.hidden]')).toEqual(['Fig, Lime', true]);
});

test('a button is pressed only where closing the list drops the choice', async ({ reins }) => {
  const after = `<button onclick="window.wrong = true">Abbrechen</button><button onclick="pick.textContent = marked; popup.hidden = true; window.confirmed = true">Übernehmen</button>`;
  await reins.open(dropdown({ names: ['Fig', 'Lime'], after, onPick: 'window.marked = name' }));
  expect(await reins.ok('select', '#pick', 'Lime')).toMatch(/^✓/);
  await reins.open(dropdown({ names: ['Fig', 'Lime'], after, onPick: 'pick.textContent = name' }));
  await reins.ok('select', '#pick', 'Lime');
  expect(await reins.js('[window.confirmed, window.wrong, popup.hidden]')).toEqual([null, null, true]);
});

test('a value beside the dropdown is a proof, and a menu that shows none leaves a doubt', async ({ reins }) => {
  await reins.open(
    `${dropdown({ names: ['Autumn'], onPick: 'now.textContent = name; popup.hidden = true' })}<p id=now>None</p>`,
  );
  expect(await reins.json('select', '#pick', 'Autumn')).toMatchObject({ verified: true });
  await reins.open(
    dropdown({ names: ['Export'], item: 'role=menuitem', list: 'role=menu', onPick: 'popup.hidden = true' }).replace(
      'role=combobox',
      '',
    ),
  );
  expect(await reins.ok('select', '#pick', 'Export')).toMatch(/^\? Picked "Export"/);
});

test('a cascade is followed by its path', async ({ reins }) => {
  const onPick = `popup.insertAdjacentHTML('beforeend', '<div role=listbox onclick="pick.textContent = event.target.textContent; popup.hidden = true"><div role=option>' + name + ' North</div></div>')`;
  await reins.open(dropdown({ names: ['Asia', 'Europe'], onPick }));
  expect(await reins.json('select', '#pick', 'Europe > Europe North')).toMatchObject({
    labels: ['Europe North'],
    verified: true,
  });
});

test('the hidden half of a widget stands for it, and a remote list is searched and never called whole', async ({
  reins,
}) => {
  await reins.open(`${TOM_SELECT}<select id=fruit><option value=f>Fig<option value=l>Lime</select><select id=city></select><script>
    new TomSelect('#fruit');
    const cities = Array.from({ length: 300 }, (_, at) => ({ value: 'c' + at, text: 'City ' + at }));
    new TomSelect('#city', { plugins: ['dropdown_input'], preload: true, load: (query, done) => setTimeout(done, 100, cities.filter(({ text }) => text.includes(query)).slice(0, 5)) })</script>`);
  expect(await reins.json('select', '#fruit', 'l')).toMatchObject({
    selected: ['l'],
    labels: ['Lime'],
    verified: true,
  });
  await reins.ok('select', '#city', 'City 25');
  expect(await reins.fails('select', '#city', 'Atlantis')).toMatch(/A search in .* found no option "Atlantis"/);
  expect(await reins.js('[fruit, city].map(({ tomselect }) => [tomselect.getValue(), tomselect.isOpen]).join()')).toBe(
    'l,false,c25,false',
  );
});

test('a list that says it has more is not called whole', async ({ reins }) => {
  await reins.open(dropdown({ names: ['Fig', 'Lime'], item: 'role=option aria-setsize=40' }));
  expect(await reins.fails('select', '#pick', 'Plum', ...SHORT_WAIT)).toMatch(/may not be all/);
  expect((await reins.run('options', '#pick')).stderr).toMatch(/may have more/);
});

test('select waits for an option that is on its way', async ({ reins, site }) => {
  const held = site.hold('/branches');
  await reins.open(`<select id=branch><option>…</select>`);
  await reins.js(
    `void fetch('/branches').then((answer) => answer.text()).then((name) => setTimeout(() => branch.add(new Option(name)), 1500))`,
  );
  const selecting = reins.ok('select', '#branch', 'Harbour', '--timeout', '20000');
  (await held).end('Harbour');
  expect(await selecting).toMatch(/^✓/);
});

test('fill leaves the suggestions of a plain field to the caller, and says when one matches', async ({ reins }) => {
  await reins.open(`<input id=city role=combobox aria-controls=found oninput="found.innerHTML = '<div role=option>Bergen</div>'">
    <div id=found role=listbox onclick="window.chosen = city.value = event.target.textContent; innerHTML = ''"></div><input id=zip>`);
  expect(await reins.ok('fill', '#city', 'Ber')).toMatch(/^✓.*option "Bergen"/s);
  await reins.js(`found.innerHTML = ''`);
  expect(await reins.ok('fill', '#city', 'Bergen')).toMatch(/^\? .*No option is chosen yet/);
  await reins.js(`found.innerHTML = ''`);
  await reins.ok('fill', '--set', '#city=Bergen', '--set', '#zip=5003');
  expect(await reins.js('window.chosen')).toBe('Bergen');
});

test('where a field lists its options at a press, fill picks each of several, and doubts any other text', async ({
  reins,
}) => {
  await reins.open(`<div style="width: 400px"><span id=chips></span><input id=field role=combobox aria-controls=list aria-autocomplete=list style="width: 250px"></div>
    <div id=list role=listbox aria-multiselectable=true hidden><div role=option>Spa</div><div role=option>Gym</div><div role=option>Bar</div></div>
    <script>
      field.onclick = () => (list.hidden = false);
      field.onkeydown = ({ key }) => key === 'Escape' && (list.hidden = true);
      list.onmousedown = (event) => event.preventDefault();
      list.onclick = ({ target }) => {
        target.ariaSelected = 'true';
        chips.append(Object.assign(document.createElement('b'), { textContent: target.textContent }), ' ');
      };
    </script>`);
  expect(await reins.ok('fill', '#field', 'Sauna')).toMatch(/^\? .*No option is chosen/);
  await reins.js('field.value = "", list.hidden = true');
  expect(await reins.ok('fill', '#field', 'Spa, Bar')).toMatch(/^✓/);
  expect(await reins.js('chips.textContent')).toBe('Spa Bar ');
});

/** An overlay with no roles that Escape discards, in an app that draws all of itself again after each click. */
const REDRAWN_FORM = `<style>#unit, .item { cursor: pointer }</style><div id=app></div><script>
  const state = { isShown: true, isOpen: false, unit: 'Grams' };
  const items = ['Grams', 'Litres', 'Boxes'].map((unit) => '<div class=item>' + unit + '</div>').join('');
  const draw = () => (app.innerHTML = !state.isShown ? 'Discarded' :
    '<div style="position: fixed; inset: 20px"><h2>New order</h2><p>Litres</p><div class=field><label>Urgent <input type=checkbox></label><p>Ships today</p></div>' +
    '<div class=field><label>Unit</label><div id=unit style="border: 1px solid; width: 200px">' + state.unit + ' <small>▾</small></div>' + (state.isOpen ? '<div style="position: absolute; background: #eee">' + items + '</div>' : '') + '</div>' +
    (state.unit === 'Boxes' ? '<p style="margin-top: 150px">Pieces in a box</p>' : '') + '</div>');
  app.onclick = ({ target }) => {
    if (target.className === 'item') state.unit = target.textContent;
    state.isOpen = target.id === 'unit' && !state.isOpen;
    draw();
  };
  onkeydown = ({ key }) => key === 'Escape' && ((state.isShown = false), draw());
  draw();
</script>`;

test('a list with no roles is left closed and its overlay open, whatever the app redraws', async ({ reins }) => {
  await reins.open(REDRAWN_FORM);
  const state = () => reins.js('state');
  expect(await reins.fails('select', '#unit', 'Urgent')).toMatch(/It has "Grams", "Litres", "Boxes"\./);
  expect(await state()).toEqual({ isShown: true, isOpen: false, unit: 'Grams' });
  for (const unit of ['Litres', 'Boxes']) {
    expect(await reins.ok('select', '#unit', unit)).toMatch(/^✓/);
    expect(await state()).toEqual({ isShown: true, isOpen: false, unit });
  }
});

test('a search that knows only first words finds a whole label, and keeps it when more fields appear', async ({
  reins,
}) => {
  await reins.open(`<input id=wood><div id=found style="position: absolute; cursor: pointer"></div>
    <p id=more hidden style="margin-top: 150px">Note <input></p><script>
      wood.oninput = () => (found.innerHTML = wood.value === 'Oak' ? '<div>Oak 20 mm</div><div>Oak 40 mm</div>' : '');
      found.onclick = ({ target }) => ((wood.value = target.textContent), (found.innerHTML = ''), (more.hidden = false));
    </script>`);
  expect(await reins.fails('select', '#wood', 'Oak 4 mm')).toContain('found no option');
  expect(await reins.ok('select', '#wood', 'Oak 40 mm')).toMatch(/^✓/);
  expect(await reins.js('wood.value')).toBe('Oak 40 mm');
});

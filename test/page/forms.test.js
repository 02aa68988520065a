import { expect } from 'vitest';
import { test } from '../support/reins.js';

test('fill sets every type of input, and the page hears of each', async ({ reins }) => {
  const values = {
    text: 'a b',
    email: 'a@b.test',
    number: '-1.5',
    date: '2031-03-09',
    time: '17:45',
    month: '2031-03',
    week: '2031-W10',
    'datetime-local': '2031-03-09T17:45',
    color: '#ff8800',
    range: '70',
  };
  await reins.open(
    `<form oninput="(window.heard ??= {})[event.target.type] = event.target.value">${Object.keys(values)
      .map((type) => `<input type=${type}>`)
      .join('')}</form>`,
  );
  await reins.ok('fill', ...Object.entries(values).flatMap(([type, value]) => ['--set', `[type=${type}]=${value}`]));
  expect(await reins.js('heard')).toEqual(values);
});

test('a value that a field cannot take is refused, and the old one stays', async ({ reins }) => {
  await reins.open(
    `<input id=day type=date value=2030-01-01><input id=amount type=number value=4><input id=stubborn value=old onbeforeinput="return false"><select id=list></select>`,
  );
  expect(await reins.fails('fill', '#day', '31/31/2031')).toMatch(/such as 2031-03-09/);
  await reins.fails('fill', '#amount', 'four');
  expect(await reins.fails('fill', '#stubborn', 'new')).toMatch(/did not take "new". It holds "old", as before/);
  expect(await reins.fails('fill', '#list', 'x', '--timeout', '1500')).toMatch(/has no option "x"/);
  await reins.fails('fill', '--set', '#amount=5', '--set', '@e999=x');
  expect(await reins.js('[day.value, amount.value, stubborn.value]')).toEqual(['2030-01-01', '4', 'old']);
});

test('a field that cuts or formats the text has what it kept shown, but never a password', async ({ reins }) => {
  await reins.open(
    '<input id=short maxlength=3><input id=loud oninput="value = value.toUpperCase()"><input id=pin type=password maxlength=4>',
  );
  expect(await reins.ok('fill', '#short', 'abcdef')).toMatch(/^\? .*which kept "abc"/);
  expect(await reins.ok('fill', '#loud', 'quiet')).toMatch(/^✓ .*which kept "QUIET"/);
  expect(await reins.ok('fill', '#pin', '13579')).toMatch(/which kept "<4 of 5 characters>"/);
  expect(await reins.ok('--json', 'type', '#pin', '2468', '--clear')).not.toContain('2468');
});

test('fill reaches a field by its label or wrapper, and empties it with a real key', async ({ reins }) => {
  await reins.open(
    `<label id=label>Town <input id=town onkeydown="window.key = event.key"></label><div id=note contenteditable>Old <b>text</b></div>`,
  );
  await reins.ok('fill', '#label', 'Oslo');
  await reins.ok('fill', '#town', '');
  await reins.ok('fill', '#note', 'One\n\n  Two');
  expect(await reins.js('[town.value, key]')).toEqual(['', 'Delete']);
  expect(await reins.ok('get', 'value', '#note')).toBe('One\n\n  Two\n');
});

test('type adds after what a field holds, with real keys, also in a background tab', async ({ reins }) => {
  await reins.open(
    `<input id=mail type=email value="ada" onkeyup="(window.keys ??= []).push(event.code + (event.shiftKey ? '!' : ''))" onfocus="window.focused = true">`,
  );
  await reins.ok('tab', 'new');
  await reins.ok('--tab', 't1', 'type', '#mail', '@B');
  expect(await reins.js('[mail.value, keys, focused]', '--tab', 't1')).toEqual(['ada@B', ['Digit2!', 'KeyB!'], true]);
});

test('press takes several keys and other spellings, and checks all before it presses any', async ({ reins }) => {
  await reins.open('<input id=a autofocus><input id=b>');
  await reins.ok('press', 'x', '+', 'tab', 'Y', 'Shift+1', process.platform === 'darwin' ? 'cmd+A' : 'ctrl+A', 'Space');
  expect(await reins.fails('press', 'z', 'Escpe')).toMatch(/Did you mean Escape/);
  expect(await reins.js('[a.value, b.value]')).toEqual(['x+', ' ']);
  await reins.ok('keyboard', 'inserttext', 'pasted');
  expect(await reins.js('b.value')).toBe(' pasted');
});

test('select goes by value or label, takes several, and refuses what is disabled or absent', async ({ reins }) => {
  await reins.open(`<select id=size oninput="window.heard = ['input']" onchange="heard.push('change')"><option value=s>Small<option value=l> Extra\u00a0 large <option disabled>Huge</select>
    <select id=many multiple><option>Red<option selected>Green<option>Blue</select>`);
  expect(await reins.json('select', '#size', 'extra large')).toMatchObject({ selected: ['l'] });
  await reins.ok('select', '#many', 'Red', 'Blue');
  expect(await reins.fails('select', '#size', 'Huge')).toMatch(/disabled/);
  expect(await reins.fails('select', '#size', 'Smal')).toMatch(/It has "Small"/);
  expect(await reins.js('[heard, [...many.selectedOptions].map((option) => option.value)]')).toEqual([
    ['input', 'change'],
    ['Red', 'Blue'],
  ]);
  expect(await reins.ok('options', '#size')).toBe(
    '- "Small" [value=s]\n- "Extra large" [selected, value=l]\n- "Huge" [disabled]\n',
  );
});

test("a click on a native option's ref selects it", async ({ reins }) => {
  await reins.open('<select id=size><option>Small<option>Large</select>');
  await reins.ok('click', await reins.ref('Large', 'option'));
  expect(await reins.js('size.value')).toBe('Large');
});

test('select and options work on a dropdown with no roles at all', async ({ reins }) => {
  await reins.open(`<p>Pear</p><div id=face style="cursor: pointer" onclick="menu.hidden = !menu.hidden">Pick</div>
    <div id=menu hidden onclick="face.textContent = event.target.textContent; hidden = true"><div>Apple</div><div>Pear</div></div>`);
  expect(await reins.ok('options', '#face')).toBe('- "Apple"\n- "Pear"\n');
  expect(await reins.ok('select', '#face', 'Pear')).toMatch(/^✓ Selected "Pear"/);
  expect(await reins.js('[face.textContent, menu.hidden]')).toEqual(['Pear', true]);
});

test('select types into a combobox that fetches its choices, and scrolls one that draws only a few', async ({
  reins,
}) => {
  await reins.open(`<input id=city role=combobox aria-controls=found><div id=found role=listbox onclick="city.value = event.target.textContent; innerHTML = ''"></div>
    <button id=year role=combobox onclick="years.hidden = false; draw()">Year</button>
    <div id=years role=listbox hidden style="height: 100px; overflow: auto; position: relative" onscroll="draw()" onclick="year.textContent = event.target.textContent; hidden = true"></div>
    <script>city.oninput = () => setTimeout(() => (found.innerHTML = '<div role=option>' + city.value + ' North</div><div role=option>' + city.value + '</div>'), 200);
    const draw = (first = Math.floor(years.scrollTop / 20)) => (years.innerHTML = '<div style="height: 1000px"></div>' +
      [0, 1, 2, 3, 4, 5].map((i) => '<div role=option style="position: absolute; top: ' + (first + i) * 20 + 'px">' + (1980 + first + i) + '</div>').join(''))</script>`);
  await reins.ok('select', '#city', 'Bergen');
  await reins.ok('select', '#year', '2011');
  expect(await reins.js('[city.value, year.textContent]')).toEqual(['Bergen', '2011']);
});

test('a choice or a check that the page takes back is a failure', async ({ reins }) => {
  await reins.open(`<select id=fixed onchange="selectedIndex = 0"><option>A<option>B</select><input id=box type=checkbox onchange="setTimeout(() => (checked = false), 50)">
    <div id=toggle role=switch aria-checked=false onclick="ariaChecked = ariaChecked === 'false'">Alerts</div>`);
  expect(await reins.fails('select', '#fixed', 'B')).toMatch(/shows "A"/);
  expect(await reins.fails('check', '#box')).toMatch(/still unchecked/);
  await reins.ok('check', '#toggle');
  expect(await reins.ok('check', '#toggle')).toMatch(/already checked/);
});

test('upload takes an input, a button that makes one, or a zone that only takes drops', async ({ reins }) => {
  await reins.open(`<input id=one type=file><button id=make>Attach</button><div id=zone style="height: 80px" ondragover="event.preventDefault()">Drop</div><p id=plain>Text</p><script>
    window.got = [];
    const take = (files) => got.push([...files].map(({ name, size }) => name + size).join());
    one.onchange = () => take(one.files);
    make.onclick = () => Object.assign(document.createElement('input'), { type: 'file', onchange: ({ target }) => take(target.files) }).click();
    zone.ondrop = (event) => { event.preventDefault(); take(event.dataTransfer.files) }</script>`);
  const [a, b] = [reins.file('a.txt', '1'), reins.file('b.txt', '22')];
  expect(await reins.fails('upload', '#one', a, b)).toMatch(/only one file/);
  expect(await reins.fails('upload', '#one', reins.home)).toMatch(/is a folder/);
  await reins.ok('upload', '#one', a);
  await reins.ok('upload', '#make', b);
  await reins.ok('upload', '#zone', a, b);
  expect(await reins.fails('upload', '#plain', a)).toMatch(/Nothing was uploaded/);
  expect(await reins.js('got')).toEqual(['a.txt1', 'b.txt2', 'a.txt1,b.txt2']);
});

test('the clipboard works without a window, and the page is left without the permission', async ({ reins }) => {
  await reins.open('<input id=from value=copied><input id=to>');
  await reins.ok('clipboard', 'write', 'written');
  await reins.ok('focus', '#to');
  await reins.ok('clipboard', 'paste');
  await reins.js('from.select()');
  await reins.ok('clipboard', 'copy');
  expect([await reins.js('to.value'), await reins.ok('clipboard', 'read')]).toEqual(['written', 'copied\n']);
  expect(await reins.js(`navigator.permissions.query({ name: 'clipboard-read' }).then(({ state }) => state)`)).not.toBe(
    'granted',
  );
});

test('type fails where the field takes none of the keys', async ({ reins }) => {
  await reins.open('<input id=age type=number><input id=name value=Ada>');
  expect(await reins.fails('type', '#age', 'abc')).toMatch(/took none of the keys/);
  await reins.ok('type', '#name', 'Ada', '--clear');
});

test('a typed password that the page sends back stays out of the report', async ({ reins, site }) => {
  site.route('/echo', (request, response) => request.pipe(response.writeHead(400, { 'content-type': 'text/plain' })));
  site.route('/next', 'Welcome');
  await reins.open(`<form action=/next><input name=pw type=password><button id=send>Send</button></form>
    <button id=check onclick="fetch('/echo', { method: 'POST', body: 'Bad: ' + document.forms[0].pw.value }).then((r) => r.text())">Check</button>`);
  await reins.ok('fill', 'input', 'Tr0ub4dor&3');
  expect(await reins.ok('click', '#check')).toContain('→ 400 Bad: <secret>');
  expect(await reins.ok('click', '#send')).toContain('/next?pw=<secret>');
});

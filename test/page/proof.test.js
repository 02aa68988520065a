// Input goes to the element that was meant or nowhere, and an action that cannot show that says so.
import { expect } from 'vitest';
import { test } from '../support/reins.js';

const SECRET = 'plum-kettle-88';

test.for([
  ['a field', 'member.focus()'],
  ['a frame', `frames[0].document.querySelector('input').focus()`],
])('a password is held back when the page gives the focus to %s', async ([, steal], { reins }) => {
  await reins.open(`<input id=member><iframe srcdoc="<input>"></iframe><input id=phrase type=password><input id=late type=password>
    <script>phrase.onbeforeinput = (event) => { event.preventDefault() }; phrase.onkeydown = () => ${steal}; late.oninput = () => ${steal}</script>`);
  const texts = [await reins.fails('fill', '#phrase', SECRET), await reins.fails('type', '#late', SECRET)];
  expect(texts.join()).toMatch(/took the focus.*took the focus/s);
  expect(texts.join()).not.toMatch(/kettle/);
  expect(await reins.js(`member.value + frames[0].document.querySelector('input').value`)).toBe('');
});

test('keys follow the focus out of a full field, and into one that is drawn afresh', async ({ reins }) => {
  await reins.open(`<input id=area maxlength=3 oninput="value.length > 2 && rest.focus()"><input id=rest><p id=box oninput="const { value } = event.target;
    innerHTML = '<input id=fresh>'; fresh.focus(); fresh.value = value"><input id=fresh></p>`);
  expect(await reins.ok('type', '#area', '202555')).toMatch(/^✓/);
  expect(await reins.ok('type', '#fresh', 'abc')).toMatch(/^✓/);
  expect(await reins.js('[area.value, rest.value, fresh.value]')).toEqual(['202', '555', 'abc']);
});

test('fill wakes a field with a press, and is refused under a cover but not under a label or a popup', async ({
  reins,
}) => {
  await reins.open(`<input id=sleepy readonly onclick="readOnly = false" oninput="hints.hidden = false">
    <div id=hints hidden style="position: absolute; width: 300px; height: 40px; background: #eee">Hint</div><br><input id=next>
    <p style="position: relative; margin-top: 60px"><input id=floating><span style="position: absolute; inset: 0">Town</span></p>
    <p style="margin-top: 200px"><input id=under value=10><select id=list><option>A<option>B</select></p><div style="position: fixed; inset: 250px 0 0; background: #0008"></div>`);
  await reins.ok('fill', '--set', '#sleepy=1', '--set', '#next=2', '--set', '#floating=3');
  expect(await reins.fails('fill', '#under', '900', '--timeout', '2500')).toMatch(/is covered.*Nothing was done/);
  expect(await reins.fails('select', '#list', 'B', '--timeout', '2500')).toMatch(/is covered/);
  expect(await reins.js('[sleepy, next, floating, under, list].map(({ value }) => value)')).toEqual([
    '1',
    '2',
    '3',
    '10',
    'A',
  ]);
});

test('what was typed is handed over before the next click, and Enter still reaches the field', async ({ reins }) => {
  await reins.open(`<input id=due onblur="note.hidden = false; requestAnimationFrame(() => (window.model = value))" onkeydown="window.key = event.key">
    <p id=note hidden style="height: 60px">Looks good</p><br><button id=save onclick="window.saved = window.model">Save</button>
    <input id=nick onchange="send.disabled = false"><button id=send disabled onclick="window.sent = nick.value">Send</button>`);
  await reins.ok('fill', '#due', 'March');
  await reins.ok('press', 'Enter');
  await reins.ok('click', '#save');
  await reins.ok('fill', '#nick', 'Heron');
  await reins.ok('click', '#send');
  expect(await reins.js('[key, saved, sent]')).toEqual(['Enter', 'March', 'Heron']);
});

test('input that the page shows no sign of is in doubt', async ({ reins }) => {
  await reins.open(`<script>for (const type of ['keydown', 'pointermove', 'pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click'])
    addEventListener(type, (event) => window.deaf && event.stopImmediatePropagation(), true)</script>
    <button id=a>A</button><p id=b>B</p><input id=shy onfocus="setTimeout(() => a.focus())">`);
  for (const words of [
    ['focus', '#shy'],
    ['drag', '#a', '#b'],
    ['keyboard', 'type', 'x'],
    ['scroll', 'down'],
  ])
    expect(await reins.json(...words), words.join(' ')).toMatchObject({ verified: false });
  const inputs = [
    ['click', '#a'],
    ['hover', '#b'],
    ['press', 'x'],
    ['click', '--x', '9', '--y', '9'],
  ];
  for (const words of inputs) expect(await reins.json(...words), words.join(' ')).toMatchObject({ verified: true });
  await reins.js('window.deaf = true');
  for (const words of inputs) expect(await reins.ok(...words), words.join(' ')).toMatch(/^\? /);
});

test('a click reaches an area, a stroke, an item of a hover menu, and a position with modifiers', async ({ reins }) => {
  await reins.open(`<style>li ul { display: none } li:hover > ul { display: block }</style><script>log = []; onclick = (e) => { e.preventDefault(); log.push(e.target.id + (e.shiftKey ? ' ' + e.offsetX : '')) }</script>
    <img src="data:image/gif;base64,R0lGODlhAQABAIAAAMzMzAAAACH5BAAAAAAALAAAAAABAAEAAAICRAEAOw==" width=300 height=100 usemap=#deck>
    <map name=deck><area id=corner shape=poly coords="0,0,300,0,300,10,10,10,10,100,0,100" href=#a alt=Corner></map>
    <svg width=300 height=100 fill=none stroke=teal stroke-width=4><path id=curve d="M9 90 C99 90 9 9 290 9"/><path id=level d="M99 95 H290"/></svg>
    <ul><li>Posts<ul><li>New<ul><li><a id=deep href=#b>Draft</a></ul></ul></ul><div id=pad style="height: 50px"></div>`);
  for (const selector of [await reins.ref('Corner'), '#curve', '#level', '#deep']) await reins.ok('click', selector);
  await reins.ok('click', '#pad', '--position', '30,5', '--modifiers', 'Shift');
  expect(await reins.fails('click', '#pad', '--modifiers', 'x')).toMatch(/modifiers are/);
  await reins.ok('click', '#pad');
  expect(await reins.js('log')).toEqual(['corner', 'curve', 'level', 'deep', 'pad 30', 'pad']);
});

test('a disabled web component is refused, and one with a disabled part is not', async ({ reins }) => {
  const part = (inner) => `<template shadowrootmode=open>${inner}</template>`;
  await reins.open(`<x-pay id=off disabled>${part('<button disabled><slot></slot></button>')}Pay</x-pay>
    <x-pager id=on>${part('<button disabled>Back</button><button>Next</button>')}</x-pager>`);
  expect(await reins.fails('click', '#off', '--timeout', '2000')).toMatch(/is disabled/);
  expect(await reins.ok('is', 'enabled', '#on')).toBe('true\n');
});

test('text is matched as it is read, and hidden or inert copies are passed over', async ({ reins }) => {
  await reins.open(`<script>log = []; onclick = ({ target }) => log.push(target.id)</script><button id=soft>Ver&shy;sand&lrm;kosten</button>
    <p hidden>Lisbon</p><button id=city>Lisbon</button><p hidden>Lisbon</p><div inert><button>Slide</button></div><button id=slide>Slide</button>`);
  await reins.ok('find', 'text', 'Versandkosten', 'click', '--exact');
  for (const end of ['first', 'last']) await reins.ok('find', end, 'text=Lisbon', 'click');
  await reins.ok('click', 'text=Slide');
  expect(await reins.js('log')).toEqual(['soft', 'city', 'city', 'slide']);
});

test('a drag holds until the list is ready, and finds a zone that appears and then moves', async ({ reins }) => {
  await reins.open(`<p id=card style="user-select: none">Card</p><div id=zone hidden style="height: 40px" onpointerenter="style.marginTop = '150px'">Here</div><script>
    let timer;
    card.onpointerdown = () => (timer = setTimeout(() => (zone.hidden = false), 300));
    onpointermove = () => clearTimeout(timer);
    zone.onpointerup = () => (zone.textContent = 'Dropped')</script>`);
  expect(await reins.ok('drag', '#card', '#zone')).toMatch(/^✓.*Dropped/s);
});

test('scroll finds a frame that fills the window, and counts a reversed pane from its top', async ({ reins }) => {
  await reins.open(`<body style="margin: 0"><iframe srcdoc="<div style='height: 5000px'>Inbox</div>" style="border: 0; width: 100%; height: 100vh"></iframe>
    <div id=chat style="position: fixed; top: 0; height: 100px; overflow: auto; display: flex; flex-direction: column-reverse"><div style="flex: none; height: 600px">Hi</div></div>`);
  await reins.ok('scroll', 'down', '600');
  expect(await reins.js('frames[0].scrollY')).toBe(600);
  expect(await reins.json('scroll', 'up', '100', '-s', '#chat')).toMatchObject({
    moved: 100,
    position: 400,
    range: 500,
  });
});

test('right-hand, number-pad and media keys arrive as such, and a held key repeats', async ({ reins }) => {
  await reins.open(
    `<script>log = []; onkeydown = ({ key, code, location, repeat }) => log.push([key, code, location, repeat].join())</script>`,
  );
  await reins.ok('press', 'ControlRight', 'NumpadEnter', 'MediaPlayPause');
  for (const word of ['keydown', 'keydown', 'keyup', 'press']) await reins.ok(word, 'a');
  expect(await reins.js('log')).toEqual([
    'Control,ControlRight,2,false',
    'Enter,NumpadEnter,3,false',
    'MediaPlayPause,MediaPlayPause,0,false',
    ...[false, true, false].map((repeat) => `a,KeyA,0,${repeat}`),
  ]);
});

test("the browser's own prompts are told, and the next action gets through", async ({ reins, site }) => {
  site.route(
    '/prompts',
    `<input id=file type=file><button id=paper onclick="print()">Print</button><p id=note></p>
    <button id=place onclick="navigator.geolocation.getCurrentPosition(() => {})">Locate</button>
    <button id=key onclick="navigator.credentials.get({ publicKey: { challenge: new Uint8Array(16) } }).catch(({ name }) => (note.textContent = name))">Key</button>
    <button id=open onclick="showOpenFilePicker().then(async ([handle]) => (note.textContent = await (await handle.getFile()).text()))">Open</button>`,
  );
  await reins.ok('open', `${site.otherOrigin}/prompts`);
  expect(await reins.ok('click', '#key')).toMatch(/asks for a passkey/);
  const next = await reins.ok('click', '#file');
  expect(next).toMatch(/^✓.*asked for a file.*NotAllowedError/s);
  expect(next).not.toMatch(/passkey/);
  expect(await reins.ok('click', '#paper')).toMatch(/asked to print/);
  expect(await reins.ok('click', '#place')).toMatch(/permission to know the location/);
  await reins.ok('set', 'geo', '1', '2');
  expect(await reins.ok('click', '#place')).not.toMatch(/permission/);
  expect(await reins.ok('upload', '#open', reins.file('a.txt', 'two circles'))).not.toMatch(/got none/);
  await expect
    .poll(() => reins.js('[note.textContent, String(showOpenFilePicker).includes("native")]'))
    .toEqual(['two circles', true]);
});

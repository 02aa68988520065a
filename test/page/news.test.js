// A reply is what its caller has not yet seen.
import { expect } from 'vitest';
import { elementsIn, test } from '../support/reins.js';

const refOf = (reply, name) => elementsIn(reply).find((element) => element.name === name).ref;
const links = (amount) => Array.from({ length: amount }, (_, at) => `<a href="/part${at}">Part ${at}</a>`).join(' ');

/** An app that draws all of itself again after each click. */
const APP = `<div id=app></div><script>const stars = {}; let mail;
  const row = (at) => '<div class=mail><b>Sender ' + at + '</b><p>Subject ' + at + '</p><button onclick="stars[' + at + '] = 1; draw()">' + (stars[at] ? 'Starred' : 'Star') + '</button><button onclick="mail = ' + at + '; draw()">Read</button></div>';
  const draw = () => (app.innerHTML = '<nav><button onclick="mail = undefined; draw()">Inbox</button></nav><main>' +
    (mail === undefined ? [0, 1, 2, 3, 4].map(row).join('') : '<h1>Mail ' + mail + '</h1>') + '</main>');
  draw()</script>`;

test('a record is one line, and a redraw is told by the one that differs', async ({ reins }) => {
  const view = await reins.open(APP);
  expect(view).toMatch(/- text: Sender 2 \| Subject 2 · button "Star" \[ref=e\d+\] · button "Read" \[ref=e\d+\]\n/);
  const stars = elementsIn(view).filter(({ name }) => name === 'Star');
  for (const at of [3, 1])
    expect(await reins.ok('click', stars[at].ref)).toMatch(new RegExp(`^✓.*\\n~ text: Sender ${at} .*"Starred".*\\n$`));
});

test('a view that comes back is named, not printed, and its refs work again', async ({ reins }) => {
  const view = await reins.open(APP);
  const reads = elementsIn(view).filter(({ name }) => name === 'Read');
  await reins.ok('click', reads[0].ref);
  expect(await reins.fails('click', reads[3].ref)).toMatch(/has left the page/);
  const back = await reins.ok('click', refOf(view, 'Inbox'));
  expect(back).toContain('as before, with the same refs: "Sender 0" to "Sender 4" (5 lines)');
  expect(back).not.toContain('Subject');
  expect(await reins.ok('click', reads[3].ref)).toContain('heading "Mail 3"');
});

test('each caller is told what came between two commands, once', async ({ reins }) => {
  await reins.open('<button id=idle>Idle</button><p id=out>Waiting</p>');
  await reins.js(`out.textContent = 'Total 4217'`);
  expect(await reins.ok('click', '#idle')).toMatch(/The action changed nothing.*\n~ text: Total 4217\n$/);
  expect(await reins.ok('click', '#idle')).toMatch(/Nothing changed/);
  await reins.js(`out.textContent = 'Total 9'`);
  await reins.ok('snapshot', '-i');
  expect(await reins.ok('search', 'Total', '--who', 'ann')).toContain('Total 9');
  expect(await reins.ok('--tab', 't1', 'click', '#idle')).toContain('Total 9');
});

test('a modal hides nothing that was shown, and uncovers what was not', async ({ reins }) => {
  const view = await reins.open(`<h1>Draft</h1><button id=help onclick="tour.showModal()">Help</button>
    <dialog id=tour><button id=skip onclick="tour.close()">Skip</button></dialog><script>tour.showModal()</script>`);
  expect(view).not.toContain('Draft');
  expect(await reins.ok('click', '#skip')).toContain('heading "Draft"');
  await reins.ok('click', '#help');
  expect(await reins.ok('click', '#skip')).not.toContain('Draft');
});

test("a menu that the last page had too is folded, and the page's own links are not", async ({ reins, site }) => {
  const page = (extra) => `<nav>${links(9)} ${extra}</nav><main>${links(9)}</main>`;
  await reins.open(page(''));
  const reply = await reins.ok('open', site.route('/second', page('<a href=/new>New</a>')));
  expect(reply).toMatch(
    /navigation\n.*as on the last page: "Part 0" to "Part 8" \(9 controls.*\n.*link "New".*\n- main\n.*link "Part 0"/,
  );
  expect(await reins.ok('snapshot', '-s', 'nav')).toContain('link "Part 4"');
});

test('a menu that only an earlier page had is printed again, with refs', async ({ reins, site }) => {
  const first = site.route('/first', `<nav>${links(9)}</nav><h1>First</h1>`);
  await reins.ok('open', first);
  await reins.open('<h1>Bare</h1>');
  const reply = await reins.ok('open', first);
  expect(reply).not.toContain('as on the last page');
  expect(await reins.ok('get', 'attr', refOf(reply, 'Part 4'), 'href')).toContain('/part4');
});

test('a view names the sections that it left out, and their refs work', async ({ reins }) => {
  const prose = (amount) => Array.from({ length: amount }, (_, at) => `<p>Paragraph ${at} says a few words.`).join('');
  const chapter = (name) =>
    `<li><a href=#${name}>${name}</a><ul>${links(30).replace(/<a/g, '<li><a').replaceAll('Part', name)}</ul>`;
  const sectionsOf = async (html) => /^… sections further down: .*/m.exec(await reins.open(html))?.[0];

  const contents = await sectionsOf(`<main><ul>${['Oak', 'Elm', 'Ash', 'Yew'].map(chapter).join('')}</ul></main>`);
  expect(elementsIn(contents).map(({ name }) => name)).toEqual(expect.arrayContaining(['Ash', 'Yew']));
  expect(contents).not.toMatch(/"Oak"|Yew \d|and more/);
  expect(await reins.ok('click', refOf(contents, 'Yew'))).toContain('#Yew');

  const minor = Array.from({ length: 20 }, (_, at) => `<h3>Minor ${at}</h3>${prose(2)}`).join('');
  const headings = await sectionsOf(`<main>${prose(90)}${minor}<h2>Last</h2></main><footer><h2>Legal</h2></footer>`);
  expect(headings).toMatch(/"Minor 0".*heading "Last" \[ref=e\d+\] · and more$/);
  expect(headings).not.toMatch(/Minor 19|Legal/);
  expect(await sectionsOf(`<main>${prose(200)}</main>`)).toBeUndefined();
});

test('a lone box above a list of its kind is no news when the page is next read', async ({ reins }) => {
  const box = (name) => `<div class=box><p>${name}</p><p>About ${name}</p><a href=/${name}>Open ${name}</a></div>`;
  await reins.open(`<button id=idle onclick="document.body.dataset.at++">Idle</button><hr style="margin: 900px">
    ${Array.from({ length: 150 }, (_, at) => `<p>Paragraph ${at}`).join('')}
    <section><h2>One</h2>${box('Oak')}</section><hr><section class="">${['Elm', 'Ash'].map(box).join('')}</section>`);
  await reins.js('void (document.body.dataset.at = 0)');
  await reins.ok('snapshot', '-i');
  expect(await reins.ok('click', '#idle')).not.toContain('Oak');
});

test('a record that goes after a look at a part makes no news of the rest', async ({ reins }) => {
  await reins.open(`<nav>${links(9)}</nav><main><ul><li id=oak>Oak <button onclick="oak.remove()">Fell</button>
    <li>Elm <button>Keep</button></ul></main>`);
  await reins.ok('snapshot', '-s', 'main');
  const reply = await reins.ok('click', 'text=Fell');
  expect(reply).toMatch(/^Gone: .*(Oak|Fell)/m);
  expect(reply).not.toContain('Part');
});

test('a parked menu, selected text and a toast that has gone are all told', async ({ reins }) => {
  await reins.open(`<style>li ul { position: absolute; top: -900em } li:hover ul { top: 40px }</style>
    <ul><li><a id=menu href=#a>Posts</a><ul><li><a href=#b>Write one</a></ul></ul><p>Help with failed payment</p>
    <p id=body contenteditable style="margin-top: 200px">The floor plan</p><input id=pin type=password value=secret>
    <button id=pay onclick="const toast = Object.assign(document.createElement('p'), { role: 'alert', textContent: 'payment failed' });
      document.body.append(toast); setTimeout(() => toast.remove(), 200)">Pay</button>`);
  expect(await reins.ok('hover', '#menu')).toMatch(/^> .*link "Write one"/m);
  await reins.ok('click', '#body');
  expect(await reins.ok('press', 'End', 'Control+Shift+ArrowLeft')).toContain('~ selected: "plan"');
  expect(await reins.ok('press', 'Tab')).not.toContain('selected');
  expect(await reins.ok('click', '#pay')).toContain('Shown and gone: payment failed');
});

test('a popup that closes is answered with what it changed in its opener', async ({ reins, site }) => {
  site.route(
    '/picker',
    `<button id=pick onclick="opener.out.textContent = 'Picked: Fig'; window.close()">Pick</button>`,
  );
  await reins.open(
    `<h1>Order</h1><button id=choose onclick="window.open('/picker')">Choose</button><p id=out>None</p>`,
  );
  await reins.ok('click', '#choose');
  const reply = await reins.ok('click', '#pick');
  expect(reply).toContain('~ text: Picked: Fig');
  expect(reply).not.toContain('Order');
});

test('prose keeps its links, and long lists of options and calendars are summed up', async ({ reins }) => {
  const range = (amount, item) => Array.from({ length: amount }, (_, at) => item(at + 1)).join('');
  const view = await reins.open(
    `<p>Read <a href=/terms>the terms</a> first.</p><select aria-label=Size><option>S<option>M</select>
    <select aria-label=Land>${range(200, (at) => `<option>Land ${at}`)}</select>
    <div>${range(31, (day) => `<button${day === 9 ? ' aria-current=date' : ''}>${day}</button>`)}</div>
    <div>${range(30, (step) => `<button>Step ${step}</button>`)}</div>`,
  );
  expect(view).toMatch(/- text: Read link "the terms" \[ref=e\d+\] first\.\n/);
  expect(view).toMatch(/"Size".*: S \(options: S \| M\)\n.*"Land".*\(200 options\)\n/);
  expect(view).toMatch(/button "1" .* button "9" \[current.* button "31" .*… 28 more days/);
  expect(view).toContain('button "Step 17"');
  expect(elementsIn(await reins.ok('search', 'Land 150')).map(({ name }) => name)).toContain('Land 150');
});

test('what a filter leaves of a list is named', async ({ reins }) => {
  const row = (name) => `<li>${name} <button>Edit</button>`;
  await reins.open(`<input id=filter oninput="for (const item of fruit.children) item.hidden = !item.textContent.includes(value)">
    <ul id=fruit>${['Fig', 'Lime', 'Plum', 'Pear', 'Date'].map(row).join('')}</ul>`);
  expect(await reins.ok('fill', '#filter', 'Plum')).toMatch(/= listitem: Plum · button "Edit".*\nGone: 4 lines/);
});

test("the budget goes to the action's message before the rest of a long list", async ({ reins }) => {
  await reins.open(`<button id=load onclick="list.innerHTML = Array.from({ length: 60 }, (_, at) => '<li>Parcel ' + at + ' is on its long way to you <button>Track</button>').join('');
    toast.textContent = 'Sixty were found'">Load</button><ul id=list style="font-size: 8px"></ul><p id=toast style="position: fixed; top: 0; right: 0"></p>`);
  const reply = await reins.ok('click', '#load', '--report-tokens', '200');
  expect(reply).toMatch(/Parcel 0 .*Sixty were found.*… \d+ more lines/s);
  expect(Buffer.byteLength(reply)).toBeLessThan(850);
});

test('search gives a match with the controls of its record, and no others', async ({ reins }) => {
  await reins.open(APP);
  expect(await reins.ok('search', 'subject 3')).toMatch(
    /^- text: Sender 3 \| Subject 3 · button "Star".* button "Read" \S+\n$/,
  );
});

test('a batch that ends by looking adds no page, which stays news', async ({ reins, site }) => {
  const url = site.route('/shop', '<h1>Shop</h1><p id=total>41.50</p><button id=idle>Idle</button>');
  const reply = await reins.ok('batch', `open ${url}`, 'get text #total');
  expect(reply).toContain('41.50');
  expect(reply).not.toContain('Idle');
  expect(await reins.ok('batch', 'click #idle')).toContain('heading "Shop"');
  expect(await reins.ok('click', '#idle')).not.toContain('Shop');
});

test('as text a log keeps its newest entries, and --json and --limit give them all', async ({ reins }) => {
  await reins.open(`<script>for (let at = 1; at <= 300; at++) console.log('entry ' + at, 'x'.repeat(100))</script>`);
  const text = await reins.ok('console');
  expect(text).toMatch(/^… \d+ earlier console messages: --limit 30\d, or --json\n.*entry 300 /s);
  expect(text.length).toBeLessThan(6200);
  expect(await reins.ok('console', '--limit', '301')).toContain('entry 1 ');
  expect((await reins.json('console')).messages.filter(({ type }) => type === 'log')).toHaveLength(300);
});

test('an error that comes with every action is told once, unless the action did nothing', async ({ reins }) => {
  await reins.open(
    `<p id=out>0</p><button id=add onclick="out.textContent++; null.x">Add</button><button id=idle onclick="null.x">Idle</button>`,
  );
  expect(await reins.ok('click', '#add')).toContain('Uncaught');
  expect(await reins.ok('click', '#add')).not.toContain('Uncaught');
  expect(await reins.ok('click', '#idle')).toContain('Uncaught');
});

test('snapshot --dense has a line for each record, shown before or not', async ({ reins }) => {
  await reins.open(APP);
  expect((await reins.ok('snapshot', '-s', 'main', '--dense')).match(/Sender \d \| Subject/g)).toHaveLength(5);
  expect(await reins.fails('snapshot', '--dense', '-i')).toContain('--dense goes only with');
});

test('what scrolls into view on the way to a target does not bury what the action did', async ({ reins }) => {
  const rows = Array.from(
    { length: 200 },
    (_, at) => `<li>Parcel ${at} <button id=b${at} onclick="textContent = 'Sent'">Send</button>`,
  );
  await reins.open(`<ul>${rows.join('')}</ul>`);
  expect(await reins.ok('click', '#b150')).toMatch(
    /^✓.*\n. listitem: Parcel 150 · button "Sent".*\n… \d+ more lines.*\n$/,
  );
  expect(await reins.ok('scroll', 'down', '600')).toMatch(/^> listitem: Parcel 17\d/m);
});

test('a choice is verified on a control that the page has drawn afresh', async ({ reins }) => {
  await reins.open(`<div id=app></div><script>const draw = (isOn) => (app.innerHTML = '<label><input type=checkbox id=kept onclick="draw(true)" ' + (isOn ? 'checked' : '') +
    '> Kept</label><label><input type=checkbox id=refused onclick="draw(kept.checked)"> Refused</label>'); draw()</script>`);
  await reins.ok('check', '#kept');
  expect(await reins.fails('check', '#refused')).toMatch(/still unchecked/);
});

test('a value that has gone back while out of view is not passed off as seen', async ({ reins }) => {
  const fields = ['Colour', 'Width', 'Height', 'Left', 'Top', 'Angle', 'Depth'];
  const design = fields.map((name) => `<input aria-label=${name} value=1>`).join('');
  await reins.open(`<button id=design onclick="pane.innerHTML = '${design}'">Design</button>
    <button id=other onclick="pane.textContent = 'Nothing to set'">Other</button><div id=pane>${design}</div>`);
  await reins.ok('click', '#other');
  expect(await reins.ok('click', '#design')).toContain('as before');
  await reins.ok('fill', '[aria-label=Colour]', '2');
  await reins.ok('click', '#other');
  expect(await reins.ok('click', '#design')).toMatch(/textbox "Colour" \[ref=e\d+\]: 1/);
});

test('a line that search has shown is not told again as having moved', async ({ reins }) => {
  await reins.open(`<p id=warning></p><p>Plan</p><p>Tier</p><button id=go onclick="textContent = 'Sent'">Go</button>`);
  await reins.js(`warning.textContent = 'Do not mix these'`);
  expect(await reins.ok('search', 'mix')).toContain('Do not mix these');
  expect(await reins.ok('click', '#go')).toMatch(/^✓ Clicked button "Go"\n~ button "Sent" \[ref=e1\]\n$/);
});

test('of what came and went for screen readers alone, only an alert is told', async ({ reins }) => {
  await reins.open(`<div style="position: absolute; clip: rect(0 0 0 0)"><p role=log id=log></p><p role=alert id=warning></p></div>
    <button onclick="log.append('3 options'); warning.append('Refused'); setTimeout(() => log.textContent = warning.textContent = '', 60)">Go</button>`);
  expect((await reins.ok('click', 'button')).match(/Shown and gone: .*/g)).toEqual(['Shown and gone: Refused']);
});

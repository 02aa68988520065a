import { expect } from 'vitest';
import { test } from '../support/reins.js';

async function snapshotOf(reins, html, ...options) {
  await reins.open(html);
  const text = await reins.ok('snapshot', ...options);
  return text
    .replace(/(, )?ref=e\d+/g, '')
    .replaceAll(' []', '')
    .replace(/^hints: .*\n/m, '')
    .replace(/^- /gm, '')
    .trimEnd();
}

const check = async ([, html, expected], { reins }) => expect(await snapshotOf(reins, html)).toBe(expected);
const PIXEL = 'data:image/gif;base64,R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw==';

test.for([
  [
    'raised cents',
    '<p>$19<sup>99</sup> and 1<sup>st</sup> H<sub>2</sub>O 101<sub>2</sub>',
    'text: $19^99 and 1st H2O 101_2',
  ],
  [
    'cents raised by a style',
    '<p>$19<span style="position: relative; top: -.5em; font-size: 60%">99</span>',
    'text: $19^99',
  ],
  ['a margin', '<p><span style="margin-right: 9px">Room 12</span><span>3 beds</span>', 'text: Room 12 3 beds'],
  ['a word in two styles', '<p>1<b>2</b>3 un<i>usual</i> 4<small>5</small>', 'text: 123 unusual 45'],
  ['letters in boxes', '<p><b style="display: inline-block">H</b><b style="display: inline-block">i</b>', 'text: Hi'],
  ['flex items that touch', '<p style="display: flex"><span>$</span><span>19</span><span>.50</span>', 'text: $19.50'],
  ['flex items that do not', '<p style="display: flex; gap: 9px"><span>19</span><span>50</span>', 'text: 19\ntext: 50'],
  ['a name', '<button>$19<sup>99</sup> <b>S</b>ave</button>', 'button "$19 99 Save"'],
  ['a struck price', '<p>Boots <del>€80 <b>net</b> </del>€55 <u>now</u>', 'text: Boots ~~€80 net~~ €55 now'],
  [
    'a style that strikes, or that undoes a tag',
    '<style>.done { text-decoration: line-through } s { text-decoration: none }</style><p class=done>Pack<p><s>Ship</s>',
    'text: ~~Pack~~\ntext: Ship',
  ],
  ['a struck part of a name', '<a href=/boots>Boots <s>€80</s> €55</a>', 'link "Boots €80 €55": ~~€80~~'],
  [
    'list numbers',
    '<ol start=17><li>Notice<li hidden>Gone<li><p>Deposit<li value=30><a href=/keys>Keys</a></ol><ol type=I reversed><li>Two<li>One</ol><ol style="list-style: none"><li>Crumb</ol>',
    'listitem: 17. Notice\nlistitem: 18. Deposit\nlistitem: 30.\n  - link "Keys"\nlistitem: II. Two\nlistitem: I. One\nlistitem: Crumb',
  ],
  [
    'indentation in a cell',
    '<table><tr><td>+<td style="white-space: pre">    total<tr><td>-<td>    total</table>',
    'table\n  - row: + |     total\n  - row: - | total',
  ],
  [
    'a sort order',
    '<table><tr><th aria-sort=descending>Tons<th aria-sort=none>Port<th class=sorted-asc>Age<th class=desc>Notes</table>',
    'table\n  - row: Tons (sorted descending) | Port | Age (sorted ascending) | Notes',
  ],
])('text: %s', check);

test.for([
  [
    'a file or a class',
    `<style>button { width: 20px; height: 20px } .a { background: url(/art/pin.3fa9c2d1.svg) } .b::before { content: ""; mask: url(/art/share.svg) } .archive { background: url(${PIXEL}) }</style>
      <button class=a></button><button class=b></button><button class="btn archive"></button><button class=plain></button>`,
    'button icon "pin"\nbutton icon "share"\nbutton icon "archive"\nbutton',
  ],
  [
    'a ligature',
    `<style>i { font-family: "Material Icons" }</style><button><i>delete</i></button><button><i>send</i> Post</button><p><i>chevron_right</i> Press <b>delete</b>`,
    'button icon "delete"\nbutton "Post"\ntext: Press delete',
  ],
  [
    'alone in a cell',
    '<table><tr><td>Paid<td><i class="icon-check"></i><td><i></i></table>',
    'table\n  - row: Paid | (icon check) |',
  ],
])('icons: %s', check);

test.for([
  [
    'a placeholder',
    '<input aria-label=Start placeholder=DD.MM.YYYY><input aria-label=Name placeholder="Your name"><input aria-label=End placeholder=DD.MM. value=1.2.>',
    'textbox "Start" placeholder "DD.MM.YYYY"\ntextbox "Name"\ntextbox "End": 1.2.',
  ],
  [
    'an editable block',
    '<p contenteditable role=document aria-label=Block>July</p><p contenteditable=false role=document>June</p>',
    'textbox "Block": July\ntext: June',
  ],
  [
    'traps',
    `<div style="position: absolute; left: -6000px"><input aria-label=Site></div><input aria-label=Fax tabindex=-1 style="opacity: 0">
      <input aria-label=Code style="opacity: 0"><input aria-label=Far tabindex=-1 style="margin-top: 3000px">`,
    'textbox "Site" [hidden]\ntextbox "Fax" [hidden]\ntextbox "Code"\ntextbox "Far"',
  ],
])('fields: %s', check);

const TABS = '<style>div { display: flex } span { cursor: pointer; padding: 4px }</style>';
test.for([
  [
    'by class',
    `${TABS}<div><span class="tab tab--active">A</span><span class="tab inactive">B</span></div><div><span class=active>C</span></div>`,
    'generic "A" [current, clickable]\ngeneric "B" [clickable]\ngeneric "C" [clickable]',
  ],
  [
    'by its underline',
    `${TABS}<div><span>A</span><span style="border-bottom: 2px solid">B</span></div>`,
    'generic "A" [clickable]\ngeneric "B" [current, clickable]',
  ],
  [
    'by its fill, unlike a main button',
    ['0', '8px']
      .map(
        (gap, row) =>
          `<div style="display: flex; gap: ${gap}"><button>A${row}</button><button>B${row}</button><button style="background: blue">C${row}</button></div>`,
      )
      .join(''),
    'button "A0"\nbutton "B0"\nbutton "C0" [current]\nbutton "A1"\nbutton "B1"\nbutton "C1"',
  ],
])('the chosen tab: %s', check);

test('a switch without a role is read by its knob, and can be checked', async ({ reins }) => {
  const html = `<style>.t { position: relative; width: 40px; height: 20px; border-radius: 10px; background: gray; cursor: pointer }
      .t b, .p::after { content: ""; position: absolute; left: 2px; top: 2px; width: 16px; height: 16px; background: white }
      .x b, .x::after { transform: translateX(20px) } section { display: flex; gap: 9px }</style>
    <section>Wifi <div id=wifi class=t onclick="this.classList.toggle('x')"><b></b></div></section>
    <section>Sound <div class="t p x"></div></section><section>Colour <div class=t></div></section>`;
  expect(await snapshotOf(reins, html, '-i')).toBe(
    'generic [checked=false, clickable] near "Wifi"\ngeneric [checked=true, clickable] near "Sound"\ngeneric [clickable] near "Colour"',
  );
  await reins.ok('check', '#wifi');
  await reins.ok('check', '#wifi');
  expect(await reins.js('wifi.className')).toBe('t x');
});

test('ElementInternals give a role, a name and a state, and attributes win over them', async ({ reins }) => {
  const html = `<flip-switch id=wifi>Flip</flip-switch><flip-switch role=checkbox aria-label=Own aria-checked=true>Flip</flip-switch><plain-text>Plain</plain-text><script>
    customElements.define('flip-switch', class extends HTMLElement {
      inner = Object.assign(this.attachInternals(), { role: 'switch', ariaLabel: 'Guests', ariaChecked: 'false' });
      connectedCallback() { this.onclick = () => (this.inner.ariaChecked = 'true') }
    })</script>`;
  expect(await snapshotOf(reins, html)).toBe(
    'switch "Guests" [checked=false]: Flip\ncheckbox "Own" [checked=true]: Flip\ntext: Plain',
  );
  await reins.ok('check', '#wifi');
  expect(await reins.ok('is', 'checked', '#wifi')).toBe('true\n');
});

test('pages in object and embed are read and can be used, and a failed one shows its fallback', async ({
  reins,
  site,
}) => {
  site.route('/claim', '<button onclick="parent.hits = (parent.hits ?? 0) + 1">Approve</button>');
  site.route('/offer', '<button onclick="parent.hits++">Accept</button>');
  const html =
    '<object data=/claim type=text/html>Unused</object><embed src=/offer type=text/html><object>Fallback</object>';
  expect(await snapshotOf(reins, html)).toBe(
    'iframe\n  - button "Approve"\niframe\n  - button "Accept"\ntext: Fallback',
  );
  for (const name of ['Approve', 'Accept']) await reins.ok('click', await reins.ref(name));
  expect(await reins.js('hits')).toBe(2);
});

test("a canvas's fallback is read and extracted, but not its apology", async ({ reins }) => {
  const html =
    '<canvas><table><tr><th>Vessel<th>Tons<tr><td>Tern<td>42<tr hidden><td>Gone<td>1</table></canvas><canvas>No canvas here.</canvas>';
  expect(await snapshotOf(reins, html)).toBe(
    'canvas\n  - table\n    - row: Vessel | Tons\n    - row: Tern | 42\ncanvas',
  );
  expect((await reins.ok('extract', '--format', 'csv')).trim()).toBe('Vessel,Tons\nTern,42');
});

test('a printed landmark is a selector', async ({ reins }) => {
  await reins.open(`<header>Top</header><nav aria-label=Main>First</nav><nav aria-label=More>Second</nav><dialog>Shut</dialog>
    <div role=dialog>Open</div><section>Nameless</section><section aria-label=News>Named</section>`);
  const wanted = { banner: 'Top', navigation: 'First', 'navigation "More"': 'Second', dialog: 'Open', region: 'Named' };
  for (const [selector, text] of Object.entries(wanted))
    expect(await reins.ok('snapshot', '-s', selector)).toContain(text);
  expect(await reins.ok('get', 'count', 'contentinfo')).toBe('0\n');
});

test('a full screenshot says when a pane hides part of the page', async ({ reins }) => {
  const warningFor = async (html) => {
    await reins.open(html);
    return (await reins.run('screenshot', '--full')).stderr;
  };
  const tall = '<div style="height: 3000px">Top</div>';
  expect(await warningFor(`<main style="height: 600px; overflow: auto">${tall}</main>`)).toMatch(
    /shows 600 of its 3000 px.*--selector e\d+/,
  );
  expect(await warningFor(`<body style="overflow: auto">${tall}<textarea>${'line\n'.repeat(50)}</textarea>`)).toBe('');
});

test('closed shadow roots that are too deep for one look are told of', async ({ reins }) => {
  await reins.open('<p>Top</p><div id=host></div>');
  await reins.js(
    `let at = host; for (let depth = 0; depth < 40; depth++) at = at.attachShadow({ mode: 'closed' }).appendChild(document.createElement('div')); at.append('Bottom')`,
  );
  expect(await reins.ok('snapshot')).toMatch(/note: Closed shadow roots nested over 8 deep/);
});

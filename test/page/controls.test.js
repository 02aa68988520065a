// For each kind of control: one from a published library, and one that refuses the value or nearly takes it.
import { expect } from 'vitest';
import { AG_GRID, SHOELACE } from '../support/real-pages.js';
import { test } from '../support/reins.js';
import { ARIA_SLIDER, FLATPICKR, IMASK, NO_UI_SLIDER, reactControls, TOM_SELECT } from '../support/widgets.js';

const fillsAll = (reins, values) =>
  reins.json('fill', ...Object.entries(values).flatMap(([selector, text]) => ['--set', `${selector}=${text}`]));

test('a mask may format the text, but not make another value of it', async ({ reins }) => {
  await reins.open(`${IMASK}<input id=phone><input id=amount><input id=whole value=7 oninput="value = value.replace(/\\D/g, '')">
    <input id=one value=1 onbeforeinput="return false"><input id=keys onbeforeinput="return false" onkeydown="if (/^\\d$/.test(event.key)) value += event.key">
    <script>window.masks = [IMask(phone, { mask: '(000) 000-0000' }), IMask(amount, { mask: Number, radix: '.', thousandsSeparator: ',', padFractionalZeros: true })]</script>`);
  expect(await fillsAll(reins, { '#phone': '2025550123', '#amount': '1234.5', '#keys': '42' })).toMatchObject({
    verified: true,
  });
  expect(await reins.js('[masks[0].unmaskedValue, masks[1].typedValue, keys.value]')).toEqual([
    '2025550123',
    1234.5,
    '42',
  ]);
  expect(await reins.fails('fill', '#whole', '1.5')).toMatch(/It made "15" of it. It holds "7", as before/);
  expect(await reins.fails('fill', '#one', '100')).toMatch(/It holds "1"/);
});

test('a date goes through the calendar of a read-only field, in any language, and a closed day is refused', async ({
  reins,
}) => {
  await reins.open(`${FLATPICKR}<input id=due><input id=stay><input id=typed placeholder=TT.MM.JJJJ><script>
    flatpickr(due, { locale: 'de', dateFormat: 'j. F Y', defaultDate: new Date(2031, 2, 9), disable: [(day) => day.getDate() === 13] });
    flatpickr(stay, { mode: 'range' }).jumpToDate('2031-01-01')</script>`);
  const values = { '#due': '1987-10-31', '#typed': '2031-03-09', '#stay': '2031-01-30 to 2031-02-02' };
  expect(await fillsAll(reins, values)).toMatchObject({ verified: true });
  expect(await reins.js('[due.value, stay.value, typed.value, due._flatpickr.isOpen]')).toEqual([
    '31. Oktober 1987',
    '2031-01-30 to 2031-02-02',
    '09.03.2031',
    false,
  ]);
  expect(await reins.fails('fill', '#due', '1987-11-13')).toMatch(/It holds "31. Oktober 1987"/);
  expect(await reins.fails('fill', '#due', '03/04/2031')).toMatch(/not clear which day.*Nothing was done/);
});

test('segments, code boxes and a combobox take their values, unless the app ignores them', async ({ reins }) => {
  await reins.open(reactControls());
  const values = {
    '#free .day': '2031-01-31',
    '#free .time': '17:05',
    '#free .code': '481516',
    '#free .fruit input': 'Grape',
  };
  expect(await fillsAll(reins, values)).toMatchObject({ verified: true });
  expect(await reins.js('state')).toMatchObject({
    'free day': '2031-01-31',
    'free time': '17:05:00',
    'free code': '481516',
    'free fruit': 'Grape',
  });
  expect(await reins.ok('get', 'value', '#free .code')).toBe('481516\n');
  expect(await reins.fails('fill', '#free .code', '4815162')).toMatch(/boxes for 6 characters/);
  expect(await reins.fails('fill', '#stuck .code', '481516')).toMatch(/did not take/);
  await reins.fails('fill', '#stuck .day', '2031-01-31');
  expect(await reins.fails('select', '#stuck .fruit input', 'Grape')).toMatch(/shows "Grapefruit"/);
});

test('a slider is worked so that its app hears the value, and goes back if it cannot have it', async ({ reins }) => {
  await reins.open(`${NO_UI_SLIDER}${SHOELACE}<div id=wide style="margin: 20px"></div><sl-range id=web value=5></sl-range>
    <input id=native type=range max=1000 onpointerup="window.sent = value">
    ${ARIA_SLIDER('coarse', 'ariaValueNow = +ariaValueNow + 5 * way')}${ARIA_SLIDER('deaf', '')}
    <input id=seats role=spinbutton aria-valuemin=1 aria-valuemax=10 value=2>
    <script>noUiSlider.create(wide, { start: 20, step: 1, range: { min: 0, max: 5000 } })</script>`);
  expect(await fillsAll(reins, { '#wide': 3217, '#web': 65, '#native': 333, '#coarse': 25 })).toMatchObject({
    verified: true,
  });
  expect(await reins.js('[+wide.noUiSlider.get(), web.value, sent, coarse.ariaValueNow]')).toEqual([
    3217,
    65,
    '333',
    '25',
  ]);
  expect(await reins.fails('fill', '#coarse', '41')).toMatch(/nearest that it came was 40. It is at 25/);
  expect(await reins.fails('fill', '#deaf', '11')).toMatch(/It is at 10/);
  expect(await reins.fails('fill', '#coarse', '55')).toMatch(/from 0 to 50. Nothing was done/);
  expect(await reins.fails('fill', '#seats', '11')).toMatch(/at most 10/);
});

test('tags are replaced without sending the form, and come back if one is refused', async ({ reins }) => {
  await reins.open(`${TOM_SELECT}<form onsubmit="window.sent = true; return false"><input id=tags value=old></form>
    <script>new TomSelect('#tags', { create: true, createFilter: /^[a-z]+$/ })</script>`);
  expect(await reins.ok('fill', '.ts-control input', 'red, green')).toMatch(/^✓/);
  expect(await reins.fails('fill', '.ts-control input', 'blue, 42')).toMatch(/It holds "red, green"/);
  expect(await reins.js(`[document.getElementById('tags').value, window.sent]`)).toEqual(['red,green', null]);
  expect(await reins.ok('get', 'value', '.ts-control input')).toBe('red, green\n');
});

test('a field beside a trap for robots, or after a prefix, is not taken for one with tags', async ({ reins }) => {
  await reins.open(`<div style="border: 1px solid"><span style="border-radius: 4px"><i>§</i> https://</span><input id=site style="border: 0"
    onkeydown="window.key = event.key"></div><input name=trap style="display: none">`);
  await reins.ok('fill', '#site', 'a.test, b.test');
  expect(await reins.js('[site.value, window.key]')).toEqual(['a.test, b.test', null]);
});

test("switches and radio groups go by the widget's own state, and by whole labels", async ({ reins }) => {
  await reins.open(`${SHOELACE}<sl-switch id=alerts>Alerts</sl-switch>
    <sl-radio-group id=sex value=f><sl-radio value=f>Female</sl-radio><sl-radio value=m>Male</sl-radio></sl-radio-group>
    <label id=stuck role=switch aria-checked=false><input id=behind type=checkbox style="opacity: 0"> Sync</label>
    <fieldset id=size onclick="return false"><label><input type=radio name=s checked>Small</label><label><input type=radio name=s>Large</label></fieldset>`);
  expect(await fillsAll(reins, { '#alerts': true, '#sex': 'Male' })).toMatchObject({ verified: true });
  expect(await reins.js('[alerts.checked, sex.value]')).toEqual([true, 'm']);
  expect(await reins.ok('get', 'value', '#sex')).toBe('Male\n');
  expect(await reins.fails('check', '#behind')).toMatch(/still unchecked/);
  expect(await reins.fails('fill', '#size', 'Large')).toMatch(/still unchecked/);
  expect(await reins.fails('fill', '#size', 'arge')).toMatch(/has no option/);
  expect(await reins.fails('fill', '#alerts', 'maybe')).toMatch(/true or false/);
});

test('a cell that does not edit, or drops the value, is a failure', async ({ reins }) => {
  await reins.open(
    `${AG_GRID}<script>api.setGridOption('columnDefs', [{ field: 'sku' }, { field: 'part', editable: true, valueSetter: () => false }])</script>`,
  );
  expect(await reins.fails('fill', '[row-index="2"] [col-id=sku]', '9')).toMatch(/opened no editor/);
  expect(await reins.fails('fill', '[row-index="2"] [col-id=part]', 'Part 30')).toMatch(/It holds "Part 3"/);
});

test('a form that stops says which fields were set, and never that nothing was done', async ({ reins }) => {
  await reins.open(`<input id=a aria-label=A><input id=b aria-label=B readonly><input id=c aria-label=C>
    <input id=d aria-label=D oninput="a.value = ''">`);
  const text = await reins.fails('fill', '--set', '#a=1', '--set', '#b=2', '--set', '#c=3');
  expect(text).toMatch(/"B" is read-only\.\n {2}✓ Filled textbox "A"\n {2}Not tried: textbox "C"/);
  const { stdout } = await reins.run('--json', 'fill', '--set', '#a=one', '--set', '#d=two');
  expect(JSON.parse(stdout)).toMatchObject({ code: 'not_verified', data: { fields: [{ element: 'textbox "D"' }] } });
});

const HIDDEN = 'style="position: absolute; opacity: 0; width: 1px; height: 1px"';

test('a terminal gets its text once, and the doubt is said', async ({ reins }) => {
  await reins.open(`<textarea id=keys ${HIDDEN}></textarea><script>sent = '';
    keys.onpaste = (event) => { sent += event.clipboardData.getData('text/plain') }; keys.oninput = (event) => { sent += event.data }</script>`);
  expect(await reins.json('fill', '#keys', 'make;')).toMatchObject({ verified: false });
  expect(await reins.js('sent')).toBe('make;');
  expect(await reins.fails('get', 'value', '#keys')).toMatch(/does not give its text back/);
});

test("a frame in design mode is an editor, and shortcuts follow the page's platform", async ({ reins }) => {
  const page = `<iframe id=pad srcdoc="<p>Old words</p>" onload="contentDocument.designMode = 'on'"></iframe>
    <input id=line value=stale onkeydown="window.chord = [event.metaKey, event.ctrlKey]">`;
  await reins.open(page, '--user-agent', 'Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7) Chrome/150.0');
  expect(await reins.ok('fill', '#pad', 'New words, more words')).toMatch(/^✓/);
  expect(await reins.fails('select-text', '#pad', 'words')).toMatch(/2 times/);
  expect(await reins.fails('select-text', '#pad', 'Old')).toMatch(/0 times/);
  await reins.ok('select-text', '#pad', 'words', '--nth', '1');
  await reins.ok('keyboard', 'type', 'text');
  expect(await reins.ok('get', 'value', '#pad')).toBe('New words, more text\n');
  await reins.ok('focus', '#line');
  await reins.ok('press', 'ControlOrMeta+a');
  expect(await reins.js('[chord, line.selectionEnd - line.selectionStart]')).toEqual([[true, false], 5]);
});

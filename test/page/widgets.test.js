// Real editors and component libraries. A success means that the widget's own model holds what was asked for.
import { expect } from 'vitest';
import { AG_GRID, MONACO, QUILL, SHOELACE } from '../support/real-pages.js';
import { test } from '../support/reins.js';
import { bundled } from '../support/widgets.js';

const CODE = 'def f(x):\n    if x:\n        return [1, (2, "3")]\n\n    return {}\n';
const PROSE = 'First *line*\n\n- not a list\n  indented';

const EDITORS = {
  Monaco: () => [MONACO, CODE, 'editor.getValue()'],
  'CodeMirror 6': () => [
    bundled(`import { basicSetup, EditorView } from 'codemirror'; import { python } from '@codemirror/lang-python';
      window.editor = new EditorView({ doc: 'x = 0\\n'.repeat(3000), extensions: [basicSetup, python()], parent: host })`),
    CODE.repeat(150),
    'editor.state.doc.toString()',
  ],
  'CodeMirror 5': () => [
    `<link rel=stylesheet href="/lib/codemirror5/lib/codemirror.css"><div id=host></div><script src="/lib/codemirror5/lib/codemirror.js"></script>
      <script src="/lib/codemirror5/mode/python/python.js"></script><script>window.editor = CodeMirror(host, { value: 'x = 0\\n'.repeat(80), mode: 'python' })</script>`,
    CODE,
    'editor.getValue()',
  ],
  Quill: () => [QUILL, PROSE, 'editor.getText().slice(0, -1)'],
  ProseMirror: () => [
    bundled(`import { EditorView } from 'prosemirror-view'; import { EditorState } from 'prosemirror-state'; import { schema } from 'prosemirror-schema-basic';
      import { keymap } from 'prosemirror-keymap'; import { baseKeymap } from 'prosemirror-commands'; host.style.whiteSpace = 'pre-wrap';
      const doc = schema.node('doc', null, [schema.node('paragraph', null, schema.text('Draft'))]);
      window.editor = new EditorView(host, { state: EditorState.create({ doc, plugins: [keymap(baseKeymap)] }) })`),
    PROSE,
    `editor.state.doc.content.content.map((block) => block.textBetween(0, block.content.size, '', '\\n')).join('\\n')`,
  ],
};

test.for(Object.keys(EDITORS))('fill replaces the text of %s exactly, and can empty it', async (name, { reins }) => {
  const [html, text, model] = EDITORS[name]();
  await reins.open(html);
  await reins.ok('wait', '--fn', 'Boolean(window.editor)');
  expect(await reins.ok('fill', '#host', text)).toMatch(/^✓/);
  expect((await reins.json('get', 'value', await reins.ref(undefined, 'textbox'))).value.trimEnd()).toBe(
    text.trimEnd(),
  );
  expect(await reins.js(model)).toBe(text);
  await reins.ok('fill', await reins.ref(undefined, 'textbox'), '');
  expect(await reins.js(model)).toBe('');
});

test('an editor that will not hold the text makes fill fail, and Enter is never pressed in a chat box', async ({
  reins,
}) => {
  await reins.open(
    `<div id=chat contenteditable onkeydown="if (event.key === 'Enter') window.sent = true" oninput="textContent = textContent.slice(0, 5)">Hi</div>`,
  );
  expect(await reins.fails('fill', '#chat', 'Hello\n\nthere')).toMatch(
    /It made "Hello" of it. It holds "Hi", as before/,
  );
  expect(await reins.js('window.sent')).toBe(null);
});

test('web components take fill, select, options and check', async ({ reins }) => {
  await reins.open(`${SHOELACE}<form id=form><sl-input name=name label=Name></sl-input><sl-switch name=on>Alerts</sl-switch>
    <sl-select name=tags label=Tags multiple><sl-option value=a>Ash</sl-option><sl-option value=b>Birch</sl-option><sl-option value=c>Cedar</sl-option></sl-select></form>`);
  await reins.ok('fill', 'sl-input', 'Ada');
  expect(await reins.ok('options', 'sl-select')).toMatch(/"Ash" \[value=a\]\n.*Birch.*\n.*Cedar/);
  await reins.ok('select', await reins.ref('Tags', 'combobox'), 'Ash', 'c');
  await reins.ok('check', 'sl-switch');
  expect(await reins.js('[...new FormData(form)].sort().join(" ")')).toBe('name,Ada on,on tags,a tags,c');
});

test('a virtual grid says how much it holds, takes an edit, and gives all its rows', async ({ reins }) => {
  await reins.open(AG_GRID);
  expect(await reins.ok('snapshot')).toMatch(/rows 1–\d+ of 300/);
  expect(await reins.ok('fill', await reins.ref('Part 2', 'gridcell'), 'Bolt')).toMatch(/^✓/);
  expect((await reins.run('extract')).stderr).toMatch(/Incomplete: \d+ of 300 rows; add --all/);
  const { rows, complete } = await reins.json('extract', '--all');
  expect([complete, rows]).toEqual([true, await reins.js('rows.map((row) => Object.values(row).map(String))')]);
  expect(rows[1][1]).toBe('Bolt');
  expect(await reins.json('extract', '--all', '--limit', '40')).toMatchObject({
    complete: false,
    rows: { length: 40 },
  });
});

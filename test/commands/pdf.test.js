import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { pdfOf } from '../support/pdf.js';
import { test } from '../support/reins.js';

const STATEMENT = pdfOf([
  ['Statement', ['Balance', '4417']],
  ...[2, 3, 4, 5].map((page) =>
    Array.from({ length: 50 }, (_, line) => `Entry ${page}-${line} of a long list of payments`),
  ),
  ['# Closing words'],
]);

const sending =
  (body, headers = {}) =>
  (_, response) =>
    response.writeHead(200, { 'content-type': 'application/pdf', 'cache-control': 'no-store', ...headers }).end(body);

const forMembers = (request, response) =>
  request.headers.cookie === 'member=1' ? sending(STATEMENT)(request, response) : response.writeHead(403).end();

const saved = (reins, name) => readFileSync(join(reins.home, name), 'utf8');

test('a PDF behind a login is shown within the budget, searched, read by page and saved', async ({ reins, site }) => {
  await reins.open('<script>document.cookie = "member=1"</script>Hello');
  const view = await reins.ok('open', site.route('/statement', forMembers));
  expect(view).toMatch(/A PDF of 6 pages.*heading "Page 1".*Balance \| 4417/s);
  expect(view.length).toBeLessThan(6000);
  expect(await reins.ok('search', 'entry 5-49')).toMatch(/^- heading "Page 5".*\n.*Entry 5-49/);
  expect(await reins.ok('read', '--pages', '6')).toBe('## Page 6 of 6\n\n\\# Closing words\n');
  expect(await reins.fails('read', '--pages', '7')).toContain('only 6 pages');
  await reins.ok('download', '.');
  expect(saved(reins, 'statement.pdf')).toBe(STATEMENT);
});

test('read takes a PDF without a browser, and names what is wrong with one', async ({ reins, site }) => {
  const read = (body, headers) => reins.run('read', site.route('/file', sending(body, headers)), '--pages', '1');
  expect((await read(STATEMENT, { 'content-type': 'application/octet-stream' })).stdout).toContain('Balance | 4417');
  const key = `<${'ab'.repeat(32)}>`;
  const locked = pdfOf([['Secret']], `/Encrypt<</Filter/Standard/V 1/R 2/P -4/O${key}/U${key}>>/ID[<00><00>]`);
  expect((await read(locked)).stderr).toContain('encrypted');
  expect((await read(pdfOf([[]]))).stderr).toContain('has no text');
  expect((await read(STATEMENT.slice(0, 60))).stderr).toContain('damaged');
  expect((await read('', { 'content-length': 20e6 })).stderr).toContain('larger than');
});

test('a form is not sent twice for the text of its PDF', async ({ reins, site }) => {
  site.route('/print', sending(STATEMENT));
  await reins.open('<form method=post action=/print><button>Print</button></form>');
  expect(await reins.ok('click', 'button')).toContain('answer to a form');
  expect(site.requests.filter(({ url }) => url === '/print')).toHaveLength(1);
});

test('download saves a PDF that the viewer would show, with one request', async ({ reins, site }) => {
  site.route('/statement', forMembers);
  await reins.open(`<a id=here href=/statement>Here</a> <a id=popup target=_blank href=/statement>There</a>
    <form method=post action=/statement><button id=form>Print</button></form><script>document.cookie = "member=1"</script>
    <button id=made onclick="window.open(window.URL.createObjectURL(new Blob([pdf], { type: 'application/pdf' })))">Make</button>
    <script>pdf = ${JSON.stringify(STATEMENT)}</script>`);
  for (const id of ['here', 'popup', 'form', 'made']) {
    await reins.ok('download', `#${id}`, `${id}.pdf`);
    expect(saved(reins, `${id}.pdf`), id).toBe(STATEMENT);
  }
  expect(site.requests.filter(({ url }) => url === '/statement')).toHaveLength(3);
});

test('download takes a file that the page writes through its save picker', async ({ reins }) => {
  await reins.open(`<button id=save>Save</button><button id=stall>Stall</button><script>
    const pick = async () => (await showSaveFilePicker({ suggestedName: 'rows.csv' })).createWritable();
    stall.onclick = async () => (await pick()).write('half');
    save.onclick = async () => {
      const file = await pick();
      await file.write('a,b,c');
      await file.write({ type: 'write', position: 2, data: new Blob(['X']) });
      await file.truncate(3);
      await new Blob(['!']).stream().pipeTo(file);
    }</script>`);
  await reins.ok('download', '#save', '.');
  expect(saved(reins, 'rows.csv')).toBe('a,X!');
  expect(await reins.js('String(showSaveFilePicker)')).toContain('[native code]');
  expect(await reins.fails('download', '#stall', 'half.csv', '--timeout', '2000')).toContain('did not finish the file');
  expect(await reins.fails('download', 'none.pdf')).toContain('shows no PDF');
});

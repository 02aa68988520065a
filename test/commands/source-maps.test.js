import { dirname } from 'node:path';
import { transformSync } from 'esbuild';
import { expect } from 'vitest';
import { serveWebpackBundle, startViteShop } from '../support/built-apps.js';
import { test } from '../support/reins.js';

const FAILS =
  'type Id = number;\n\n\nfunction fail(id: Id) {\n  throw new Error("no " + id);\n}\nObject.assign(window, { fail });';
const BUTTON = '<button onclick="fail(7)">Go</button>';
const compiled = (source = FAILS) =>
  transformSync(source, { loader: 'ts', sourcefile: 'src/fail.ts', sourcemap: true, minify: true });
const text =
  (body, headers = {}) =>
  (_, response) =>
    response.writeHead(200, headers).end(body);
const asked = (site, path) => site.requests.filter(({ url }) => url === path);

function serveLinked(site, mapUrl = 'app.map', { code, map } = compiled()) {
  site.route('/app.js', text(`${code}//# sourceMappingURL=${mapUrl}`));
  site.route('/app.map', text(map));
}

const openApp = (reins, ...options) => reins.open(`${BUTTON}<script src=/app.js></script>`, ...options);

test('three bugs of a Vite app in development are each found, mended and confirmed', async ({ reins }) => {
  const shop = await startViteShop('development');
  const there = { cwd: shop.root };
  await reins.ok('open', shop.url);
  await reins.ok('wait', '--text', 'Kettle');
  await reins.ok('open', shop.url);
  await reins.ok('click', await reins.ref('Add Kettle'));
  expect(await reins.ok('click', await reins.ref('Check out'))).toMatch(
    /! Uncaught TypeError: .*'percent'\) \(src\/cart\.ts:14\)\n/,
  );
  const errors = await reins.ok('errors');
  expect(errors).toMatch(
    /\(src\/cart\.ts:14:\d+\)\n {4}at totalOf \(src\/cart\.ts:14:\d+\)\n {4}at checkOut \(src\/Shop\.tsx:16:/,
  );
  expect(errors).toMatch(/… \d+ library frames \(react-dom\)\n$/);
  expect(await reins.ok('console')).toMatch(/checking out 1 \(src\/Shop\.tsx:15:\d+\)/);

  await shop.edit(
    'src/cart.ts',
    '  const discount = COUPONS[code].percent',
    '\n\n  const discount = COUPONS[code]?.percent ?? 0',
  );
  expect(await reins.ok('recheck')).toMatch(
    /^Repeated 3 steps.*\n3\. click button "Check out"\n! Gone: Uncaught TypeError.*cart\.ts:14\)\n\+ status: To pay: £40\n$/,
  );
  // The file has another map by now, and the earlier error keeps its line.
  expect(await reins.ok('errors')).toContain('src/cart.ts:14:');

  const why = () =>
    reins.ok('get', 'styles', '.primary', 'background-color', '--why', there).then((out) => out.replaceAll('\\', '/'));
  expect(await why()).toMatch(
    /wins: \.shop button { background-color: gainsboro } \(src\/shop\.css:7\)\n {2}overridden: \.primary .* \(src\/theme\.css:7\)/,
  );
  await shop.edit('src/shop.css', '.shop button', '.products button');
  await expect
    .poll(why)
    .toMatch(/wins: \.primary.*--brand: rgb\(0, 100, 0\)\n {2}wins on <html>: :root .*\(src\/theme\.css:2\)/s);

  expect(await reins.ok('layout', '--widths', '390,1280')).toMatch(
    /^1 finding.*\n- overflow at 390: list .*<ul\.products> reaches 218 px/,
  );
  await shop.edit('src/shop.css', 'width: 600px', 'max-width: 600px');
  await expect.poll(() => reins.ok('layout', '--widths', '390,1280')).toBe('✓ No finding at 390, 1280 px\n');

  // An import moves the lines of the sheet that the page gets, and not those of the file.
  await shop.edit('src/shop.css', '.products {', '@import "./theme.css";\n.products {');
  await expect.poll(() => reins.ok('get', 'styles', 'ul', 'max-width', '--why', there)).toMatch(/shop\.css:3\)/);
  expect(await reins.ok('get', 'styles', 'ul', 'max-width', '--why')).toMatch(/shop\.css:\d+ as compiled\)/);
  // None of this has cost the page its state.
  expect(await reins.ok('get', 'text', '[role=status]')).toBe('To pay: £40\n');

  await shop.edit('src/cart.ts', 'return sum -', 'return sum - -* ');
  expect(await reins.fails('--timeout', '3s', 'recheck')).toMatch(/Step 2 of 3.*! New: Build error/s);
  expect(await reins.ok('reload')).toMatch(/! Build error: .*Unexpected token.*src.cart\.ts:17:17/);
});

test('a production build of it gives the same lines', async ({ reins }) => {
  const shop = await startViteShop('production');
  await reins.ok('open', shop.url);
  expect(await reins.ok('click', '.primary')).toMatch(/! Uncaught TypeError: .* \(src\/cart\.ts:14\)\n/);
  expect(await reins.ok('errors')).toMatch(/at src\/cart\.ts:14:\d+\n.*\n {4}… \d+ library frames \(react-dom\)\n$/);
  const [error] = (await reins.json('errors')).errors;
  expect(error).toMatchObject({
    url: expect.stringContaining('/assets/'),
    original: { file: 'src/cart.ts', line: 14 },
  });
  expect(error.text).toContain('/assets/');
  expect(await reins.ok('get', 'styles', '.primary', 'background-color', '--why')).toMatch(
    /wins: \.shop button .*\(assets\/.*css:1/,
  );
  expect(await reins.ok('network', 'requests')).not.toContain('.map');
});

test.for([
  { mode: 'production', devtool: 'source-map' },
  { mode: 'development', devtool: 'inline-source-map' },
  { mode: 'development', devtool: 'eval-source-map' },
])("webpack's $devtool leads past a library to the app's line", async (options, { reins, site }) => {
  reins.file(
    'node_modules/strict/index.js',
    'exports.check = (value) => {\n  if (!value) throw new Error("empty");\n};',
  );
  const main = reins.file(
    'src/main.js',
    'import { check } from "strict";\n\nwindow.fail = () => {\n  check(window.basket);\n};',
  );
  await serveWebpackBundle(site, dirname(dirname(main)), options);
  await reins.open(`${BUTTON}<script src=/main.js></script>`);
  expect(await reins.ok('click', 'button')).toContain('! Uncaught Error: empty (src/main.js:4)\n');
  expect(await reins.ok('errors')).toMatch(/… 1 library frame \(strict\)\n {4}at .*src\/main\.js:4:/);
});

test("a map is fetched only when needed, once, with the page's cookies, and out of its logs", async ({
  reins,
  site,
}) => {
  serveLinked(site);
  await openApp(reins);
  await reins.js('document.cookie = "who=ada"');
  await reins.ok('errors');
  expect(asked(site, '/app.map')).toEqual([]);
  for (let round = 0; round < 2; round++) expect(await reins.ok('click', 'button')).toContain('no 7 (src/fail.ts:5)');
  expect(asked(site, '/app.map').map(({ headers }) => headers.cookie)).toEqual(['who=ada']);
  expect(await reins.ok('network', 'requests', '--type', 'fetch')).toBe('No requests.\n');
});

test('a map may be named by a header, or stand in a script inside the document', async ({ reins, site }) => {
  const { code, map } = compiled();
  site.route('/app.js', text(code, { sourcemap: '/named.map' }));
  site.route('/named.map', text(`)]}'\n${map}`));
  await openApp(reins);
  expect(await reins.ok('click', 'button')).toContain('(src/fail.ts:5)');
  await reins.open(
    `<script>1</script>\n\n${BUTTON}<script>${code}//# sourceMappingURL=data:application/json;base64,${btoa(map)}</script>`,
  );
  expect(await reins.ok('click', 'button')).toContain('(src/fail.ts:5)');
});

test.for([
  ['missing', (_, response) => response.writeHead(404).end()],
  ['no JSON', text('<html>')],
  ['of another shape', text('{"version":3,"mappings":7}')],
  ['too large', text(compiled().map + ' '.repeat(33 << 20))],
])('a map that is %s changes nothing', async ([, answer], { reins, site }) => {
  serveLinked(site);
  site.route('/app.map', answer);
  await openApp(reins);
  expect(await reins.ok('click', 'button')).toContain('! Uncaught Error: no 7\n');
  expect(await reins.ok('errors')).toContain(`no 7 (${site.origin}/app.js:1:`);
  expect(await reins.ok('console')).not.toContain('app.map');
  expect(asked(site, '/app.map')).toHaveLength(1);
});

test('the map of a newer build is not used for the script that ran', async ({ reins, site }) => {
  serveLinked(site);
  await openApp(reins);
  serveLinked(site, 'app.map', compiled(`\n\n\n${FAILS};console.log(1)`));
  expect(await reins.ok('click', 'button')).toContain('! Uncaught Error: no 7\n');
  await reins.ok('reload');
  expect(await reins.ok('click', 'button')).toContain('(src/fail.ts:8)');
});

test('a map outside the allowlist is not asked for', async ({ reins, site }) => {
  serveLinked(site, `${site.otherOrigin}/app.map`);
  site.route('/app.map', text(compiled().map, { 'access-control-allow-origin': '*' }));
  await openApp(reins, '--allowed-domains', '127.0.0.1');
  expect(await reins.ok('click', 'button')).toContain('! Uncaught Error: no 7\n');
  expect(asked(site, '/app.map')).toEqual([]);
  await reins.ok('close');
  await openApp(reins);
  expect(await reins.ok('click', 'button')).toContain('(src/fail.ts:5)');
});

test("webpack's overlay is a build error only where it says so", async ({ reins }) => {
  const overlay = (...lines) =>
    reins.open(
      `<p>App</p><iframe id=webpack-dev-server-client-overlay srcdoc="<div>${lines.join('</div><div>')}"></iframe>`,
    );
  expect(await overlay('Compiled with problems:', 'ERROR in ./src/a.js 3:1', 'Module parse failed')).toContain(
    '! Build error: ./src/a.js 3:1 Module parse failed\n',
  );
  expect(await overlay('Compiled with problems:', 'WARNING in ./src/a.js')).not.toContain('Build error');
  expect(await overlay('Uncaught runtime errors:', 'ERROR', 'no basket')).not.toContain('Build error');
});

test("and so is Next.js's", async ({ reins }) => {
  const overlay = (label) =>
    reins.open(`<p>App</p><nextjs-portal><template shadowrootmode=open><b id=nextjs__container_errors_label>${label}</b>
      <p id=nextjs__container_errors_desc>No end</p><div data-nextjs-codeframe>./app/page.js (7:14)<pre>No end\n7 | go(`);
  expect(await overlay('Build Error')).toContain('! Build error: No end (./app/page.js:7:14)\n');
  expect(await overlay('Runtime TypeError')).not.toContain('! Build');
});

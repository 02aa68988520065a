import { expect } from 'vitest';
import { test } from '../support/reins.js';

const namesIn = async (reins, ...options) =>
  (await reins.json('cookies', ...options)).cookies.map(({ name }) => name).sort();

test('a cookie takes every attribute, and its value prints as a shape', async ({ reins }) => {
  const value = '0123456789abcdef'.repeat(2);
  const expires = Math.floor(Date.now() / 1000) + 3600;
  const attributes = ['--domain', '.shop.test', '--path', '/cart', '--http-only', '--secure', '--same-site', 'strict'];
  await reins.ok('cookies', 'set', 'sid', value, ...attributes, '--expires', String(expires));
  expect((await reins.json('cookies')).cookies).toMatchObject([
    { value, domain: '.shop.test', path: '/cart', httpOnly: true, secure: true, sameSite: 'Strict', expires },
  ]);
  expect(await reins.ok('cookies')).toMatch(
    /^sid=<32 hex> +\.shop\.test\/cart +until .* HttpOnly Secure SameSite=Strict/,
  );
  expect(await reins.ok('cookies', '--raw')).toContain(`sid=${value}`);
});

test('a cookie that the browser drops is a failure', async ({ reins }) => {
  expect(await reins.fails('cookies', 'set', 'a', '1')).toContain('names no site');
  await reins.open('<h1>Shop</h1>');
  expect(await reins.fails('cookies', 'set', 'a', 'x;y')).toContain('refused');
  expect(await reins.fails('cookies', 'set', 'a', '1', '--same-site', 'None', '--no-secure')).toContain('refused');
  expect(await reins.fails('cookies', 'set', 'a', '1', '--expires', '3600')).toContain('in the past');
  expect(await namesIn(reins)).toEqual([]);
});

test('--site narrows listing, saving and clearing, partitioned cookies included', async ({ reins }) => {
  await reins.open('<script>document.cookie = "here=1"</script>');
  const cookies = [
    { name: 'wide', value: '1', domain: '.shop.test' },
    { name: 'www', value: '1', domain: 'www.shop.test' },
    { name: 'bad', value: ';', domain: 'www.shop.test' },
    { name: 'chip', value: '1', domain: 'www.shop.test', partitionKey: 'https://blog.test' },
    { name: 'other', value: '1', domain: '.workshop.test' },
  ];
  const loaded = await reins.run('cookies', 'load', reins.file('jar.json', JSON.stringify(cookies)));
  expect([loaded.stdout, loaded.stderr]).toEqual([
    expect.stringContaining('4 cookies'),
    expect.stringContaining('refused bad'),
  ]);
  expect(await namesIn(reins, '--site')).toEqual(['here']);
  expect(await namesIn(reins, '--site', 'api.shop.test')).toEqual(['wide']);
  const { path } = await reins.json('cookies', 'save', '--site', 'shop.test');
  expect(await reins.ok('cookies', 'clear', '--site', 'shop.test')).toContain('3 cookies');
  expect(await namesIn(reins)).toEqual(['here', 'other']);
  await reins.ok('cookies', 'clear');
  await reins.ok('cookies', 'load', path);
  expect(await namesIn(reins)).toEqual(['chip', 'wide', 'www']);
});

test('the site gets back exactly the cookies of a copied request', async ({ reins, site }) => {
  const header = 'sid=a%20b==; pref="x"; empty=';
  await reins.ok(
    'cookies',
    'set',
    '--curl',
    reins.file('curl.txt', `curl '${site.origin}/api/me' \\\n  -b '${header}'`),
  );
  await reins.open('<h1>Shop</h1>');
  await reins.ok('cookies', 'set', '--stdin', { stdin: 'Cookie: late=1\n' });
  await reins.ok('reload');
  const { headers } = site.requests.findLast(({ url }) => url === '/page1');
  expect(headers.cookie.split('; ').sort()).toEqual(`${header}; late=1`.split('; ').sort());
});

test.for(['local', 'session'])('storage %s reads and writes what the page sees', async (area, { reins }) => {
  await reins.open(`<script>${area}Storage.note = 'two\\nlines'</script>`);
  await reins.ok('storage', area, 'set', '__proto__', 'ü 2');
  expect(await reins.js(`${area}Storage.getItem('__proto__')`)).toBe('ü 2');
  expect(await reins.ok('storage', area)).toBe('__proto__: ü 2\nnote: two\\nlines\n');
  expect(await reins.json('storage', area, 'get', 'gone')).toEqual({ key: 'gone', value: null });
  await reins.ok('storage', area, 'clear', '__proto__');
  expect((await reins.json('storage', area)).data).toEqual({ note: 'two\nlines' });
  await reins.ok('storage', area, 'clear');
  expect(await reins.js(`${area}Storage.length`)).toBe(0);
});

test('storage follows the chosen frame, and says when a page has none or it is full', async ({ reins, site }) => {
  await reins.ok('open');
  expect(await reins.fails('storage', 'local')).toContain('no storage');
  site.route('/inner', `<script>localStorage.where = 'inner'</script>`);
  await reins.open(`<iframe src="${site.otherOrigin}/inner"></iframe>`);
  await reins.js(
    `for (let size = 1 << 22, key = 0; size; key++) try { localStorage[key] = 'x'.repeat(size) } catch { size >>= 1 }`,
  );
  expect(await reins.fails('storage', 'local', 'set', 'more', 'x'.repeat(100))).toMatch(/quota/i);
  await reins.ok('frame', 'iframe');
  expect(await reins.ok('storage', 'local', 'where')).toBe('inner\n');
});

import fc from 'fast-check';
import { expect, test } from 'vitest';
import { shapeOf, shapeOfPairs } from '../../src/security/shapes.ts';
import { parseCookies } from '../../src/store/cookie-text.ts';
import { mergeChanges } from '../../src/store/merge.ts';
import { Unreadable } from '../../src/store/reading.ts';
import { parseState } from '../../src/store/state-file.ts';

const SITE = { url: 'https://shop.test/' };
const pairsIn = (text, scope) => parseCookies(text, scope).map(({ name, value }) => [name, value]);
const pairs = fc.array(fc.tuple(fc.stringMatching(/^[a-z_][\w.-]{0,8}$/), fc.stringMatching(/^[!-:<-~]{0,20}$/)), {
  minLength: 1,
});

const forBash = (text) =>
  /['!]/.test(text) ? `$'${text.replace(/[\\']/g, '\\$&').replaceAll('!', '\\u0021')}'` : `'${text}'`;
const forCmd = (text) =>
  `^"${text
    .replace(/[\\"]/g, '\\$&')
    .replace(/[^\w\s\-:=+~'/.,?;()*`]/g, '^$&')
    .replace(/%(?=\w)/g, '%^')}^"`;

test.for([
  ['a header', (header) => `Cookie: ${header}\r\n`],
  ['a block of headers', (header) => `GET / HTTP/1.1\nHost: shop.test\ncookie: ${header}\nAccept: */*`],
  ['cURL for bash', (header) => `curl 'https://shop.test/a' \\\n  -H 'accept: */*' \\\n  -b ${forBash(header)}`],
  [
    'cURL for cmd',
    (header) => `curl ^"https://shop.test/a^" ^\r\n  -H ${forCmd(`Cookie: ${header}`)} ^\r\n  --compressed`,
  ],
])('any cookies survive being copied as %s', ([, write]) => {
  fc.assert(
    fc.property(pairs, (given) => {
      expect(pairsIn(write(given.map((pair) => pair.join('=')).join('; ')), SITE)).toEqual(given);
    }),
  );
});

test("cookies go to the cURL command's own address, unless another is chosen", () => {
  const line = `curl -e https://blog.test -H 'Cookie: a=1' --url https://shop.test/cart`;
  expect(parseCookies(line, {}, 'https://tab.test')).toMatchObject([{ domain: 'shop.test', path: '/', secure: true }]);
  expect(parseCookies(line, { domain: '.shop.test' })).toMatchObject([{ domain: '.shop.test' }]);
});

test.for([
  [
    { domain: 'shop.test', hostOnly: false, expirationDate: 2e9, sameSite: 'no_restriction' },
    { domain: '.shop.test', expires: 2e9, sameSite: 'None', secure: true },
  ],
  [
    { Domain: 'Shop.test', HttpOnly: 'TRUE', expiry: 2e12, sameSite: null },
    { domain: 'shop.test', httpOnly: true, expires: 2e9 },
  ],
  [
    { url: 'http://bücher.test:8080/a', expires: '2033-05-18T03:33:20Z' },
    { domain: 'xn--bcher-kva.test', expires: 2e9, secure: false },
  ],
  [
    { domain: 'a.test', partitionKey: { topLevelSite: 'https://b.test', hasCrossSiteAncestor: false } },
    { partitionKey: 'https://b.test', _crHasCrossSiteAncestor: false },
  ],
])('the record %j is understood', ([record, cookie]) => {
  expect(parseCookies(JSON.stringify([{ name: 'a', value: '1', ...record }]))).toMatchObject([cookie]);
});

test('JSON that was pasted with a fence, a comment and a trailing comma is read', () => {
  expect(pairsIn('```json\n// mine\n[{"name": " a ", "value": "1",},]\n```', SITE)).toEqual([['a', '1']]);
});

test('a cookies.txt keeps HttpOnly lines and empty values', () => {
  const text =
    '# Netscape HTTP Cookie File\n\n#HttpOnly_.a.test\tTRUE\t/\tTRUE\t2000000000\tsid\t7\nb.test\tFALSE\t/x\tFALSE\t0\tnone\t\n';
  expect(parseCookies(text)).toMatchObject([
    { domain: '.a.test', httpOnly: true, secure: true, expires: 2e9, value: '7' },
    { domain: 'b.test', path: '/x', httpOnly: false, expires: -1, value: '' },
  ]);
});

test.for([
  ['', 'empty'],
  ['sid=s3cret; Path=/; HttpOnly', 'Set-Cookie'],
  ['Cookie: sid=s3cret\nmore; b=2', 'several lines'],
  ['s3cret', 'not NAME=VALUE'],
  [`curl https://a.test -b 'sid=s3cret`, 'never closed'],
  [`curl https://a.test -b ‘sid=s3cret’`, 'curly quotes'],
  [`curl https://a.test -b a=s3cret ;\ncurl https://b.test -b b=2`, 'several cURL commands'],
  ['curl https://a.test', 'sends no cookies'],
  ['[{"name": "sid",\n"value": "s3cret" "path": "/"}]', 'line 2'],
  ['[{"name": "sid", "value": s3cret}]', 'not valid JSON'],
  ['[{"name": "sid", "value": "s3cret", "expires": "01/02/2031"}]', 'not a time'],
])('%j is refused with its cause, and without its secret', ([text, cause]) => {
  expect(() => parseCookies(text, SITE)).toThrow(cause);
  expect(() => parseCookies(text, SITE)).not.toThrow('s3cret');
});

test('any text or JSON is either read or refused with a reason', () => {
  const json = fc.oneof(fc.jsonValue(), fc.record({ cookies: fc.jsonValue(), origins: fc.array(fc.jsonValue()) }));
  const texts = fc.oneof(
    fc.string(),
    fc.string().map((text) => `curl ${text}`),
    json.map(JSON.stringify),
  );
  fc.assert(
    fc.property(texts, fc.constantFrom(parseCookies, parseState), (text, parse) => {
      try {
        parse(text);
      } catch (error) {
        expect(error).toBeInstanceOf(Unreadable);
      }
    }),
  );
});

test('a state names what it holds that is not loaded, and refuses a database without a version', () => {
  const stateWith = (more) => JSON.stringify({ origins: [{ origin: 'https://a.test/', localStorage: [], ...more }] });
  expect(parseState(stateWith({ opfs: [{ path: 'a' }] }))).toMatchObject({
    state: { origins: [{ origin: 'https://a.test' }] },
    leftOut: ['opfs'],
  });
  expect(() => parseState(stateWith({ indexedDB: [{ name: 'auth' }] }))).toThrow('database 1 has no usable "version"');
});

const ORIGIN = { origin: 'https://a.test', localStorage: [], sessionStorage: [] };
const inArea = (area) => [
  (items) => ({ cookies: [], origins: [{ ...ORIGIN, [area]: items }] }),
  ({ origins }) => origins[0]?.[area] ?? [],
];
const inStore = (paths, toRecord, toItem) => [
  (items) => {
    const stores = [{ name: 'users', ...paths, records: items.map(toRecord) }];
    return { cookies: [], origins: [{ ...ORIGIN, indexedDB: [{ name: 'auth', version: 1, stores }] }] };
  },
  ({ origins }) => origins[0].indexedDB[0].stores[0].records.map(toItem),
];

test.for([
  [
    'cookies',
    (items) => ({ cookies: items.map((item) => ({ ...item, domain: 'a.test', path: '/', expires: -1 })), origins: [] }),
    ({ cookies }) => cookies,
  ],
  ['localStorage', ...inArea('localStorage')],
  ['sessionStorage', ...inArea('sessionStorage')],
  [
    'records',
    ...inStore(
      {},
      ({ name, value }) => ({ key: name, value }),
      ({ key, value }) => ({ name: key, value }),
    ),
  ],
  [
    'records that hold their keys',
    ...inStore(
      { keyPath: 'name' },
      ({ name, value }) =>
        value === '1' ? { value: { name, value } } : { valueEncoded: ['o', 'value', value, 'name', name] },
      ({ value, valueEncoded }) => value ?? { name: valueEncoded[4], value: valueEncoded[2] },
    ),
  ],
])("a merge keeps each side's changes to %s", ([, toState, itemsIn]) => {
  const jar = fc.dictionary(fc.constantFrom('a', 'b', 'c'), fc.constantFrom('1', '2', '3'));
  const toItems = (values) => Object.entries(values).map(([name, value]) => ({ name, value }));
  fc.assert(
    fc.property(jar, jar, jar, (base, mine, theirs) => {
      const items = itemsIn(mergeChanges(...[base, mine, theirs].map(toItems).map(toState)));
      for (const name of ['a', 'b', 'c']) {
        const merged = items.filter((item) => item.name === name).map(({ value }) => value);
        const wanted =
          mine[name] === base[name]
            ? theirs[name]
            : theirs[name] === base[name]
              ? mine[name]
              : (mine[name] ?? theirs[name]);
        expect(merged).toEqual(wanted ? [wanted] : []);
      }
    }),
  );
});

test('a shape keeps the scheme and the length, and nothing else', () => {
  expect(['Bearer abc-def', 'Secret word', 'f'.repeat(32), '1234', ''].map(shapeOf)).toEqual([
    'Bearer <7 chars>',
    '<11 chars>',
    '<32 hex>',
    '<4 digits>',
    '<empty>',
  ]);
  expect(shapeOfPairs('a=1; b=é')).toBe('<2 pairs, 9 bytes>');
});

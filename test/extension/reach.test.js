import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fromLists, TO_LISTS } from '../../src/engines/to-plain.ts';
import { isProven, prove } from '../../src/extension/protocol.ts';
import { confine, isCookieOf, isWebUrl, withoutCookies } from '../../src/extension/reach.ts';

test('a proof holds only for its own role, secret, port and nonces', async () => {
  const claim = { role: 'reins', pairing: { port: 20_001, secret: 'plum' }, nonces: ['a', 'b'] };
  const proof = await prove(claim);
  expect(await isProven(claim, proof)).toBe(true);
  for (const change of [
    { role: 'extension' },
    { pairing: { port: 20_002, secret: 'plum' } },
    { pairing: { port: 20_001, secret: 'plums' } },
    { nonces: ['b', 'a'] },
    { nonces: ['ab', ''] },
  ])
    expect(await isProven({ ...claim, ...change }, proof), JSON.stringify(change)).toBe(false);
  await fc.assert(
    fc.asyncProperty(fc.oneof(fc.anything(), fc.base64String()), async (given) => !(await isProven(claim, given))),
  );
});

test('only addresses on the web are within reach', () => {
  const onWeb = [
    'https://a.test/',
    'http://a.test',
    'about:blank',
    'about:blank#x',
    'data:,x',
    'blob:https://a.test/1',
  ];
  const others = [
    'file:///a',
    'chrome://history',
    'chrome-extension://a/b',
    'blob:chrome-extension://a/1',
    'about:blanket',
  ];
  expect([...onWeb, ...others, 'view-source:https://a.test', ' file:///https:', ''].filter(isWebUrl)).toEqual(onWeb);
});

test('a command cannot ask for more than its tab', () => {
  expect(confine('Target.setAutoAttach', { filter: [{}] }).filter).toEqual([{ type: 'iframe' }, { type: 'worker' }]);
  expect(confine('Input.dispatchKeyEvent', { key: 't', nativeVirtualKeyCode: 84 })).toEqual({ key: 't' });
  expect(() => confine('Page.navigate', { url: 'data:,x' })).toThrow('data: address');
  expect(() => confine('DOMStorage.clear', {})).toThrow('does not allow');
});

test("a cookie is a site's only if that site would be sent it", () => {
  const domains = ['mail.a.test', '.mail.a.test', '.a.test', 'a.test', '.il.a.test', 'x.mail.a.test', '.b.test'];
  expect(domains.filter((domain) => isCookieOf(['mail.a.test'], { domain }))).toEqual(domains.slice(0, 3));
});

test('network events lose their cookies, in every form, and nothing else', () => {
  const event = {
    headers: { Cookie: 'a=1', 'set-cookie': 'a=1', 'x-cookie-policy': 'kept' },
    headersText: 'Set-Cookie: a=1',
    associatedCookies: [{ cookie: { value: '1' } }],
    response: { requestHeadersText: 'Cookie: a=1', status: 200 },
    responseHeaders: [
      { name: 'Set-Cookie', value: 'a=1' },
      { name: 'Age', value: '1' },
    ],
  };
  expect(withoutCookies('Network.responseReceived', event)).toEqual({
    headers: { 'x-cookie-policy': 'kept' },
    response: { status: 200 },
    responseHeaders: [{ name: 'Age', value: '1' }],
  });
});

test("a script's result comes back from its lists as it was, in the same order", () => {
  const pack = new Function('Node', `return ${TO_LISTS}`)(class {});
  const key = fc.stringMatching(/^[a-z\d]{1,3}$/);
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 4 },
      fc.boolean(),
      fc.string(),
      fc.array(tie('value')),
      fc.dictionary(key, tie('value')),
    ),
  }));
  fc.assert(fc.property(value, (each) => JSON.stringify(fromLists(pack.call([each]))) === JSON.stringify([each])));
});

import fc from 'fast-check';
import { expect, test } from 'vitest';
import { shorten } from '../../src/base/text.ts';
import { Redactor } from '../../src/pipeline/redact.ts';
import { Secrets } from '../../src/security/secrets.ts';

function knowing({ stored = [], typed = [] }) {
  const secrets = new Secrets();
  for (const secret of stored) secrets.stored.add(secret);
  for (const secret of typed) secrets.typed.add(secret);
  return Redactor.of({ secrets });
}

test("a session's secret is masked in each of its spellings, and in no other session", () => {
  const inJson = (text) => JSON.stringify(text).slice(1, -1);
  const inForm = (text) => String(new URLSearchParams({ '': text })).slice(1);
  const inHtml = (text) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll("'", '&#39;');
  const spellings = [String, inJson, encodeURI, encodeURIComponent, inForm, inHtml];
  const twice = [(text) => inJson(inJson(text)), (text) => encodeURIComponent(inForm(text))];
  const secrets = fc
    .oneof(fc.string({ minLength: 2 }), fc.string({ minLength: 2, unit: 'binary' }))
    .map((text) => `p${text}w`);
  fc.assert(
    fc.property(secrets, (secret) => {
      const { mask } = knowing({ stored: [secret] });
      for (const spell of [...spellings, ...twice]) expect(mask(`[${spell(secret)}]`)).toBe('[<secret>]');
      expect(knowing({}).mask(secret)).toBe(secret);
    }),
  );
});

test('a short password is not masked inside a word, which would give it away', () => {
  expect(knowing({ stored: ['pass'] }).mask('password bypass p=pass p%3dpass "\\npass"')).toBe(
    'password bypass p=<secret> p%3d<secret> "\\n<secret>"',
  );
});

test('what is left of a secret where text was shortened is masked', () => {
  const secret = 'Tr0ub4dor&3-horse';
  const { mask } = knowing({ stored: [secret] });
  for (let length = 5; length < secret.length; length++) {
    expect(mask(shorten(secret, length))).toBe('<secret>…');
    expect(mask(`…${secret.slice(-length)} and more`)).toBe('…<secret> and more');
  }
  expect(mask('Tr0ub4 and Tr0…')).toBe('Tr0ub4 and Tr0…');
});

test('keys are masked as well as values, but not the names of our own fields', () => {
  const { mask } = knowing({ stored: ['Tr0ub4dor', 'title'] });
  expect(mask({ data: { Tr0ub4dor: ['title'] }, title: 'Shop' })).toEqual({
    data: { '<secret>': ['<secret>'] },
    title: 'Shop',
  });
});

test('a typed password is masked in the facts of any notice, before they are shortened', () => {
  const secret = `Tr0ub4dor/${'x'.repeat(300)}`;
  const { word } = knowing({ typed: [secret] });
  const url = `https://a.test/in?pass=${encodeURIComponent(secret)}`;
  const notices = [
    { type: 'uncaught', message: `Error: ${secret}` },
    { type: 'navigated', url, isNewDocument: true },
    { type: 'tabOpened', tabId: 't2', url, isFollowed: false },
    { type: 'dialogAnswered', dialog: { type: 'alert', message: secret }, accepted: true },
    { type: 'requestFailed', method: 'POST', url, pageUrl: url, status: 401, body: JSON.stringify({ secret }) },
    { type: 'shownAndGone', message: secret },
    { type: 'titleChanged', title: secret },
    { type: 'formInvalid', element: 'textbox', message: secret },
  ];
  for (const notice of notices) expect(word(notice).text).toMatch(/^(?!.*Tr0ub).*<secret>/);
});

test("a typed password that is an ordinary word is left in a path, in Reins's own words and in page text", () => {
  const { word, mask } = knowing({ typed: ['admin', 'Navigated', 'navigated'] });
  const { text } = word({ type: 'navigated', url: 'https://a.test/admin/?p=admin', isNewDocument: true });
  expect(text).toBe('Navigated to https://a.test/admin/?p=<secret>');
  expect(mask('Site admin')).toBe('Site admin');
});

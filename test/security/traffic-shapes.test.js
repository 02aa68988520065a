import fc from 'fast-check';
import { expect, test } from 'vitest';
import { trafficView } from '../../src/security/traffic-shapes.ts';

test('a field with the name of a secret is shaped in every kind of body, and its neighbours are not', () => {
  const { body, url } = trafficView(false);
  const names = fc.constantFrom('password', 'user[password]', 'newPassword', 'access_token', 'client_secret', 'apiKey');
  fc.assert(
    fc.property(names, fc.string(), fc.string(), (name, tail, note) => {
      const fields = { note: `"${note}\\`, [name]: `${tail}hush${tail}`, pageToken: 'p2' };
      const form = String(new URLSearchParams(fields));
      const shaped = JSON.parse(body(JSON.stringify({ inner: [fields] }, null, 1), 'text/plain')).inner[0];
      expect(shaped).toEqual({ ...fields, [name]: expect.stringMatching(/<\d+ chars>$/) });
      for (const text of [body(form, 'application/x-www-form-urlencoded'), url(`https://a:hush@site.test/?${form}`)])
        expect([text.includes('hush'), text.endsWith('&pageToken=p2')]).toEqual([false, true]);
      const part = `--b\r\nContent-Disposition: form-data; name="${name}"\r\n\r\n${fields[name]}\r\n--b--`;
      expect(body(part, 'multipart/form-data; boundary=b')).not.toContain('hush');
    }),
  );
});

test('a message shows no secret, however it is framed and wherever it was cut', () => {
  const { message } = trafficView(false);
  const json = JSON.stringify({ note: 'kept', token: 'Z\\Z"ZZ' });
  const nested = `a${JSON.stringify([JSON.stringify({ note: 'kept', token: 'ZZZZ' })])}`;
  for (const whole of [
    json,
    `42["in",${json}]`,
    nested,
    'CONNECT\nnote:kept\npasscode:ZZZZ\n',
    'note=kept&token=ZZZZ',
  ]) {
    expect(message(whole)).toContain('kept');
    for (let end = 0; end <= whole.length; end++) expect(message(whole.slice(0, end))).not.toContain('Z');
  }
  for (const plain of ['', 'ping', '{"a":"b"}', 'say "hi', 'C:\\']) expect(message(plain)).toBe(plain);
});

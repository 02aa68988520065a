import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isAllowedHost } from '../../src/security/allowlist.ts';
import { SETTINGS } from '../../src/settings/table.ts';

const patternsOf = (text) => SETTINGS.allowedDomains.value.check(SETTINGS.allowedDomains.value.read([text]), 'list');

test('a pattern matches its host, and with a star its subdomains, and nothing that only looks alike', () => {
  const label = fc.stringMatching(/^[a-w][a-w\d]{0,6}$/);
  fc.assert(
    fc.property(label, label, (name, other) => {
      const host = `${name}.test`;
      const [exact, starred] = [patternsOf(` ${host.toUpperCase()}. `), patternsOf(`*.${host}`)];
      const hosts = [host, `${host}.`, `${other}.${host}`, `${other}${host}`, `${host}.${other}`];
      expect(hosts.map((each) => isAllowedHost(exact, each))).toEqual([true, true, false, false, false]);
      expect(hosts.map((each) => isAllowedHost(starred, each))).toEqual([true, true, true, false, false]);
    }),
  );
  expect(patternsOf('bücher.test, ::1 b.test,b.test')).toEqual(['[::1]', 'b.test', 'xn--bcher-kva.test']);
  for (const text of ['https://a.test', 'a.test:80', 'a.test/x', '*', 'a.*.test', '.a.test', 'u@a.test', 'a;b', ','])
    expect(() => patternsOf(text), text).toThrow(/is not a host|at least one host/);
});

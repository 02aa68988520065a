import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Secrets } from '../../src/security/secrets.ts';

function type(secrets, field, text) {
  for (let length = 1; length <= text.length; length++) secrets.addFromPerson(field, text.slice(0, length));
}

test('what each field ends with stays a secret, even where another field passes through it', () => {
  const passwords = fc.array(fc.string({ unit: fc.constantFrom('a', 'b', '1'), minLength: 1, maxLength: 50 }), {
    maxLength: 4,
  });
  fc.assert(
    fc.property(passwords, (all) => {
      const secrets = new Secrets();
      for (const [field, password] of [...all, ...all.map((each) => `${each}a`)].entries())
        type(secrets, `${field}`, password);
      expect(secrets.stored.values).toEqual(expect.arrayContaining(all));
    }),
  );
});

test("a password's start is masked too, unless it could be a word of the page", () => {
  const secrets = new Secrets();
  type(secrets, 'field', 'Summer-24x');
  expect('Summer sale, Summer-2'.replace(secrets.stored.pattern, '*')).toBe('Summer sale, *');
});

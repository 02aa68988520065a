import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { warningOfAge } from '../../src/engines/versions.ts';

const MANUAL = readFileSync(new URL('../../docs/engines.md', import.meta.url), 'utf8');

test.each([
  ['Chromium', '150', '149.0.9999.1', '1000.0'],
  ['Firefox', '153', '152.9.0', '153.0esr'],
  ['WebKitGTK', '2.50', '2.6.1', '2.50.0'],
  ['Safari', '26', '18.6', '26.0.1'],
])('%s before %s is warned of, as the manual says', (kind, oldest, older, newer) => {
  expect(warningOfAge({ kind, number: older })).toContain(`${older}, and the oldest that Reins supports is ${oldest}.`);
  for (const number of [oldest, newer, '']) expect(warningOfAge({ kind, number })).toBeUndefined();
  expect(MANUAL).toContain(`${kind} ${oldest}`);
});

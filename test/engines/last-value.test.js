import { runInNewContext } from 'node:vm';
import { expect, test } from 'vitest';
import { lastValueFunction } from '../../src/engines/last-value.ts';

const lastValueOf = (script) => runInNewContext(`(${lastValueFunction(script)})()`);

test.for([
  ['await 1', 1],
  ['{ a: await 1, b: 2 };', { a: 1, b: 2 }],
  ['const a = await 2\na * 3', 6],
  ['const a = await 2; return a + 1', 3],
  ['const a = await [4, 5]\n[1]', undefined],
  ['const a = await 1; (a, a + 1);;', 2],
  ['const a = await 1; `;\n}` + a', ';\n}1'],
  ['await 1; 2; // the answer', 2],
  ['await 1; twice(2); function twice(n) { return n * 2 }', 4],
  ['if (await 0) "yes"; else"no"', 'no'],
  ['if (await 1) { 1; 2 } else { 3 }', 2],
  ['try { await Promise.reject(7) } catch (error) { error } finally { 0 }', 7],
  ['let n = 0; for (const step of [1, 2]) n += await step; n', 3],
  ['await 1; const unused = 2', undefined],
])('the last value of %j is %j', async ([script, value]) => {
  expect(await lastValueOf(script)).toEqual(value);
});

test('the last statement may have any number of lines', async () => {
  expect(await lastValueOf(`const n = await 1; [${'n,\n'.repeat(500)}].length`)).toBe(500);
});

test('a loop at the end runs to its end', async () => {
  const seen = [];
  await runInNewContext(`(${lastValueFunction('for (const n of [1, 2]) seen.push(await n)')})()`, { seen });
  expect(seen).toEqual([1, 2]);
});

test('a script that does not parse keeps its error', () => {
  expect(() => lastValueOf('await 1; 2 +')).toThrow(/Unexpected token/);
});

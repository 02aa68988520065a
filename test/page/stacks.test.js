import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fileNameOf } from '../../src/page/sources/maps.ts';
import { parseFrame, rewriteStack } from '../../src/page/sources/stack.ts';

const URLS = ['http://localhost:3000/a.js?t=1', 'webpack-internal:///(app-pages-browser)/./src/(shop)/page.tsx'];

test('a frame gives back its address and position', () => {
  const shapes = fc.constantFrom('#', 'async #', 'go (#)', 'async Cart.total [as sum] (#)', 'new Cart (#)');
  fc.assert(
    fc.property(shapes, fc.constantFrom(...URLS), fc.nat(), fc.nat(), (shape, url, line, column) => {
      expect(parseFrame(`    at ${shape.replace('#', `${url}:${line}:${column}`)}`)).toMatchObject({
        url,
        line,
        column,
      });
    }),
  );
  for (const text of ['Error: at a.js:1:2', '    at Array.map (<anonymous>)']) expect(parseFrame(text)).toBeUndefined();
});

test('a text that no map explains stays as it is', () => {
  const lines = fc.array(fc.oneof(fc.string(), fc.constant(`    at go (${URLS[0]}:1:2)`)));
  fc.assert(fc.property(lines, (each) => rewriteStack(each.join('\n'), () => undefined) === each.join('\n')));
});

test("a stack that is all a library's keeps its first frame", () => {
  const stack = `Error: no${'\n    at go (http://a/b.js:1:2)'.repeat(3)}`;
  const original = { file: 'node_modules/@kit/forms/x.js', line: 3, column: 4, isLibrary: true };
  expect(rewriteStack(stack, () => original)).toBe(
    'Error: no\n    at go (node_modules/@kit/forms/x.js:3:4)\n    … 2 library frames (@kit/forms)',
  );
});

test.for([
  ['webpack://shop/./src/a.ts?5f3a', 'src/a.ts'],
  ['turbopack:///[project]/app/page.tsx', 'app/page.tsx'],
  ['http://localhost:5173/src/my%20cart.ts', 'src/my cart.ts'],
  ['http://localhost:5173/@fs/home/ada/lib/a.ts', '/home/ada/lib/a.ts'],
  ['file:///C:/shop/a.ts', 'C:/shop/a.ts'],
  ['src/100%.ts', 'src/100%.ts'],
])('the source %s is the file %s', ([source, file]) => expect(fileNameOf(source)).toBe(file));

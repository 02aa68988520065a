import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { expect } from 'vitest';
import { test } from '../support/reins.js';

async function bundle(major, mode) {
  const { outputFiles } = await build({
    entryPoints: [fileURLToPath(new URL('../fixtures/react-shop.jsx', import.meta.url))],
    alias: major === 18 ? { react: 'react18', 'react-dom': 'react-dom18' } : {},
    define: { 'process.env.NODE_ENV': JSON.stringify(mode) },
    ...{ bundle: true, write: false, jsx: 'automatic', jsxDev: mode === 'development', keepNames: true },
    minify: mode === 'production',
  });
  return outputFiles[0].text;
}

test.for([
  [18, 'development'],
  [18, 'production'],
  [19, 'development'],
  [19, 'production'],
])('React %i in a %s build', async ([major, mode], { reins, site }) => {
  const source = await bundle(major, mode);
  const isDevelopment = mode === 'development';
  site.route('/shop.js', (_, response) =>
    response.writeHead(200, { 'content-type': 'text/javascript; charset=utf-8' }).end(source),
  );
  await reins.open('<div id=app></div><script src=/shop.js></script>', '--enable', 'react-devtools');
  await reins.ok('wait', '--text', 'Loading');

  expect((await reins.ok('react', 'tree')).replace(/ \[id=\d+\]|id=\d+, |(?<=^React \d+)\.\S+/g, '')).toBe(
    `React ${major} (${mode} build)
- Shop
  - Theme.Provider
    - Row [key="Fig"]
    - Suspense
      - Clock
    - Suspense
    - Login
    - Footer
`,
  );
  const { nodes } = await reins.json('react', 'tree');
  const inspect = (name, ...options) =>
    reins.json('react', 'inspect', `${nodes.find((node) => node.name === name).id}`, ...options);

  await reins.ok('react', 'renders', 'start');
  await reins.ok('click', 'button');
  const { components } = await reins.json('react', 'renders', 'stop');
  const counts = Object.fromEntries(components.map((component) => [component.name, component]));
  expect(counts.Shop).toEqual({
    name: 'Shop',
    mounts: 0,
    updates: 1,
    causes: { state: 1 },
    selfMs: isDevelopment ? expect.any(Number) : null,
  });
  expect(counts.Row).toMatchObject({ mounts: 1, updates: 0 });
  expect(counts.Footer.causes).toEqual({ parent: 1 });

  expect((await inspect('Shop')).hooks).toEqual([
    { kind: 'state', value: ['Fig', 'Plum'] },
    { kind: 'ref', value: 3 },
  ]);
  expect((await inspect('Clock')).state).toEqual({ hour: 9 });
  expect((await inspect('Footer')).context).toEqual([{ name: 'Theme', value: 'dark' }]);
  const row = await inspect('Row');
  expect(row).toMatchObject({ props: { item: 'Fig' }, parents: ['Theme.Provider', 'Shop'] });
  if (!isDevelopment) expect(row.source).toBeNull();
  else if (major === 18) expect(row.source.url).toContain('react-shop.jsx');
  else expect(source.split('\n')[row.source.line - 1]).toContain('(Row, { item }');
  await reins.ok('fill', 'input', 'hunter2');
  expect((await inspect('Login')).hooks[0].value).toBe('[hidden]');
  expect((await inspect('Login', '--raw')).hooks[0].value).toBe('hunter2');

  expect((await reins.json('react', 'suspense')).boundaries).toMatchObject([
    { parent: 'Shop', status: 'resolved', dynamic: false, children: ['Clock'] },
    { status: 'suspended', dynamic: true },
  ]);
  await reins.js('sendReviews()');
  await reins.ok('wait', '--text', 'Five stars');
  expect((await reins.json('react', 'suspense', '--only-dynamic')).boundaries).toMatchObject([{ status: 'resolved' }]);

  await reins.open('<div id=served><time>9</time></div><script src=/shop.js></script>');
  await expect
    .poll(() => reins.json('vitals'))
    .toMatchObject({
      hydration: { endTime: expect.any(Number), duration: isDevelopment ? expect.any(Number) : null },
      hydratedComponents: [{ name: 'Clock' }],
    });
});

test('without the hook, or without React, the reply says which is missing', async ({ reins }) => {
  await reins.open('<p>Plain');
  expect(await reins.fails('react', 'tree')).toContain('relaunch with --enable react-devtools');
  await reins.ok('close');
  await reins.open('<p>Plain', '--enable', 'react-devtools');
  expect(await reins.fails('react', 'tree')).toContain('React has not started');
});

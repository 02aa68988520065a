import { transformSync } from 'esbuild';
import { expect } from 'vitest';
import { test } from '../support/reins.js';

const css = (body) => (_, response) => response.writeHead(200, { 'content-type': 'text/css' }).end(body);

test('properties narrow the computed styles, and one that does not exist is refused', async ({ reins }) => {
  await reins.open('<p style="color: red; margin: 1px 2px; --gap: 3px">Text');
  expect((await reins.ok('get', 'styles', 'p')).split('\n').length).toBeGreaterThan(300);
  expect(await reins.ok('get', 'styles', 'p', 'color', 'margin,fontSize')).toBe(
    'color: rgb(255, 0, 0)\nmargin: 1px 2px\nfont-size: 16px\n',
  );
  expect(await reins.ok('get', 'styles', 'p', '--', '--gap')).toBe('--gap: 3px\n');
  expect(await reins.fails('get', 'styles', 'p', 'colour')).toContain('Did you mean color?');
});

/** Each gives the element `#it` a 1px value by the declaration that wins, and other values by those that lose. */
const CONTESTS = {
  specificity: ['#it { margin-left: 1px } .a { margin-left: 2px }'],
  order: ['.a { margin-left: 2px } .a { margin-left: 3px; margin-left: 1px }'],
  importance: ['p { margin-left: 1px !important } #it { margin-left: 2px }', 'margin-left: 3px'],
  'important attribute': ['#it { margin-left: 2px !important }', 'margin-left: 1px !important'],
  layers: ['@layer a, b; @layer b { p { margin-left: 1px } } @layer a { #it { margin-left: 2px } }'],
  'no layer': ['p { margin-left: 1px } @layer a { #it { margin-left: 2px } }'],
  'important layers': [
    '@layer a { p { margin-left: 1px !important } } @layer b { #it { margin-left: 2px !important } } #it { margin-left: 3px !important }',
  ],
  shorthand: ['.a { margin-left: 2px } #it { margin: 1px }'],
  logical: ['.a { margin-left: 2px } #it { margin-inline-start: 1px; margin-inline-end: 3px }'],
  'right to left': ['.a { margin-left: 2px; direction: rtl } #it { margin-inline-end: 1px; margin-inline-start: 3px }'],
  vertical: ['.a { margin-left: 2px; writing-mode: vertical-rl } #it { margin-block-end: 1px; margin-inline: 3px }'],
  invalid: ['.a { margin-left: 1px } #it { margin-left: 2 px; /* margin-left: 3px; */ }'],
  media: ['.a { margin-left: 1px } @media (width < 10px) { #it { margin-left: 2px } }'],
  nesting: ['#it { margin-left: 2px; @media (width > 10px) { margin-left: 1px } }'],
  variable: ['.a { margin-left: 2px } #it { margin: var(--none, 1px) }'],
};

test('the rule that is said to win is the one that the browser used', async ({ reins }) => {
  for (const [name, [sheet, own = '']] of Object.entries(CONTESTS)) {
    await reins.open(`<style>${sheet}</style><p id=it class=a style="${own}">Text`);
    const [{ value, causes }] = (await reins.json('get', 'styles', '#it', 'margin-left', '--why')).why;
    const winners = causes.filter(({ status }) => status === 'wins').map(({ declaration }) => declaration);
    expect([value, winners], name).toEqual(['1px', [expect.stringContaining('1px')]]);
  }
});

test('it names files and lines, what is inherited, and what is not', async ({ reins, site }) => {
  site.route(
    '/a.css',
    css(
      '\nmain { color: red; padding: 9px }\n@media (width > 1px) {\n  a {\n    color: inherit; widht: 1px; width: 4 px\n  }\n}',
    ),
  );
  await reins.open(
    '<link rel=stylesheet href=/a.css>\n<style>\n.top { color: blue }</style><main class=top><p><a href=/>Link</a>',
  );
  expect(await reins.ok('get', 'styles', 'a', 'color', 'padding', 'width', '--why')).toBe(`color: rgb(0, 0, 255)
  inherits: @media (width > 1px) a { color: inherit } (a.css:5)
  wins on <main.top>: .top { color: blue } (page1:3)
  overridden: a:-webkit-any-link { color: -webkit-link } (the browser's own)
  overridden on <main.top>: main { color: red } (a.css:2)
padding: 0px
  no rule sets it
width: auto
  invalid: @media (width > 1px) a { width: 4 px } (a.css:5)
  no rule sets it
`);
  const all = await reins.ok('get', 'styles', 'a', '--why');
  expect(all.match(/^[\w-]+/gm)).toEqual(['color', 'widht', 'width']);
  expect(await reins.ok('get', 'styles', 'p', '--why')).toBe("None of the page's rules matches it.\n");
});

test("a shorthand's parts are told apart, an animation is named, and a sheet's map is used", async ({
  reins,
  site,
}) => {
  const source =
    '\n\np {\n  margin: 0;\n}\n#it {\n  margin-top: 5px;\n  animation: fade 99s;\n}\n@keyframes fade { to { opacity: 0 } }';
  const built = transformSync(source, {
    loader: 'css',
    minifyWhitespace: true,
    sourcemap: 'inline',
    sourcefile: 'src/app.css',
  });
  site.route('/a.css', css(built.code));
  site.route('/frame', '<link rel=stylesheet href=/a.css><p id=it tabindex=0 role=button>Text');
  await reins.open(`<iframe src="${site.otherOrigin}/frame"></iframe>`);
  const out = await reins.ok('get', 'styles', await reins.ref('Text'), 'margin', 'opacity', '--why');
  expect(out).toMatch(
    /^margin-top: 5px\n {2}wins: #it { margin-top: 5px } \(src\/app\.css:7\)\n {2}overridden: p .*app\.css:4/,
  );
  expect(out).toMatch(/^margin-left: 0px\n {2}wins: p { margin: 0 }/m);
  expect(out.match(/animation/g)).toHaveLength(1);
  expect(out).toMatch(/opacity: .*\n {2}an animation/);
});

test('a map that knows only where rules begin gives the line of the rule', async ({ reins }) => {
  const map = btoa(JSON.stringify({ version: 3, sources: ['app/g.css'], names: [], mappings: 'AAIA' }));
  await reins.open(
    `<style>p {\n  color: red;\n}\n/*# sourceMappingURL=data:application/json;base64,${map} */</style><p>Text`,
  );
  expect(await reins.ok('get', 'styles', 'p', 'color', '--why')).toContain('(app/g.css:5)');
});

// Folders from the bottom up: each may import only those before it. Those in one row do not import each other.
const LAYERS = [
  ['base'],
  ['settings', 'worker'],
  ['inpage', 'extension'],
  ['engines'],
  ['hosts'],
  ['page'],
  ['store', 'security'],
  ['session'],
  ['pipeline'],
  ['live'],
  ['commands'],
  ['client'],
  ['mcp', 'library', 'serve'],
  ['chat'],
  ['dashboard'],
  ['daemon', 'cli'],
];

/** It runs the daemon's own rules for secrets, on a body that is too large for the daemon. */
const SHAPING_JOB = '^src/worker/shape-body\\.ts$';

const layerRules = LAYERS.flatMap((row, index) =>
  row.map((folder) => ({
    name: `${folder}-imports-only-lower-folders`,
    from: { path: `^src/${folder}/`, pathNot: SHAPING_JOB },
    to: { path: '^src/', pathNot: `^src/(${[folder, ...LAYERS.slice(0, index).flat()].join('|')})/` },
  })),
);

module.exports = {
  forbidden: [
    ...layerRules,
    { name: 'no-cycles', from: {}, to: { circular: true, viaOnly: { dependencyTypesNot: ['type-only'] } } },
    {
      name: 'heavy-work-is-reached-through-its-worker',
      from: { pathNot: '^src/worker/' },
      to: {
        path: '^src/worker/(html|image-diff|line-diff|matches|pdf|shape-body|stitch)',
        dependencyTypesNot: ['type-only'],
      },
    },
    {
      name: 'inpage-stands-alone',
      from: { path: '^src/inpage/' },
      to: { pathNot: '^src/(inpage/|base/(group-by|months)\\.ts$)' },
    },
    {
      name: 'inpage-is-reached-through-its-protocol',
      from: { pathNot: '^src/inpage/' },
      to: { path: '^src/inpage/', pathNot: '^src/inpage/(tools/|controls/)?protocol\\.ts$' },
    },
    { name: 'extension-stands-alone', from: { path: '^src/extension/' }, to: { pathNot: '^src/extension/' } },
    {
      name: 'extension-is-reached-through-its-protocol',
      from: { pathNot: '^src/extension/' },
      to: { path: '^src/extension/', pathNot: '^src/extension/protocol\\.ts$' },
    },
    {
      name: 'only-engines-know-protocol-types',
      from: { path: '^src/', pathNot: '^src/engines/' },
      to: { path: 'devtools-protocol|webdriver-bidi-protocol' },
    },
    {
      name: 'only-hosts-pick-an-engine',
      from: { path: '^src/', pathNot: '^src/(engines|hosts)/' },
      to: { path: '^src/engines/[^/]+/' },
    },
    {
      name: 'shared-helpers-know-no-family',
      from: { path: '^src/commands/shared/' },
      to: { path: '^src/commands/(families/|registry)' },
    },
    {
      name: 'command-families-do-not-import-each-other',
      from: { path: '^src/commands/families/([^/.]+)' },
      to: { path: '^src/commands/families/', pathNot: '^src/commands/families/$1[/.]' },
    },
  ].map((rule) => ({ ...rule, severity: 'error' })),
  options: {
    doNotFollow: { path: 'node_modules' },
    tsPreCompilationDeps: true,
    tsConfig: { fileName: 'tsconfig.json' },
  },
};

// Builds dist/: the small CommonJS client, which Node starts fastest, and everything else as split ES modules.
// A package in `dependencies` is installed beside Reins. Any other that the source imports is copied into dist/.
// With --source-maps it also writes the maps that the coverage script reads.
import { chmodSync, copyFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { basename, relative, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { licencesOf } from './support/licences.js';

const root = fileURLToPath(new URL('..', import.meta.url));
/** @type {{ dependencies: Record<string, string>, version: string }} */
const { dependencies, version } = JSON.parse(readFileSync(resolve(root, 'package.json'), 'utf8'));

/** Loaded at every start of the daemon, where one file is much quicker than a hundred. */
const INLINED = ['zod'];

/** The folders of the packages whose code is copied into dist/. */
const bundled = new Set();

/** @param {{ metafile?: import('esbuild').Metafile }} result */
function noteBundled({ metafile }) {
  for (const input of Object.keys(metafile?.inputs ?? {})) {
    const [folder] = /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(input) ?? [];
    if (folder) bundled.add(resolve(root, folder));
  }
}

/**
 * `import source from 'NAME:PATH'` gives the file at `entryOf(PATH)`, bundled for a browser, as text.
 * @param {string} name @param {(path: string) => string} entryOf @param {import('esbuild').BuildOptions} [options]
 * @returns {import('esbuild').Plugin}
 */
const asText = (name, entryOf, options) => ({
  name,
  setup(plugin) {
    const filter = new RegExp(`^${name}:`);
    plugin.onResolve({ filter }, ({ path }) => ({ path: path.replace(filter, ''), namespace: name }));
    plugin.onLoad({ filter: /./, namespace: name }, async ({ path }) => {
      const forBrowser = { bundle: true, write: false, minify: true, target: 'es2022', ...options };
      const result = await build({ absWorkingDir: root, metafile: true, entryPoints: [entryOf(path)], ...forBrowser });
      noteBundled(result);
      return { contents: result.outputFiles?.[0]?.text, loader: 'text' };
    });
  },
});

const inpageScripts = asText('inpage', (name) => `src/inpage/${name}.ts`, { format: 'iife', globalName: 'exports' });
const dashboardPage = asText('dashboard', (file) => `src/dashboard/page/${file}`);

/** These run before the core has loaded, or in a worker without it. */
const WITHOUT_CORE = /(daemon.main|start-daemon|code-copy|worker.main)\.ts$/;

/**
 * esbuild makes a file for each set of entries that share code, which would cut the core into sixty and slow every
 * start. So whatever is loaded on demand also imports the whole core, which by then has been loaded anyway.
 * @type {import('esbuild').Plugin}
 */
const oneCore = {
  name: 'one-core',
  setup(plugin) {
    plugin.onResolve({ filter: /^\..*\.ts$/ }, ({ kind, path, resolveDir, importer }) => {
      const target = resolve(resolveDir, path);
      const isAfterCore = kind === 'dynamic-import' && !WITHOUT_CORE.test(target) && !WITHOUT_CORE.test(importer);
      return isAfterCore ? { path: relative(root, target), namespace: 'on-demand' } : undefined;
    });
    plugin.onLoad({ filter: /./, namespace: 'on-demand' }, ({ path }) => ({
      contents: `import './src/commands/registry.ts'; export * from ${JSON.stringify(`./${path}`)};`,
      resolveDir: root,
    }));
  },
};

/** The imports, such as `ai`, that dist/vendor/ has to answer. @type {Set<string>} */
const vendored = new Set();

/** @param {string} specifier */
const chunkNameOf = (specifier) => specifier.replace('@', '').replaceAll('/', '-');

/** Where the code in dist/lib/ finds a package. @param {string} specifier */
function locate(specifier) {
  const name = /^(@[^/]+\/)?[^/]+/.exec(specifier)?.[0] ?? specifier;
  if (isBuiltin(specifier) || name in dependencies) return specifier;
  vendored.add(specifier);
  return `../vendor/${chunkNameOf(specifier)}.js`;
}

/**
 * Heavy packages get a build of their own. In the core's build, their use of zod would add to what every start loads.
 * @type {import('esbuild').Plugin}
 */
const packagesApart = {
  name: 'packages-apart',
  setup(plugin) {
    plugin.onResolve({ filter: /^[@a-z]/ }, ({ path, kind }) =>
      kind === 'entry-point' || INLINED.includes(path) ? undefined : { path: locate(path), external: true },
    );
  },
};

/** @satisfies {import('esbuild').BuildOptions} */
const shared = {
  absWorkingDir: root,
  bundle: true,
  platform: 'node',
  target: 'node20.19',
  define: { REINS_VERSION: JSON.stringify(version) },
  logLevel: 'warning',
  metafile: true,
  sourcemap: process.argv.includes('--source-maps') && 'external',
};

/** @param {string} folder @param {'commonjs' | 'module'} type */
const declareFormat = (folder, type) => writeFileSync(resolve(root, folder, 'package.json'), `{"type":"${type}"}\n`);

rmSync(resolve(root, 'dist'), { recursive: true, force: true });
const core = await build({
  ...shared,
  entryPoints: {
    program: 'src/cli/program.ts',
    'start-daemon': 'src/client/start-daemon.ts',
    'code-copy': 'src/client/code-copy.ts',
    index: 'src/index.ts',
    daemon: 'src/daemon/main.ts',
    worker: 'src/worker/main.ts',
    sandbox: 'src/worker/sandbox/main.ts',
    reference: 'src/commands/reference.ts',
  },
  outdir: 'dist/lib',
  format: 'esm',
  splitting: true,
  write: false,
  plugins: [inpageScripts, dashboardPage, oneCore, packagesApart],
});
mkdirSync(resolve(root, 'dist/lib'), { recursive: true });
for (const { path, text } of core.outputFiles) {
  // A worker is told where its package is with `import.meta.resolve`, which esbuild does not follow.
  writeFileSync(path, text.replace(/(?<=import\.meta\.resolve\(")[@a-z][^"]*/g, locate));
}
const vendor = await build({
  ...shared,
  entryPoints: Object.fromEntries([...vendored].sort().map((specifier) => [chunkNameOf(specifier), specifier])),
  outdir: 'dist/vendor',
  format: 'esm',
  splitting: true,
  sourcemap: false,
  // Only a package's ES modules can be split, and keep the names of their exports.
  mainFields: ['module', 'main'],
  // The CommonJS among them uses `__dirname`, and `require` for Node's own modules.
  define: { __dirname: 'import.meta.dirname' },
  banner: { js: "const require = process.getBuiltinModule('node:module').createRequire(import.meta.url);" },
});
copyFileSync(
  new URL(import.meta.resolve('@jitl/quickjs-wasmfile-release-sync/wasm')),
  resolve(root, 'dist/vendor/quickjs.wasm'),
);
declareFormat('dist', 'commonjs');
declareFormat('dist/lib', 'module');
declareFormat('dist/vendor', 'module');
/** @type {{ wordsOnSight(): object }} */
const { wordsOnSight } = await import(new URL('../dist/lib/reference.js', import.meta.url).href);
const client = await build({
  ...shared,
  entryPoints: ['src/cli/main.ts'],
  outfile: 'dist/cli.js',
  format: 'cjs',
  define: { ...shared.define, WORDS_ON_SIGHT: JSON.stringify(wordsOnSight()) },
  plugins: [
    {
      name: 'slow-path',
      setup: (plugin) =>
        plugin.onResolve({ filter: /\.ts$/ }, ({ kind, path }) =>
          kind === 'dynamic-import' ? { path: `./lib/${basename(path, '.ts')}.js`, external: true } : undefined,
        ),
    },
  ],
});
await build({
  ...shared,
  platform: 'browser',
  target: 'es2022',
  sourcemap: false,
  entryPoints: ['src/extension/worker.ts'],
  outfile: 'dist/extension/worker.js',
});
const manifest = JSON.parse(readFileSync(resolve(root, 'src/extension/manifest.json'), 'utf8'));
// A manifest's version may hold only numbers.
const versioned = { ...manifest, version: version.replace(/[-+].*/, '') };
writeFileSync(resolve(root, 'dist/extension/manifest.json'), JSON.stringify(versioned));
[client, core, vendor].forEach(noteBundled);
writeFileSync(resolve(root, 'dist/THIRD-PARTY-LICENSES.txt'), licencesOf([...bundled]));
// The launcher reads this.
writeFileSync(resolve(root, 'dist/version'), version);
chmodSync(resolve(root, 'dist/cli.js'), 0o755);

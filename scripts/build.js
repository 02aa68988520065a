// Builds dist/: the small CommonJS client, which Node starts fastest, and everything else as split ES modules.
import { chmodSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, relative, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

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

/** @param {string} folder */
function licenceOf(folder) {
  const { name, version: itsVersion } = JSON.parse(readFileSync(resolve(folder, 'package.json'), 'utf8'));
  const files = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)/i.test(file));
  if (!files.length) throw new Error(`${name} is bundled, but has no licence file to ship.`);
  const texts = files.map((file) => readFileSync(resolve(folder, file), 'utf8').trim());
  return [`== ${name} ${itsVersion} ==`, ...texts].join('\n\n');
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

/** These run before the core has loaded, or on a thread without it. */
const WITHOUT_CORE = /(daemon.main|start-daemon|read.convert)\.ts$/;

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

/** @satisfies {import('esbuild').BuildOptions} */
const shared = {
  absWorkingDir: root,
  bundle: true,
  platform: 'node',
  target: 'node20.19',
  define: { REINS_VERSION: JSON.stringify(version) },
  logLevel: 'warning',
  metafile: true,
};

/** @param {string} file @param {'commonjs' | 'module'} type */
const declareFormat = (file, type) =>
  writeFileSync(resolve(root, dirname(file), 'package.json'), `{"type":"${type}"}\n`);

rmSync(resolve(root, 'dist'), { recursive: true, force: true });
const results = await Promise.all([
  build({
    ...shared,
    entryPoints: ['src/cli/main.ts'],
    outfile: 'dist/cli.js',
    format: 'cjs',
    plugins: [
      {
        name: 'slow-path',
        setup: (plugin) =>
          plugin.onResolve({ filter: /\.ts$/ }, ({ kind, path }) =>
            kind === 'dynamic-import' ? { path: `./lib/${basename(path, '.ts')}.js`, external: true } : undefined,
          ),
      },
    ],
  }),
  build({
    ...shared,
    entryPoints: {
      program: 'src/cli/program.ts',
      'start-daemon': 'src/client/start-daemon.ts',
      index: 'src/index.ts',
      daemon: 'src/daemon/main.ts',
      reference: 'src/commands/reference.ts',
    },
    outdir: 'dist/lib',
    format: 'esm',
    splitting: true,
    external: Object.keys(dependencies).filter((name) => !INLINED.includes(name)),
    plugins: [inpageScripts, dashboardPage, oneCore],
  }),
]);
results.forEach(noteBundled);
writeFileSync(resolve(root, 'dist/THIRD-PARTY-LICENSES.txt'), `${[...bundled].sort().map(licenceOf).join('\n\n')}\n`);
// The launcher reads this.
writeFileSync(resolve(root, 'dist/version'), version);
declareFormat('dist/cli.js', 'commonjs');
declareFormat('dist/lib/daemon.js', 'module');
chmodSync(resolve(root, 'dist/cli.js'), 0o755);

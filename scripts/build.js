// Builds dist/: the small CommonJS client, which Node starts fastest, and everything else as split ES modules.
import { chmodSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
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
 * `import source from 'inpage:NAME'` gives src/inpage/NAME.ts as the text of a script whose exports are `exports`.
 * @type {import('esbuild').Plugin}
 */
const inpageScripts = {
  name: 'inpage',
  setup(plugin) {
    plugin.onResolve({ filter: /^inpage:/ }, ({ path }) => ({ path: path.slice(7), namespace: 'inpage' }));
    plugin.onLoad({ filter: /./, namespace: 'inpage' }, async ({ path }) => {
      const result = await build({
        absWorkingDir: root,
        metafile: true,
        entryPoints: [resolve(root, 'src/inpage', `${path}.ts`)],
        bundle: true,
        write: false,
        minify: true,
        format: 'iife',
        globalName: 'exports',
        target: 'es2022',
      });
      noteBundled(result);
      return { contents: result.outputFiles[0]?.text, loader: 'text' };
    });
  },
};

/**
 * `import source from 'dashboard:FILE'` gives src/dashboard/page/FILE, bundled for a browser, as text.
 * @type {import('esbuild').Plugin}
 */
const dashboardPage = {
  name: 'dashboard',
  setup(plugin) {
    plugin.onResolve({ filter: /^dashboard:/ }, ({ path }) => ({ path: path.slice(10), namespace: 'dashboard' }));
    plugin.onLoad({ filter: /./, namespace: 'dashboard' }, async ({ path }) => {
      const result = await build({
        absWorkingDir: root,
        metafile: true,
        entryPoints: [resolve(root, 'src/dashboard/page', path)],
        bundle: true,
        write: false,
        minify: true,
        target: 'es2022',
      });
      noteBundled(result);
      return { contents: result.outputFiles[0]?.text, loader: 'text' };
    });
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
      start: 'src/daemon/start.ts',
      index: 'src/index.ts',
      daemon: 'src/daemon/main.ts',
      reference: 'src/commands/reference.ts',
    },
    outdir: 'dist/lib',
    format: 'esm',
    splitting: true,
    external: Object.keys(dependencies).filter((name) => !INLINED.includes(name)),
    plugins: [inpageScripts, dashboardPage],
  }),
]);
results.forEach(noteBundled);
writeFileSync(resolve(root, 'dist/THIRD-PARTY-LICENSES.txt'), `${[...bundled].sort().map(licenceOf).join('\n\n')}\n`);
// The launcher reads this.
writeFileSync(resolve(root, 'dist/version'), version);
declareFormat('dist/cli.js', 'commonjs');
declareFormat('dist/lib/daemon.js', 'module');
chmodSync(resolve(root, 'dist/cli.js'), 0o755);

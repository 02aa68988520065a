// Builds dist/: the small CommonJS client, which Node starts fastest, and everything else as split ES modules.
import { chmodSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const root = fileURLToPath(new URL('..', import.meta.url));
/** @type {{ dependencies: Record<string, string>, version: string }} */
const { dependencies, version } = JSON.parse(readFileSync(resolve(root, 'package.json'), 'utf8'));

/** Loaded at every start of the daemon, where one file is much quicker than a hundred. */
const INLINED = ['zod'];

/**
 * `import source from 'inpage:NAME'` gives src/inpage/NAME.ts as the text of a script whose exports are `exports`.
 * @type {import('esbuild').Plugin}
 */
const inpageScripts = {
  name: 'inpage',
  setup(plugin) {
    plugin.onResolve({ filter: /^inpage:/ }, ({ path }) => ({ path: path.slice(7), namespace: 'inpage' }));
    plugin.onLoad({ filter: /./, namespace: 'inpage' }, async ({ path }) => {
      const { outputFiles } = await build({
        entryPoints: [resolve(root, 'src/inpage', `${path}.ts`)],
        bundle: true,
        write: false,
        minify: true,
        format: 'iife',
        globalName: 'exports',
        target: 'es2022',
      });
      return { contents: outputFiles[0]?.text, loader: 'text' };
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
};

/** @param {string} file @param {'commonjs' | 'module'} type */
const declareFormat = (file, type) =>
  writeFileSync(resolve(root, dirname(file), 'package.json'), `{"type":"${type}"}\n`);

rmSync(resolve(root, 'dist'), { recursive: true, force: true });
await Promise.all([
  build({
    ...shared,
    entryPoints: ['src/cli/main.ts'],
    outfile: 'dist/cli.js',
    format: 'cjs',
    plugins: [
      {
        name: 'slow-path',
        setup: (plugin) =>
          plugin.onResolve({ filter: /slow-path\.ts$/ }, () => ({ path: './lib/slow-path.js', external: true })),
      },
    ],
  }),
  build({
    ...shared,
    entryPoints: {
      'slow-path': 'src/cli/slow-path.ts',
      daemon: 'src/daemon/main.ts',
      reference: 'src/commands/reference.ts',
    },
    outdir: 'dist/lib',
    format: 'esm',
    splitting: true,
    external: Object.keys(dependencies).filter((name) => !INLINED.includes(name)),
    plugins: [inpageScripts],
  }),
]);
declareFormat('dist/cli.js', 'commonjs');
declareFormat('dist/lib/daemon.js', 'module');
chmodSync(resolve(root, 'dist/cli.js'), 0o755);

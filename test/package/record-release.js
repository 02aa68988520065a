// `node test/package/record-release.js FOLDER` writes the lists in released/ from the checkout in FOLDER,
// which `npm run prepare` has built.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { readCommandLine, readLibrary, readTools, readTypes } from './surface.js';

const root = resolve(process.argv[2] ?? '.');
const home = mkdtempSync(join(tmpdir(), 'rt-'));
const env = { HOME: home, USERPROFILE: home };
const [errorCodeTable] = /EXIT_CODES[^}]*/.exec(readFileSync(join(root, 'dist/types/base/errors.d.ts'), 'utf8'));
const lists = {
  'command-line': await readCommandLine(root),
  tools: await readTools(root, env),
  library: await readLibrary(root, env, errorCodeTable.match(/\w+(?=: \d)/g)),
  types: await readTypes(root),
};
rmSync(home, { recursive: true });
for (const [name, facts] of Object.entries(lists)) {
  const lines = Object.entries(facts).map(([subject, list]) => `  ${JSON.stringify(subject)}: ${JSON.stringify(list)}`);
  writeFileSync(new URL(`released/${name}.json`, import.meta.url), `{\n${lines.join(',\n')}\n}\n`);
}

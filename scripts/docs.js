// Writes the generated docs. With --check it fails instead if any is stale.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';

/** @type {{ generatedFiles(): Record<string, string> }} */
const { generatedFiles } = await import(new URL('../dist/lib/reference.js', import.meta.url).href);

for (const [path, content] of Object.entries(generatedFiles())) {
  const file = new URL(`../${path}`, import.meta.url);
  if (!process.argv.includes('--check')) writeFileSync(file, content);
  else if (!existsSync(file) || readFileSync(file, 'utf8') !== content) {
    console.error(`${path} is stale. Run \`npm run docs\`.`);
    process.exitCode = 1;
  }
}

// The licences that have to ship with the code that the build copies from other packages.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

/** Stands in for a licence file that a package lacks. @param {string} folder @param {string} license */
function statedLicence(folder, license) {
  if (license === 'Apache-2.0') return 'Licensed under the Apache License 2.0, whose text is in the file LICENSE.';
  const readme = join(folder, 'README.md');
  const text = existsSync(readme) ? readFileSync(readme, 'utf8') : '';
  const [mit] = /Copyright[^\n]*\s+Permission is hereby granted.*?DEALINGS\s+IN\s+THE\s+SOFTWARE\./s.exec(text) ?? [];
  if (!mit) throw new Error(`${folder} is bundled, but has no licence to ship.`);
  return mit;
}

/** Code that a package has itself bundled, without its licence. @type {Record<string, string[]>} */
const INNER_LICENCES = {
  unpdf: [
    'It holds PDF.js, Copyright Mozilla Foundation, under the Apache License 2.0, whose text is in the file LICENSE.',
  ],
};

/** @param {string} folder */
function licenceOf(folder) {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  const texts = readdirSync(folder)
    .filter((file) => /^(licen[cs]e|notice)/i.test(file))
    .map((file) => readFileSync(join(folder, file), 'utf8').trim());
  return [
    `== ${name} ${version} ==`,
    ...(texts.length ? texts : [statedLicence(folder, license)]),
    ...(INNER_LICENCES[name] ?? []),
  ].join('\n\n');
}

/** @param {string[]} folders The folders of the bundled packages. */
export const licencesOf = (folders) => `${[...new Set(folders.map(licenceOf))].sort().join('\n\n')}\n`;

// Writes the library's declarations into dist/types, after a build. The types that derive from the commands are spelt
// out, with their help, so they read well in an editor and import nothing.
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import ts from 'typescript';

/** @typedef {{ help?: string, fields?: Record<string, Help> }} Help */

const root = fileURLToPath(new URL('..', import.meta.url));
/** @type {{ libraryHelp(): Record<string, Help> }} */
const { libraryHelp } = await import(new URL('../dist/lib/reference.js', import.meta.url).href);

const AS_WRITTEN = ['index', 'library/api', 'base/errors'];
const SPELT_OUT = 'library/shapes';

const config = ts.readConfigFile(resolve(root, 'tsconfig.json'), ts.sys.readFile).config;
const { options, fileNames } = ts.parseJsonConfigFileContent(config, ts.sys, root);
const program = ts.createProgram(
  [resolve(root, 'src/index.ts'), ...fileNames.filter((name) => name.endsWith('.d.ts'))],
  { ...options, noEmit: false, declaration: true, emitDeclarationOnly: true },
);
const checker = program.getTypeChecker();

/** @param {string} name */
const sourceOf = (name) => /** @type {ts.SourceFile} */ (program.getSourceFile(resolve(root, 'src', `${name}.ts`)));

/** @param {string} name @param {string} text */
function write(name, text) {
  const path = resolve(root, 'dist/types', `${name}.d.ts`);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text.replace(/\.ts(?=['"];$)/gm, '.js'));
}

/** @param {ts.Type} type @param {ts.Type[]} outer The types that it is inside of. @param {Help} [help] */
function spellObject(type, outer, help) {
  const indent = '  '.repeat(outer.length);
  const members = checker.getPropertiesOfType(type).map((property) => {
    const own = help?.fields?.[property.name];
    const comment = own?.help ?? ts.displayPartsToString(property.getDocumentationComment(checker));
    const name = /^[a-z_]\w*$/i.test(property.name) ? property.name : JSON.stringify(property.name);
    const mark = property.flags & ts.SymbolFlags.Optional ? '?' : '';
    const line = `${name}${mark}: ${spell(checker.getTypeOfSymbol(property), outer, own)};`;
    return comment ? `/** ${comment.replaceAll('*/', '*\\/')} */\n${indent}${line}` : line;
  });
  for (const { keyType, type: value } of checker.getIndexInfosOfType(type))
    members.push(`[key: ${checker.typeToString(keyType)}]: ${spell(value, outer)};`);
  if (!members.length) return 'Record<string, never>';
  return `{\n${members.map((member) => `${indent}${member}\n`).join('')}${indent.slice(2)}}`;
}

/** @param {ts.Type} type @param {ts.Type[]} outer @param {Help} [help] @returns {string} */
function spell(type, outer, help) {
  if (outer.includes(type) || type.flags & ts.TypeFlags.Any || type.getCallSignatures().length) return 'unknown';
  if (type.isUnion()) {
    const members = new Set(type.types.map((member) => spell(member, outer, help)));
    return [...members].join(' | ').replace('false | true', 'boolean');
  }
  if (!(type.flags & (ts.TypeFlags.Object | ts.TypeFlags.Intersection))) return checker.typeToString(type);
  const inside = [...outer, type];
  if (!checker.isArrayType(type) && !checker.isTupleType(type)) return spellObject(type, inside, help);
  const items = checker.getTypeArguments(/** @type {ts.TypeReference} */ (type)).map((item) => spell(item, inside));
  return checker.isTupleType(type) ? `[${items.join(', ')}]` : `Array<${items[0]}>`;
}

/** Leaves out the commands that have no method, and so no help. @param {ts.Type} type @param {Help} help */
function spellCommands(type, { fields = {} }) {
  const members = Object.entries(fields).map(([name, own]) => {
    const shape = checker.getTypeOfSymbol(/** @type {ts.Symbol} */ (type.getProperty(name)));
    if (shape.flags & ts.TypeFlags.Never) throw new Error(`The types of the command ${name} cannot be derived.`);
    return `  /** ${own.help?.replaceAll('*/', '*\\/')} */\n  ${name}: ${spell(shape, [type], own)};\n`;
  });
  return `{\n${members.join('')}}`;
}

for (const name of AS_WRITTEN) program.emit(sourceOf(name), (_, text) => write(name, text), undefined, true);

const help = libraryHelp();
const exported = checker.getExportsOfModule(
  /** @type {ts.Symbol} */ (checker.getSymbolAtLocation(sourceOf(SPELT_OUT))),
);
const declarations = exported.map((symbol) => {
  const type = checker.getDeclaredTypeOfSymbol(symbol);
  const own = help[symbol.name];
  const text = own && symbol.name === 'Commands' ? spellCommands(type, own) : spell(type, [], own);
  return `export interface ${symbol.name} ${text}\n`;
});
write(SPELT_OUT, declarations.join('\n'));

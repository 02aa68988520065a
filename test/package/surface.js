// Reads what programs can depend on in a built Reins, from its outside, as facts by subject:
// `{ "command click": ["--button", "--button = left", …] }`. A fact that starts with `needs` is a demand on the caller.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';

const TOOL_PREFIXES = ['browser_', 'agent_browser_'];

const load = (root, path) => import(pathToFileURL(join(root, path)).href);
const codeIn = (text = '') => [...text.matchAll(/`([^`]+)`/g)].map(([, code]) => code.replaceAll('\\|', '|'));
const rowsIn = (text) => (text.match(/^\| `.*/gm) ?? []).map((row) => row.slice(2, -2).split(' | '));

/** `usage` is such as `-b, --button left|right`. */
function optionFacts(usage) {
  const [, short, name, value] = /^(?:(-\w), )?(\S+)(?: (.+))?$/.exec(usage);
  const choices = value?.includes('|') ? value.split('|') : [];
  return [
    value ? `${name} VALUE` : name,
    ...(short ? [`${short} is ${name}`] : []),
    ...choices.map((choice) => `${name} = ${choice}`),
  ];
}

function commandFacts(section) {
  const [, words, synopsis] = /^([a-z][\w -]*?)((?: [[A-Z].*)?)\n/.exec(section);
  const rows = rowsIn(section).map(([usage, meaning]) => ({ usage: codeIn(usage)[0], meaning }));
  const positionals = (synopsis.match(/\S+/g) ?? []).flatMap((word, index) => {
    const name = `argument ${index + 1}`;
    const choices = /: ([\w-]+(?:, [\w-]+)+)$/.exec(rows[index].meaning)?.[1].split(', ') ?? [];
    return [
      `${name} is ${rows[index].usage}`,
      ...(word.startsWith('[') ? [] : [`needs ${name}`]),
      ...(word.includes('...') ? [`${name} repeats`] : []),
      ...choices.map((choice) => `${name} = ${choice}`),
    ];
  });
  const aliases = codeIn(/ Also (`.*`)\.$/m.exec(section)?.[1]).map((alias) => `alias ${alias}`);
  const options = rows.filter(({ usage }) => usage.startsWith('-')).flatMap(({ usage }) => optionFacts(usage));
  return [`command ${words}`, [...aliases, ...positionals, ...options]];
}

/** The reference has the rows that `--help` prints, and takes one process where help would take one a command. */
export async function readCommandLine(root) {
  const pages = (await load(root, 'dist/lib/reference.js')).generatedFiles();
  const commands = pages['docs/commands.md'].split(/^### /m).slice(1).map(commandFacts);
  const settings = rowsIn(pages['docs/settings.md']).map(([usage, key, variables]) => [
    `setting ${codeIn(key)[0]}`,
    [...optionFacts(codeIn(usage)[0]), ...codeIn(variables), ...(key.includes('†') ? ["in a project's file"] : [])],
  ]);
  return Object.fromEntries([...commands, ...settings]);
}

async function listTools(root, env, prefix, profile) {
  const args = [join(root, 'dist/cli.js'), 'mcp', '--tool-prefix', prefix, '--tools', profile];
  const client = new Client({ name: 'test', version: '1' });
  await client.connect(new StdioClientTransport({ command: process.execPath, args, env, cwd: env.HOME }));
  try {
    return (await client.listTools()).tools;
  } finally {
    await client.close();
  }
}

const fieldFacts = ({ properties = {}, required = [] }) => [
  ...Object.entries(properties).flatMap(([name, field]) => [
    ...[field, ...(field.anyOf ?? [])].flatMap(({ type = [] }) => type).map((type) => `${name}: ${type}`),
    ...(field.type || field.anyOf ? [] : [name]),
    ...(field.enum ?? field.items?.enum ?? []).map((choice) => `${name} = ${choice}`),
  ]),
  ...required.map((name) => `needs ${name}`),
];

export async function readTools(root, env) {
  const commands = await readCommandLine(root);
  const profiles = commands['command mcp'].flatMap((fact) => /^--tools = (.*)/.exec(fact)?.[1] ?? []);
  const facts = {};
  for (const prefix of TOOL_PREFIXES) {
    for (const profile of profiles) {
      for (const { name, inputSchema } of await listTools(root, env, prefix, profile)) {
        const known = facts[`tool ${name}`] ?? [];
        facts[`tool ${name}`] = [...new Set([...known, ...fieldFacts(inputSchema), `in ${profile}`])];
      }
    }
  }
  return facts;
}

/** A build does not list its error codes, so it is asked about each of `errorCodes`. */
export async function readLibrary(root, env, errorCodes) {
  const { exports, bin } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
  const library = await load(root, exports['.'].default);
  const browser = await library.connect({ env, cwd: env.HOME });
  await browser.dispose();
  return {
    'package paths': Object.keys(exports),
    'package programs': Object.keys(bin),
    'package exports': Object.keys(library),
    'library methods': Reflect.ownKeys(browser).map(String),
    ...Object.fromEntries(
      errorCodes.map((code) => [`error ${code}`, [`exit ${new library.ReinsError(code, '').exitCode}`]]),
    ),
  };
}

/** The exported types and their keys. Those of a command's output are the keys of its `--json` data. */
export async function readTypes(root) {
  const { default: ts } = await import('typescript');
  const entry = join(root, 'dist/types/index.d.ts');
  const program = ts.createProgram([entry], { strict: true, module: ts.ModuleKind.NodeNext, types: [] });
  const checker = program.getTypeChecker();
  const membersOf = (type) => checker.getPropertiesOfType(type).map((key) => [key.name, checker.getTypeOfSymbol(key)]);

  function keysOf(type, path) {
    if (type.isUnion()) return type.types.flatMap((member) => keysOf(member, path));
    if (!(type.flags & ts.TypeFlags.Object)) return [];
    // The keys inside a type with a name, such as `Report`, are listed under that name.
    if (path && type.isClassOrInterface()) return [];
    const items = checker.getIndexInfosOfType(type).flatMap((index) => keysOf(index.type, `${path}*.`));
    if (checker.isArrayLikeType(type)) return items;
    return [...items, ...membersOf(type).flatMap(([key, value]) => [path + key, ...keysOf(value, `${path}${key}.`)])];
  }

  const exported = checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(entry)));
  const entries = exported.flatMap((symbol) => {
    const type = checker.getDeclaredTypeOfSymbol(symbol);
    if (symbol.name === 'Commands') return membersOf(type).map(([name, shape]) => [`Commands.${name}`, shape]);
    return [[symbol.name, type]];
  });
  return Object.fromEntries(entries.map(([name, type]) => [`type ${name}`, [...new Set(keysOf(type, ''))]]));
}

/** What would break a program that was written for `released`. Additions do not, unless they are demands. */
export function breaches(released, built) {
  const isDemand = (fact) => fact.startsWith('needs ');
  return Object.entries(released).flatMap(([subject, facts]) => {
    const now = built[subject];
    if (!now) return [`${subject} is gone`];
    return [
      ...facts.filter((fact) => !isDemand(fact) && !now.includes(fact)).map((fact) => `${subject} lost ${fact}`),
      ...now.filter((fact) => isDemand(fact) && !facts.includes(fact)).map((fact) => `${subject} now ${fact}`),
    ];
  });
}

export const releasedList = (name) =>
  JSON.parse(readFileSync(new URL(`released/${name}.json`, import.meta.url), 'utf8'));

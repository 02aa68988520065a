// Programs keep working: the build has everything that the release had.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { ROOT } from '../support/programs.js';
import { test } from '../support/reins.js';
import { breaches, readCommandLine, readLibrary, readTools, releasedList } from './surface.js';

const subjectsOf = (list, kind) =>
  Object.entries(releasedList(list)).flatMap(([subject, facts]) =>
    subject.startsWith(`${kind} `) ? [[subject.slice(kind.length + 1), facts]] : [],
  );

test('every released command and setting is there, with its aliases, arguments and options', async () => {
  expect(breaches(releasedList('command-line'), await readCommandLine(ROOT))).toEqual([]);
});

test('every released MCP tool is there, with its fields and in its profiles', async ({ alone }) => {
  expect(breaches(releasedList('tools'), await readTools(ROOT, alone.env))).toEqual([]);
});

test('every released export, method and error code is there, with its exit code', async ({ alone }) => {
  const errorCodes = subjectsOf('library', 'error').map(([code]) => code);
  expect(breaches(releasedList('library'), await readLibrary(ROOT, alone.env, errorCodes))).toEqual([]);
});

test.for(['REINS_', 'AGENT_BROWSER_'])('every released variable is read, as %s…', async (prefix, { alone, site }) => {
  const { properties } = JSON.parse(readFileSync(join(ROOT, 'reins.schema.json'), 'utf8'));
  const special = { config: alone.file('config.json', '{}'), plugins: '[]', remote: site.origin };
  const sampleFor = (key) => {
    const schema = properties[key]?.anyOf?.[0] ?? properties[key];
    const { enum: choices, minimum, type } = schema?.items ?? schema ?? {};
    return String(special[key] ?? choices?.[0] ?? { boolean: 'true', object: '{}' }[type] ?? (minimum || 1));
  };
  const settings = subjectsOf('command-line', 'setting').map(([key, facts]) => [
    key,
    facts.filter((fact) => /^[A-Z_]+$/.test(fact)),
  ]);
  // A setting may have several variables, and a run can show only one of them as its source.
  for (let turn = 0; settings.some(([, variables]) => variables[turn]); turn++) {
    const given = settings.flatMap(([key, { [turn]: name }]) => (name ? [[key, name.replace('REINS_', prefix)]] : []));
    const env = { REINS_DASHBOARD_PORT: undefined, REINS_EXECUTABLE_PATH: undefined };
    for (const [key, name] of given) env[name] = sampleFor(key);
    const json = env[`${prefix}JSON`] ? [] : ['--json'];
    const shown = JSON.parse(await alone.ok(...json, 'config', 'show', { env })).data.settings;
    expect(given.map(([key]) => [key, shown[key]?.source])).toEqual(given);
  }
});

test('a removal or a new demand is a breach, and an addition is not', () => {
  const released = { 'command click': ['--human', 'needs argument 1'], 'command back': [] };
  expect(breaches(released, { 'command click': ['--human', '--slow'], 'command back': [], 'command up': [] })).toEqual(
    [],
  );
  expect(breaches(released, { 'command click': ['needs argument 1', 'needs argument 2'] })).toEqual([
    'command click lost --human',
    'command click now needs argument 2',
    'command back is gone',
  ]);
});

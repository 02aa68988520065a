import fc from 'fast-check';
import { expect, test } from 'vitest';
import { FAMILIES } from '../../src/commands/registry.ts';
import { helpFor } from '../../src/pipeline/command-line/help.ts';
import { parse } from '../../src/pipeline/command-line/parse.ts';
import { validate } from '../../src/pipeline/validate.ts';

const COMMANDS = FAMILIES.flatMap(({ commands }) => Object.values(commands));
const read = (...words) => parse(words, COMMANDS);
const hintFor = (...words) => {
  try {
    read(...words);
  } catch (error) {
    return `${error.exitCode} ${error.hint}`;
  }
};
const split = (line) => line.match(/"[^"]*"|'[^']*'|\S+/g).map((word) => word.replace(/^(["'])(.*)\1$/, '$2'));

test.for(COMMANDS.map((command) => [command.words, command]))(
  '%s has help, and its examples are valid',
  ([words, command]) => {
    expect(helpFor(words.split(' '), FAMILIES)).toContain(command.summary);
    expect(command.examples.length).toBeGreaterThan(0);
    for (const example of command.examples) {
      const call = read(...split(example.replace(/ [<>|] .*/, '')));
      validate(call.command, call.input, { cwd: '/', env: {} });
    }
  },
);

test('settings go before or after the name, and a short option after it is the command’s own', () => {
  expect(read('--session', 'a', '-t', 'docs', 'wait', '-t', 'Done', '--json', '--timeout=5s')).toMatchObject({
    options: { session: 'a', tab: 'docs', json: true, timeout: '5s' },
    input: { text: 'Done' },
  });
  expect(read('snapshot', '-ic', '--no-report').input).toEqual({ interactive: true, compact: true });
  expect(read('--json', 'false', 'fill', '#a', 'true')).toMatchObject({
    options: { json: false },
    input: { text: 'true' },
  });
});

test('any text reaches fill as it is, after -- if it is shaped like an option', () => {
  fc.assert(
    fc.property(fc.oneof(fc.string({ unit: 'grapheme' }), fc.stringMatching(/^-{0,3}[ a-z0-9=-]{0,5}$/)), (text) => {
      expect(read('fill', '#a', '--', text).input.text).toBe(text);
      if (!/^--?[a-z]|^--$/i.test(text)) expect(read('fill', '#a', text).input.text).toBe(text);
    }),
  );
});

test('any words give a call or a usage error', () => {
  const word = fc.oneof(
    fc.constantFrom(
      'get',
      'text',
      'tab',
      'find',
      'nth',
      '--json',
      '-i',
      '--',
      '--session',
      '--help',
      '--x=1',
      '__proto__',
      'constructor',
    ),
    fc.string(),
  );
  fc.assert(fc.property(fc.array(word, { maxLength: 6 }), (words) => (hintFor(...words) ?? '2').startsWith('2')));
});

test('a typo or another tool’s verb gets the right command', () => {
  expect(hintFor('clik')).toMatch(/reins click/);
  expect(hintFor('get', 'txt')).toMatch(/reins get text/);
  expect(hintFor('go_to', 'x')).toMatch(/reins open/);
  expect(hintFor('act', 'hover')).toMatch(/reins hover/);
  expect(hintFor('browser_double_click')).toMatch(/reins dblclick/);
  expect(hintFor('buy the cheapest anvil')).toMatch(/reins chat "buy/);
  expect(hintFor('click @e3')).toMatch(/reins click @e3/);
  expect(hintFor('open', '--headless')).toMatch(/unless --headed/);
  expect(hintFor('screenshot', '--ful')).toMatch(/--full/);
});

test('a list may come with spaces in place of its commas, as PowerShell passes it on', () => {
  for (const list of ['core,network', 'core network', 'core, network'])
    expect(read('mcp', '--tools', list).input.tools).toEqual(['core', 'network']);
  expect(read('--extension', 'My Extension', 'open').options.extensions).toEqual(['My Extension']);
});

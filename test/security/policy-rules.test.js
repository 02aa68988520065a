import fc from 'fast-check';
import { expect, test } from 'vitest';
import { COMMANDS } from '../../src/commands/registry.ts';
import { allPolicyNames, policyNamesOf } from '../../src/pipeline/checks/policy.ts';
import { validate } from '../../src/pipeline/validate.ts';
import { POLICY_CATEGORIES } from '../../src/security/categories.ts';
import { judge, parsePolicy } from '../../src/security/policy.ts';
import { callOf } from '../support/every-command.js';

const KNOWN = allPolicyNames(COMMANDS);
const policyOf = (fields) => parsePolicy(typeof fields === 'string' ? fields : JSON.stringify(fields), 'p.json', KNOWN);

function powersOf({ command, input }) {
  const { policy } = command;
  return Array.isArray(policy) ? policy : policy.of(validate(command, input, { cwd: '/', env: {} }));
}

function outcomeOf(fields, line) {
  const call = callOf(line.split(' '));
  return judge(policyOf(fields), { powers: powersOf(call), names: policyNamesOf(call.command, call.input) }).outcome;
}

test('deny outranks confirm, which outranks allow, for each power of an action', () => {
  const some = fc.subarray([...POLICY_CATEGORIES], { maxLength: 5 });
  const files = fc.record({
    allow: some,
    deny: some,
    confirm: some,
    default: fc.constantFrom('allow', 'deny', undefined),
  });
  fc.assert(
    fc.property(files, some, (file, powers) => {
      const rest = file.default ?? (file.allow.length ? 'deny' : 'allow');
      const each = powers.map(
        (power) => ['deny', 'confirm', 'allow'].find((list) => file[list].includes(power)) ?? rest,
      );
      const expected = ['deny', 'confirm'].find((outcome) => each.includes(outcome)) ?? 'allow';
      expect(judge(policyOf(file), { powers, names: [] }).outcome).toBe(expected);
    }),
  );
});

test("agent-browser's internal names work beside the categories", () => {
  const seen = `launch,close,navigate,back,evaluate,gettext,innerhtml,inputvalue,getattribute,url,title,count,boundingbox,styles,isvisible,getbyrole,nth,keyboard,wait,waitforurl,waitforloadstate,waitforfunction,tab_list,tab_new,tab_switch,cookies_get,cookies_set,storage_get,state_save,route,requests,har_start,viewport,mousemove,recording_start,webmcp_invoke`;
  expect(policyOf({ allow: seen.split(',') }).allow.size).toBe(36);
  for (const [fields, line, outcome] of [
    [{ deny: ['gettext'] }, 'get text h1', 'deny'],
    [{ deny: ['gettext'] }, 'get title', 'allow'],
    [{ deny: ['gettext'] }, 'cdp DOM.getDocument', 'deny'],
    [{ deny: ['evaluate'] }, 'wait --fn 1', 'deny'],
    [{ deny: [' Eval'] }, 'wait h1', 'allow'],
    [{ allow: ['wait'] }, 'wait --fn 1', 'deny'],
    [{ allow: ['waitforfunction'] }, 'wait --fn 1', 'allow'],
    [{ allow: ['getbyrole'], deny: ['click'] }, 'find role button click', 'deny'],
    [{ allow: ['evaluate'] }, 'cdp DOM.getDocument', 'deny'],
    [{ default: 'deny' }, 'close', 'allow'],
  ])
    expect(outcomeOf(fields, line), `${JSON.stringify(fields)} ${line}`).toBe(outcome);
});

test('a fault in the file is named, with its place', () => {
  expect(policyOf('{\r\n// no scripts\r\n"deny": ["eval",],}').deny).toEqual(new Set(['eval']));
  for (const [text, cause] of [
    ['{\n"deny": ["evall"]}', 'line 2, column 10: "evall" is not a category'],
    ['{"denied": ["eval"]}', 'unknown key "denied"'],
    ['{"deny": "eval"}', '"deny" must be a list'],
    ['{"deny": ["eval"], "deny": []}', 'given twice'],
    ['{"default": "ask"}', 'must be "allow" or "deny"'],
    ['["eval"]', 'must hold a JSON object'],
    ['', 'it is empty'],
  ])
    expect(() => policyOf(text)).toThrow(cause);
});

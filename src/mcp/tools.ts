// The tools that a server offers, derived from the command declarations.

import type { Tool as ListedTool } from '@modelcontextprotocol/server';
import { type Argument, arg } from '../base/argument.ts';
import { ReinsError } from '../base/errors.ts';
import { kebabCase, nearest, quote } from '../base/text.ts';
import { COMMAND } from '../commands/registry.ts';
import { mayBeSetByTool } from '../pipeline/checks/tool-settings.ts';
import { allPowersOf, type Command, isStdinFlag, parametersOf } from '../pipeline/command.ts';
import { parse } from '../pipeline/command-line/parse.ts';
import type { Call } from '../pipeline/execute.ts';
import { SETTING_ENTRIES } from '../settings/table.ts';
import { CLIENTS_OWN_FIELDS } from './clients.ts';

export interface Field {
  /** How the tool shows it. */
  argument: Argument;
  /** The command's parameter, or else the setting, that it gives. */
  key: string;
  /** Accepted, but left out of the list, which a model reads on every turn. */
  isUnlisted?: boolean;
  /** Turns its value into the parameter's. */
  toValue?(value: unknown): unknown;
  /** Makes its value into items of a list that several fields add to. */
  toItems?(value: unknown): unknown[];
}

export interface Tool {
  /** Without the prefix. */
  name: string;
  command: Command;
  fields: Record<string, Field>;
  /** Input that holds unless a field says otherwise. */
  preset?: Record<string, unknown>;
  /** A field that picks one of several commands with the same parameters. */
  switch?: { field: string; commands: Record<string, Command> };
}

const EXTRA_ARGS = arg.text('Further options, as on the command line').many().optional();
const SETTING_ARGUMENTS = new Map<string, Argument>(SETTING_ENTRIES.map(([key, { value }]) => [key, value]));

/** Undefined for a setting that a tool may not set. */
export function settingField(key: string, isUnlisted = false): Field | undefined {
  const argument = SETTING_ARGUMENTS.get(key);
  return argument && mayBeSetByTool(key) ? { argument, key, isUnlisted } : undefined;
}

/** Settings that belong with one command. All the others that a tool may set are accepted without being listed. */
const LISTED_SETTINGS = new Map([
  [COMMAND.open, ['session', 'headed']],
  [COMMAND.screenshot, ['annotate']],
]);

/** A script comes in pieces only because a shell splits it. */
const SHOWN_AS = new Map([[COMMAND.eval.args?.script, arg.text('The script').optional()]]);

export function toolFor(method: string, command: Command): Tool {
  const settings = [...SETTING_ARGUMENTS.keys()].flatMap((key) => {
    const field = settingField(key, !LISTED_SETTINGS.get(command)?.includes(key));
    return field ? [[key, field] as const] : [];
  });
  // A tool call has no standard input.
  const own = Object.entries(parametersOf(command)).filter(([key]) => !isStdinFlag(key));
  return {
    name: kebabCase(method).replaceAll('-', '_'),
    command,
    fields: Object.fromEntries([
      ...own.map(([key, argument]) => [key, { argument: SHOWN_AS.get(argument) ?? argument, key }]),
      ...settings.filter(([key]) => !own.some(([name]) => name === key)),
    ]),
  };
}

/** With `isBrief`, only what a model cannot guess from a field's name and type is described. */
function propertyOf(name: string, { argument, key }: Field, command: Command, isBrief: boolean) {
  const { help, kind, choices, fallback } = argument.traits;
  const schema = argument.jsonSchema();
  if (!isBrief) return { ...schema, description: help, default: kind === 'boolean' ? undefined : fallback };
  const { minimum: _, maximum: __, pattern: ___, ...bare } = schema;
  const isPlain = choices || /^(selector|url|text|path|script)$/.test(name) || !Object.hasOwn(command.args ?? {}, key);
  return isPlain ? bare : { ...bare, description: help };
}

export function describeTool({ name, command, fields }: Tool, prefix: string, isBrief: boolean): ListedTool {
  const listed = Object.entries(fields).filter(([, { isUnlisted }]) => !isUnlisted);
  const required = listed.filter(([, { argument }]) => !argument.traits.isOptional).map(([field]) => field);
  const properties = {
    ...Object.fromEntries(listed.map(([key, field]) => [key, propertyOf(key, field, command, isBrief)])),
    extraArgs: { ...EXTRA_ARGS.jsonSchema(), description: isBrief ? undefined : EXTRA_ARGS.traits.help },
  };
  const { summary, details, scope, effect, role } = command;
  const powers = allPowersOf(command);
  // Clients skip the user's approval for a read-only tool, so one that can run a script or replace a file is not.
  const mayWrite =
    effect === 'write' ||
    powers.includes('eval') ||
    Object.values(parametersOf(command)).some(({ traits }) => traits.kind === 'path');
  return {
    name: prefix + name,
    description: isBrief || !details ? summary : `${summary}. ${details}`,
    inputSchema: {
      type: 'object',
      properties,
      required: required.length ? required : undefined,
    } as ListedTool['inputSchema'],
    annotations: {
      readOnlyHint: !mayWrite,
      openWorldHint: powers.length > 0 || scope === 'tab' || scope === 'session' || role === 'runner',
    },
  };
}

/** Models often give one value for a list, or a number for a text. */
function conform(value: unknown, argument: Argument | undefined): unknown {
  if (argument?.traits.isMany && !Array.isArray(value)) return argument.read([String(value)]);
  return typeof value === 'number' && argument?.traits.kind === 'text' ? String(value) : value;
}

function commandFor({ command, fields, switch: choice }: Tool, given: Record<string, unknown>): Command {
  const picked = choice && fields[choice.field]?.argument.check(given[choice.field], choice.field);
  return choice?.commands[String(picked)] ?? command;
}

/** A field that the tool lacks is left out, with a warning, since a client may have added it. A misspelt one is refused. */
export function callOf(tool: Tool, given: Record<string, unknown>): Call & { warning?: string } {
  const { name, fields, preset } = tool;
  const command = commandFor(tool, given);
  const { extraArgs, ...typed } = given;
  const words = EXTRA_ARGS.check(extraArgs ?? undefined, 'extraArgs') ?? [];
  if (words.some((word) => word === '--help' || word === '-h'))
    throw new ReinsError('usage', 'extraArgs cannot ask for help.', { hint: 'Call the help tool.' });
  const { input, options } = parse([...command.words.split(' '), ...words], [command]);
  const parameters = parametersOf(command);
  const ignored: string[] = [];
  for (const [fieldName, value] of Object.entries(typed)) {
    const field = Object.hasOwn(fields, fieldName) ? fields[fieldName] : undefined;
    if (!field && SETTING_ARGUMENTS.has(fieldName))
      throw new ReinsError('denied', `Only whoever starts the server can set ${fieldName}. Nothing was done.`);
    if (!field) {
      const [guess] = nearest(fieldName, Object.keys(fields));
      if (guess)
        throw new ReinsError('usage', `The tool ${name} has no field ${quote(fieldName)}.`, {
          hint: `Did you mean ${guess}?`,
        });
      if (!CLIENTS_OWN_FIELDS.includes(fieldName)) ignored.push(quote(fieldName));
      continue;
    }
    if (value === null || value === undefined || fieldName === tool.switch?.field) continue;
    const { key, argument, toItems, toValue } = field;
    if (toItems) {
      input[key] = [input[key] ?? [], toItems(argument.check(value, fieldName))].flat();
      continue;
    }
    const target = Object.hasOwn(parameters, key) ? input : options;
    if (target[key] !== undefined) throw new ReinsError('usage', `${fieldName} is given twice.`);
    target[key] = toValue
      ? toValue(argument.check(value, fieldName))
      : conform(value, parameters[key] ?? SETTING_ARGUMENTS.get(key));
  }
  const known = [...Object.keys(fields).filter((key) => !fields[key]?.isUnlisted), 'extraArgs'];
  const warning = ignored.length ? `Ignored ${ignored.join(', ')}. The tool takes: ${known.join(', ')}.` : undefined;
  return { command, input: { ...preset, ...input }, options, warning };
}

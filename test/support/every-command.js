// For tests that are generated from the command declarations.
import { once } from 'node:events';
import { readdirSync, statSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { split } from 'shlex';
import { daemonAddress } from '../../src/base/home.ts';
import { COMMANDS, FAMILIES } from '../../src/commands/registry.ts';
import { parametersOf } from '../../src/pipeline/command.ts';
import { parse } from '../../src/pipeline/command-line/parse.ts';

export const METHODS = new Map(
  FAMILIES.flatMap(({ commands }) => Object.entries(commands).map(([name, each]) => [each, name])),
);

export const callOf = (words) => ({ words, ...parse(words, COMMANDS) });

/** The command's own examples, with every address turned to `url`. */
export function examplesOf(command, url) {
  return command.examples
    .filter((line) => !/ [|<>] |\$\(/.test(line))
    .map((line) => callOf(split(line)))
    .filter((call) => call.command === command)
    .map(({ words, input }) => {
      const kinds = Object.entries(parametersOf(command)).filter(([, { traits }]) => traits.kind === 'url');
      const addresses = kinds.flatMap(([key]) => input[key] ?? []);
      return callOf(words.map((word) => (addresses.includes(word) ? url : word)));
    });
}

/** Sends a command line as the CLI does, without the cost of a process for each. */
export async function sendWords(reins, argv, stdin = '') {
  const socket = connect(daemonAddress(reins.env, 'default').socket);
  await once(socket, 'connect');
  socket.write(`${JSON.stringify({ protocol: 1, argv, cwd: reins.home, env: reins.env })}\n`);
  socket.on('data', (chunk) => {
    if (String(chunk).includes('{"type":"stdin"}')) socket.write(`${JSON.stringify({ stdin })}\n`);
  });
  const heard = await text(socket);
  const messages = heard
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const progress = messages.flatMap((message) => (message.type === 'progress' ? message.text : [])).join('\n');
  return { progress, ...(messages.at(-1).type === 'reply' ? messages.at(-1) : await reins.run(...argv, { stdin })) };
}

/** All that Reins and its commands have written, without the browser's own scratch folders. */
export function filesIn(folder) {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (/^(reins-|\.?org\.chromium|\.?com\.google|\.(cache|config|local|pki)$)/.test(entry.name)) return [];
    if (entry.isDirectory()) return filesIn(path);
    return entry.isFile() && statSync(path, { throwIfNoEntry: false }) ? [path] : [];
  });
}

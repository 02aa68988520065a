// Sends a call to another machine's `reins serve`, with the files that it reads, and saves those that it makes.
import { once } from 'node:events';
import { appendFile, readFile, rm, stat, writeFile } from 'node:fs/promises';
import { request as httpRequest, type IncomingMessage } from 'node:http';
import { request as httpsRequest } from 'node:https';
import { basename, join } from 'node:path';
import { json } from 'node:stream/consumers';
import { messageOf, ReinsError, systemCodeOf } from '../../base/errors.ts';
import { reinsHome, resolvePath } from '../../base/home.ts';
import { printable } from '../../base/text.ts';
import { completeUrl } from '../../base/urls.ts';
import { stepsInJson } from '../../commands/families/program/batch-input.ts';
import type { Caller } from '../../pipeline/command.ts';
import type { Call } from '../../pipeline/execute.ts';
import type { Answer } from '../../pipeline/reply.ts';
import { validate } from '../../pipeline/validate.ts';
import type { Settings } from '../../settings/table.ts';
import { copyBeside, makeTemporaryFolder, safeFileName, writePrivate } from '../../store/files.ts';
import { checkOffered } from './offer.ts';
import {
  filesOf,
  MOST_FILE_BYTES,
  markOf,
  type RemoteAnswer,
  type RemoteCall,
  ROUTE,
  type SentFile,
} from './protocol.ts';
import { isBatch, stepsOf, swapPaths } from './steps.ts';

/** Beyond the command's own deadline, for the network and a browser's start. */
const GRACE_MS = 30_000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

const OWN_SIDE = new Set(['remote', 'remoteToken', 'caCert', 'downloadPath', 'config']);

async function post(call: RemoteCall, settings: Settings, limitMs: number, caller: Caller): Promise<RemoteAnswer> {
  const url = new URL(completeUrl(settings.remote ?? ''));
  if (!url.protocol.startsWith('http')) throw new ReinsError('usage', '--remote takes an http or https address.');
  url.pathname = url.pathname.replace(/\/$/, '') + ROUTE;
  const body = JSON.stringify(call);
  const headers = {
    authorization: `Bearer ${settings.remoteToken}`,
    'content-type': 'application/json',
    'content-length': Buffer.byteLength(body),
  };
  const signal = AbortSignal.any([
    AbortSignal.timeout(Math.min(limitMs, LONGEST_TIMER_MS)),
    ...(caller.signal ? [caller.signal] : []),
  ]);
  const ca = settings.caCert ? await readFile(settings.caCert) : undefined;
  try {
    const request = (url.protocol === 'https:' ? httpsRequest : httpRequest)(url, {
      method: 'POST',
      headers,
      signal,
      ca,
    }).end(body);
    const [response] = (await once(request, 'response')) as [IncomingMessage];
    const answer = (await json(response).catch(() => undefined)) as RemoteAnswer | undefined;
    if (!answer?.envelope || !Array.isArray(answer.files))
      throw new Error(`it answered HTTP ${response.statusCode}, and not as \`reins serve\` does`);
    return answer;
  } catch (error) {
    const neverSent =
      /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN)$/.test(systemCodeOf(error) ?? '') || /certificate/i.test(messageOf(error));
    const message = `No answer from ${url.origin}: ${messageOf(error)}.`;
    if (neverSent)
      throw new ReinsError('no_browser', message, {
        hint: 'Check the address, that `reins serve` runs there, and for a private certificate --ca-cert.',
      });
    throw new ReinsError('outcome_unknown', `${message} The command may or may not have run.`);
  }
}

/** Where the caller wants each slot that the command writes. */
type Wanted = Map<number, { path: string; appends: boolean }>;

/** The server never chooses where a file goes: only whether it fills a slot, or what a new file is called. */
async function save({ slot, name, content }: SentFile, wanted: Wanted, folder: string): Promise<string> {
  const bytes = Buffer.from(content, 'base64');
  const place = slot === undefined ? undefined : wanted.get(slot);
  if (place) {
    await (place.appends ? appendFile(place.path, bytes) : writePrivate(place.path, bytes));
    return place.path;
  }
  const scratch = await makeTemporaryFolder('remote');
  try {
    await writeFile(join(scratch, 'file'), bytes, { mode: 0o600 });
    return await copyBeside(join(scratch, 'file'), folder, safeFileName(name));
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

/** Puts a mark in place of each path, and reads the files that the call needs. */
async function pack(call: Call, { cwd, env }: Caller) {
  const slots: RemoteCall['slots'] = [];
  const paths: string[] = [];
  const marks = new Map<string, string>();
  const wanted: Wanted = new Map();
  let bytes = 0;
  for (const { path: typed, key, isRead } of stepsOf(call).flatMap(filesOf)) {
    const path = resolvePath(typed, cwd, env);
    if (!paths.includes(path)) {
      bytes += isRead ? (await stat(path)).size : 0;
      if (bytes > MOST_FILE_BYTES)
        throw new ReinsError(
          'limit_reached',
          `A remote call carries at most ${MOST_FILE_BYTES / 2 ** 20} MB of files.`,
        );
      paths.push(path);
      slots.push({ name: basename(path), content: isRead ? await readFile(path, 'base64') : undefined });
    }
    const slot = paths.indexOf(path);
    // Only what was added comes back, unless the file was sent or written whole.
    const appends = key === 'appendTo' && slots[slot]?.content === undefined && wanted.get(slot)?.appends !== false;
    if (!isRead) wanted.set(slot, { path, appends });
    marks.set(typed, markOf(slot));
  }
  return { input: swapPaths(call, marks).input, slots, wanted };
}

async function withSteps(call: Call, caller: Caller): Promise<Call> {
  if (!isBatch(call) || call.input.commands) return call;
  return { ...call, input: { ...call.input, commands: stepsInJson(await caller.readStdin()) } };
}

export async function sendRemote(asked: Call, caller: Caller, settings: Settings): Promise<Answer> {
  if (!settings.remoteToken)
    throw new ReinsError('no_credentials', '--remote needs a token.', {
      hint: "Set REINS_REMOTE_TOKEN to the server's.",
    });
  const { command, input: given, options: flags } = asked;
  const checked = validate(command, given, caller);
  const whole = await withSteps(asked, caller);
  checkOffered(whole);
  const { input, slots, wanted } = await pack(whole, caller);
  const options = Object.fromEntries(Object.entries(flags).filter(([key]) => !OWN_SIDE.has(key)));
  const stdin = given.stdin ? await caller.readStdin() : undefined;
  const limitMs = (command.deadlineMs?.(checked, settings) ?? settings.timeout) + GRACE_MS;
  const call = {
    command: command.words,
    input,
    options: { ...options, session: settings.session, tab: settings.tab },
    stdin,
    slots,
  };
  const { files, ...answer } = await post(call, settings, limitMs, caller);

  let text = JSON.stringify(answer);
  const inJson = (path: string) => JSON.stringify(path).slice(1, -1);
  for (const file of files) {
    const path = await save(file, wanted, settings.downloadPath ?? join(reinsHome(caller.env), 'downloads'));
    text = text.replaceAll(inJson(file.path), () => inJson(path));
  }
  const local = JSON.parse(text) as Answer;
  if (settings.json && caller.way === 'cli') {
    const { results } = ((isBatch(asked) && local.envelope.data) || {}) as { results?: unknown };
    return { ...local, stdout: `${printable(JSON.stringify(results ?? local.envelope))}\n`, stderr: '' };
  }
  return { ...local, stdout: printable(local.stdout), stderr: printable(local.stderr) };
}

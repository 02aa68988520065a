// Commands as a viewer may see them: without what was typed, and without output that may hold logins.

import { Emitter } from '../base/emitter.ts';
import type { ErrorCode, ReinsError } from '../base/errors.ts';
import { stateOf } from '../base/state.ts';
import { shorten } from '../base/text.ts';
import { formatReport } from '../page/report/report.ts';
import { type Command, keysOfKind, parametersOf, powersOf, reachOf } from '../pipeline/command.ts';
import { formatCall } from '../pipeline/format-call.ts';
import { maskForViewers } from '../pipeline/redact.ts';
import { PartialFailure, type Reply } from '../pipeline/reply.ts';
import type { CommandRun, Runtime } from '../pipeline/runtime.ts';
import type { PolicyCategory } from '../security/categories.ts';

const HIDDEN = '<hidden>';
const LONGEST_VALUE = 500;
const LONGEST_OUTPUT = 6000;
const LARGEST_DATA = 100_000;
const SENSITIVE_POWERS: PolicyCategory[] = ['state', 'network', 'eval'];

type Mask = <T>(value: T) => T;

export interface Started {
  id: string;
  session: string;
  tab: string | undefined;
  who: string | undefined;
  action: string;
  params: Record<string, unknown>;
  /** The action with its params, as on the command line. */
  line: string;
}

export interface Ended extends Started {
  success: boolean;
  ms: number;
  data: object | null;
  /** The reply as text, with its change report. */
  output: string;
}

function paramsOf(command: Command, input: Record<string, unknown>, mask: Mask) {
  const entries = Object.entries(parametersOf(command)).flatMap(([key, { traits }]) => {
    const value = input[key];
    if (value === undefined || value === traits.fallback) return [];
    const show = (each: unknown) => {
      if (traits.kind === 'secret' || typeof each === 'object') return HIDDEN;
      if (typeof each !== 'string') return each;
      // A password can be pressed a key at a time.
      if (/^keys?$/.test(key) && /^(shift\+)?(.|key.|digit.)$/iu.test(each)) return HIDDEN;
      return shorten(mask(each), LONGEST_VALUE).replace(/(?<=:\/\/)[^/\s]*@/, '');
    };
    return [[key, traits.isMany ? [value].flat().slice(0, 50).map(show) : show(value)] as const];
  });
  return Object.fromEntries(entries);
}

function mayShowOutput(command: Command, input: Record<string, unknown>): boolean {
  const hasSecret = keysOfKind(command, input, 'secret').length > 0 || input.stdin === true;
  const isOfSession = command.scope === 'tab' || command.scope === 'session';
  const isSensitive =
    command.output === 'private' ||
    reachOf(command, input) === 'machine' ||
    powersOf(command, input).some((power) => SENSITIVE_POWERS.includes(power));
  return isOfSession && !hasSecret && !isSensitive;
}

/** These errors quote a script, a field's text or another program, so their words may be as secret as the output. */
const WITHHELD: Partial<Record<ErrorCode, string>> = {
  evaluation_failed: 'The script threw an error.',
  not_verified: 'The control did not take the value.',
  usage: 'The command was given a value that it cannot use.',
  file_error: 'A file could not be read or written.',
  no_credentials: 'A password or a key is missing.',
  failed: 'The command failed.',
  internal: 'Reins itself failed.',
};

function reasonOf(error: ReinsError, isShown: boolean): string {
  const withheld = WITHHELD[error instanceof PartialFailure ? 'failed' : error.code];
  return isShown || !withheld ? error.message : `${withheld} The details are not shown here, as they may hold secrets.`;
}

function outcomeOf({ data, text, error, report }: Reply, isShown: boolean, mask: Mask) {
  const json = isShown && data ? JSON.stringify(data) : '';
  const failure = error && `✗ ${reasonOf(error, isShown)}`;
  const lines = [failure ?? (isShown && text), report && formatReport(report)].filter(Boolean);
  return {
    data: json && json.length <= LARGEST_DATA ? mask(JSON.parse(json) as object) : null,
    output: shorten(mask(shorten(lines.join('\n'), 2 * LONGEST_OUTPUT)), LONGEST_OUTPUT),
  };
}

/** Follows the runtime's commands from the first time that it is asked for. */
export const commandFeedOf = stateOf((runtime: Runtime) => {
  const feed = new Emitter<{ started: Started; ended: Ended }>();
  const describe = (run: CommandRun) => {
    const { id, command, input, session, tab, who } = run;
    const mask: Mask = (value) => maskForViewers(runtime, runtime.sessions.peek(session), value, run);
    const params = paramsOf(command, input, mask);
    const line = formatCall(command, params, (text) => text);
    return { mask, started: { id: String(id), session, tab, who, action: command.words, params, line } };
  };
  runtime.events.on('commandStarted', (event) => feed.emit('started', describe(event).started));
  runtime.events.on('commandEnded', (event) => {
    const { command, input, reply, ms } = event;
    const { mask, started } = describe(event);
    const outcome = outcomeOf(reply, mayShowOutput(command, input), mask);
    feed.emit('ended', { ...started, ...outcome, success: !reply.error, ms: Math.round(ms) });
  });
  return feed;
});

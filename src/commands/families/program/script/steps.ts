// Takes a script's steps through the pipeline, and keeps what its reply must tell of them.
import { ReinsError, toReinsError } from '../../../../base/errors.ts';
import type { Operation } from '../../../../base/operation.ts';
import { count } from '../../../../base/text.ts';
import { UnprintedViews } from '../../../../page/report/unprinted.ts';
import { checkAllowedInChat, isForChat } from '../../../../pipeline/checks/chat-limits.ts';
import type { BaseContext } from '../../../../pipeline/command.ts';
import { type Call, execute } from '../../../../pipeline/execute.ts';
import { describeCall } from '../../../../pipeline/format-call.ts';
import { failure, print, type Reply } from '../../../../pipeline/reply.ts';
import { isRecord } from '../../../../store/reading.ts';
import type { StepOutcome, Words } from '../../../../worker/sandbox/protocol.ts';
import { wordsOfSteps } from '../batch-input.ts';
import { stepCall } from '../step-call.ts';
import { ScriptNotices } from './notices.ts';

export interface StepRules {
  maxSteps: number;
  confined: boolean;
  /** Warnings that the script's own reply already has. */
  told: string[];
}

export interface Step {
  number: number;
  line: number | undefined;
  /** Its command line, without what it types. Undefined if it could not be parsed. */
  call?: string;
  error?: ReinsError;
}

const readStdin = () => Promise.reject(new ReinsError('usage', 'A step of a script has no standard input.'));

export class Steps {
  readonly taken: Step[] = [];
  readonly notices = new ScriptNotices();
  readonly views = new UnprintedViews();
  /** The session and tab that the last step named. */
  place: Call['options'] = {};
  readonly #context: BaseContext;
  readonly #rules: StepRules;

  constructor(context: BaseContext, rules: StepRules) {
    this.#context = context;
    this.#rules = rules;
  }

  /** Throws what must end the script, whether or not it would catch it. */
  async take(op: Operation, words: Words, line: number | undefined): Promise<StepOutcome> {
    const { maxSteps } = this.#rules;
    const step: Step = { number: this.taken.length + 1, line };
    this.taken.push(step);
    if (step.number > maxSteps)
      throw new ReinsError('limit_reached', `The script has taken its limit of ${count(maxSteps, 'step')}.`, {
        hint: 'Allow more with --max-steps.',
      });
    const reply = await this.#execute(op, words, step).catch((error: unknown) => failure(toReinsError(error), false));
    this.#note(reply, step);
    op.signal.throwIfAborted();
    const { data, error, report, warnings, isPending } = reply;
    // The later steps count on this one having happened.
    if (isPending || error?.data?.confirmation_required)
      throw new ReinsError('denied', 'It waits for a confirmation, which will run this step alone.', {
        hint: reply.text ?? error?.hint,
        data: { ...data, ...error?.data },
      });
    step.error = error;
    if (error) return { error: { code: error.code, message: error.message, hint: error.hint, data: error.data } };
    const text = print({ ...reply, json: false, framing: undefined }).stdout.replace(/\n$/, '');
    return { value: { data, text, report, warning: warnings.join('\n') || undefined } };
  }

  async #execute(op: Operation, words: Words, step: Step): Promise<Reply> {
    const context = this.#context;
    const { runtime, caller, settings } = context;
    const call = stepCall(wordsOfSteps([words]).flat(), context, 'script');
    const { command, options } = call;
    step.call = describeCall(call);
    if (this.#rules.confined) {
      if (!isForChat(command, settings.tab))
        throw new ReinsError('denied', `In a chat, a step cannot be \`${command.words}\`. Nothing was done.`);
      checkAllowedInChat(call, context);
    }
    this.place = Object.fromEntries(Object.entries(options).filter(([key]) => key === 'tab' || key === 'session'));
    if (caller.way !== 'cli') caller.progress?.(`Step ${step.number}: ${command.words}`);
    return execute(
      runtime,
      { ...call, options: { ...context.options, ...options } },
      { ...caller, readStdin, signal: op.signal, unprinted: this.views },
    );
  }

  #note({ data, text, report, news, warnings }: Reply, { line }: Step): void {
    const place = line ? `Line ${line}: ` : '';
    for (const notice of [...news, ...(report?.notices ?? [])]) this.notices.add(notice.kind, notice.text);
    for (const warning of warnings)
      if (!this.#rules.told.includes(warning)) this.notices.add('warning', place + warning);
    if (isRecord(data) && data.verified === false) this.notices.add('doubt', `${place}${text}`);
  }
}

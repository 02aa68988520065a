// The commands that a model may run, as tools.
import { jsonSchema, type ToolSet } from 'ai';
import { ReinsError, toReinsError } from '../base/errors.ts';
import { nearest, oneLine, quote, shorten } from '../base/text.ts';
import type { ProgramCaller } from '../client/daemon-client.ts';
import { COMMAND } from '../commands/registry.ts';
import { resultOf } from '../mcp/result.ts';
import { callOf, describeTool, type Tool, toolFor } from '../mcp/tools.ts';
import { checkAllowedInChat, isForChat, MODELS_SETTINGS } from '../pipeline/checks/chat-limits.ts';
import { checkToolSettings } from '../pipeline/checks/tool-settings.ts';
import { type BaseContext, type Command, type Consent, parametersOf } from '../pipeline/command.ts';
import type { Call } from '../pipeline/execute.ts';
import { describeCall } from '../pipeline/format-call.ts';
import { type Answer, answerOf, failure } from '../pipeline/reply.ts';
import { CHAT } from '../settings/groups/chat.ts';
import { isRecord } from '../store/reading.ts';
import { withinToolLimit } from './tool-limit.ts';

const LONGEST_IMAGE_SIDE = 1568;

export interface ChatContext extends Pick<BaseContext, 'runtime' | 'caller' | 'options' | 'settings' | 'sources'> {
  /** Takes a call to the pipeline. */
  send(call: Call, caller: ProgramCaller): Promise<Answer>;
  /** When the session started, or null if it is not running. For a chat outside the daemon, which is not told of its end. */
  sessionStart?(): Promise<number | null | undefined>;
  /** Asks the person, where there is one at a terminal. */
  ask?(question: string, signal: AbortSignal): Promise<Consent>;
}

export interface Outcome {
  text: string;
  success: boolean;
  /** As base64. */
  picture?: { data: string; mimeType: string };
  /** The id of the confirmation that the command waits for. */
  waitsFor?: string;
}

export interface PreparedCall {
  /** As a person would type it, without secrets. */
  line: string;
  run(signal: AbortSignal): Promise<Outcome>;
}

function isOffered(command: Command, { settings: { chatTools, tab } }: ChatContext): boolean {
  const isChosen = chatTools.some((profile) => profile === 'all' || command.profiles.includes(profile));
  return isChosen && (command === COMMAND.run || isForChat(command, tab));
}

function confirmationIn({ envelope: { data } }: Answer): string | undefined {
  return isRecord(data) && data.confirmation_required === true ? String(data.confirmation_id) : undefined;
}

export class Toolbox {
  /** Without `execute`: a call runs only once the reply that holds it has come whole. */
  readonly declared: ToolSet = {};
  readonly #tools = new Map<string, Tool>();
  readonly #around: ChatContext;

  constructor(around: ChatContext) {
    this.#around = around;
    const offered = [...around.runtime.commands].filter(([, command]) => isOffered(command, around));
    for (const [method, command] of withinToolLimit(offered)) {
      const { name, fields } = toolFor(method, command);
      const own = Object.entries(fields).filter(
        ([, { key }]) => MODELS_SETTINGS.has(key) || Object.hasOwn(parametersOf(command), key),
      );
      const tool = { name, command, fields: Object.fromEntries(own) };
      const { description, inputSchema } = describeTool(tool, '', command.profiles.includes('core'));
      this.#tools.set(name, tool);
      this.declared[name] = { description, inputSchema: jsonSchema(inputSchema as Parameters<typeof jsonSchema>[0]) };
    }
  }

  /** A call that is at fault is prepared too: running it tells the model what was wrong. */
  prepare(name: string, given: unknown): PreparedCall {
    try {
      const call = this.#callFor(name, given);
      const confined = checkToolSettings(call, this.#around);
      return { line: shorten(describeCall(call), 200), run: (signal) => this.#run(confined, signal) };
    } catch (error) {
      const refusal = answerOf(failure(toReinsError(error), false));
      return { line: oneLine(shorten(name, 60)), run: () => this.#outcomeOf(refusal) };
    }
  }

  #callFor(name: string, given: unknown): Call {
    const tool = this.#tools.get(name);
    if (!tool) {
      const [guess] = nearest(name, this.#tools.keys());
      throw new ReinsError('unknown_command', `There is no tool ${quote(name)}.`, {
        hint: guess && `Did you mean ${guess}?`,
      });
    }
    if (!isRecord(given)) throw new ReinsError('usage', 'The arguments are not a JSON object. Nothing was done.');
    const call = callOf(tool, given);
    checkAllowedInChat(call, this.#around);
    return call.command === COMMAND.run ? { ...call, input: { ...call.input, confined: true } } : call;
  }

  async #run(call: Call, signal: AbortSignal): Promise<Outcome> {
    const { caller, options, settings, send, ask } = this.#around;
    const shared = Object.entries(options).filter(([key]) => !Object.hasOwn(CHAT, key));
    const ended = new AbortController();
    const answer = await send(
      { ...call, options: { ...Object.fromEntries(shared), tab: settings.tab, ...call.options } },
      {
        way: 'mcp',
        cwd: caller.cwd,
        env: caller.env,
        signal,
        readStdin: () => Promise.reject(new ReinsError('usage', 'A tool call has no standard input.')),
        ask: ask && ((question) => ask(question, ended.signal)),
      },
    );
    // A question that nobody answered in time is withdrawn.
    ended.abort();
    const waitsFor = confirmationIn(answer);
    if (waitsFor) return { text: 'Not done: it waits for the user to confirm it.', success: false, waitsFor };
    return this.#outcomeOf(answer, call.command);
  }

  async #outcomeOf(answer: Answer, command?: Command): Promise<Outcome> {
    const { chatVision, chatContextTokens } = this.#around.settings;
    const { content, isError } = await resultOf(answer, chatVision ? command : undefined, {
      tools: [],
      toolPrefix: '',
      maxImageSize: LONGEST_IMAGE_SIDE,
      maxReplyTokens: Math.floor(chatContextTokens / 3),
    });
    return {
      text: content.flatMap((part) => (part.type === 'text' ? part.text : [])).join('\n'),
      success: !isError,
      picture: content.findLast((part) => part.type === 'image'),
    };
  }
}

// What the `chat` command asks of src/chat, which sits in a higher folder and is plugged in through ways-in.ts.
import { count } from '../base/text.ts';
import type { BaseContext } from '../pipeline/command.ts';

export interface ChatUsage {
  /** Replies of the model. */
  steps: number;
  /** Null where the endpoint gave no count. */
  inputTokens: number | null;
  outputTokens: number | null;
}

export interface ChatResult {
  /** The model's last words. */
  text: string;
  model: string;
  toolCalls: { command: string; success: boolean; output: string }[];
  usage: ChatUsage;
}

export interface Chat {
  /** Prints as it goes. Without an instruction, it takes one from each line of standard input. */
  converse(instruction: string | undefined, context: BaseContext): Promise<ChatResult>;
}

export function describeUsage({ steps, inputTokens, outputTokens }: ChatUsage): string {
  const tokens = inputTokens === null ? 'no token count' : `${inputTokens} tokens in, ${outputTokens ?? 0} out`;
  return `${count(steps, 'step')}, ${tokens}`;
}

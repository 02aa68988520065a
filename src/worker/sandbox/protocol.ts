// What the daemon and a script's sandbox say to each other.

export const MEMORY_MB = 128;
export const MOST_OUTPUT = 1_000_000;

export interface Script {
  source: string;
  vars: Record<string, string>;
  /** How long the script may compute between two steps. */
  computeMs: number;
}

/** A command line as one text, or its words. */
export type Words = string | string[];

export type Ending =
  | { how: 'finished' }
  /** The failure of the step with this number was not caught. */
  | { how: 'stepFailed'; step: number }
  | { how: 'threw'; name: string; message: string; line?: number }
  | { how: 'overLimit'; limit: 'time' | 'memory' | 'output'; line?: number }
  /** It awaits a promise that nothing is left to settle. */
  | { how: 'stuck' };

export type FromSandbox =
  | { type: 'step'; words: Words; line: number | undefined }
  | { type: 'print'; text: string }
  | { type: 'return'; json: string }
  | { type: 'end'; ending: Ending };

/** The sandbox gets this as JSON, in answer to a step. */
export type StepOutcome =
  | { value: { data: unknown; text: string; report: unknown; warning: string | undefined } }
  | { error: { code: string; message: string; hint: string | undefined; data: unknown } };

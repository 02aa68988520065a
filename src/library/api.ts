/// <reference lib="esnext.disposable" preserve="true" />
import type { Commands, Notice, Report, Settings } from './shapes.ts';

/** Settings for every call. Variables and config files apply below them, as on the command line. */
export interface BrowserOptions extends Settings {
  /** What relative paths and the project's config file go by. By default, the process's folder. */
  cwd?: string;
  /** In place of `process.env`. */
  env?: Record<string, string | undefined>;
}

/** Settings for one call. */
export interface CallOptions extends Settings {
  /** Ends the call with a `ReinsError` whose code is `cancelled`. */
  signal?: AbortSignal;
  /** Gets the lines that a long command shows while it runs. */
  onProgress?(text: string): void;
}

export interface Result<Data> {
  /** The `data` that `--json` prints. */
  data: Data;
  /** What the command line prints, with the change report: the text to give a model. */
  text: string;
  /** What an action changed. */
  report?: Report;
  /** What happened since the last command, or beside this one. */
  news: Notice[];
  warning?: string;
}

export type Method<Input, Data> =
  Record<never, never> extends Input
    ? (input?: Input, options?: CallOptions) => Promise<Result<Data>>
    : (input: Input, options?: CallOptions) => Promise<Result<Data>>;

/** A method for each command, named by its words: `get text` is `getText`. A failure rejects with a `ReinsError`. */
export type Browser = {
  [Name in keyof Commands]: Method<Commands[Name]['input'], Commands[Name]['output']>;
} & {
  /** Cancels the calls under way. After `launch` it also closes the browser; after `connect` the session goes on. */
  dispose(): Promise<void>;
  [Symbol.asyncDispose](): Promise<void>;
};

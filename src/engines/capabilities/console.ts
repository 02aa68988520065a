/** A place in a script. Lines and columns count from 1. */
export interface SourcePosition {
  url?: string;
  line?: number;
  column?: number;
}

export interface ConsoleMessage extends SourcePosition {
  /** Such as `log`, `warning` or `error`. */
  type: string;
  text: string;
  /** The engine's own description of each argument. */
  args: unknown[];
  /** `browser` is for what it says itself, such as a refused or failed load. */
  source: 'page' | 'worker' | 'browser';
}

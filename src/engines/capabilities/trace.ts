export interface Trace {
  /** Ends the trace, and gives it in the Trace Event Format, a piece at a time. */
  stop(): AsyncIterable<Buffer>;
  /** Ends the trace and drops it. */
  discard(): Promise<void>;
  /** Whether the browser ran out of room. Known once the trace has been read. */
  readonly isIncomplete: boolean;
}

/** Every error code, with the exit code that it gives. */
const EXIT_CODES = {
  failed: 1,
  internal: 1,
  timeout: 1,
  cancelled: 1,
  not_found: 1,
  ambiguous: 1,
  stale_ref: 1,
  not_actionable: 1,
  not_verified: 1,
  navigation_failed: 1,
  evaluation_failed: 1,
  document_gone: 1,
  dialog_open: 1,
  tab_gone: 1,
  crashed: 1,
  launch_failed: 1,
  unsupported: 1,
  denied: 1,
  file_error: 1,
  limit_reached: 1,
  outcome_unknown: 1,
  usage: 2,
  unknown_command: 2,
  missing_arguments: 2,
  no_browser: 3,
  unknown_tab: 3,
  tab_busy: 4,
  no_credentials: 5,
  settings_mismatch: 6,
} as const;

export type ErrorCode = keyof typeof EXIT_CODES;

export interface ErrorDetails {
  /** What to try next, usually a command. */
  hint?: string;
  /** Facts for programs; becomes the envelope's `data`. */
  data?: Record<string, unknown>;
  cause?: unknown;
}

export class ReinsError extends Error {
  override readonly name = 'ReinsError';
  readonly code: ErrorCode;
  readonly hint: string | undefined;
  readonly data: Record<string, unknown> | undefined;

  constructor(code: ErrorCode, message: string, { hint, data, cause }: ErrorDetails = {}) {
    super(message, { cause });
    this.code = code;
    this.hint = hint;
    this.data = data;
  }

  get exitCode(): number {
    return EXIT_CODES[this.code];
  }
}

export function hasCode(error: unknown, ...codes: ErrorCode[]): error is ReinsError {
  return error instanceof ReinsError && codes.includes(error.code);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of one of Node's system errors, such as ENOENT. */
export function systemCodeOf(error: unknown): string | undefined {
  return error instanceof Error && 'syscall' in error && 'code' in error ? String(error.code) : undefined;
}

export function toReinsError(error: unknown): ReinsError {
  if (error instanceof ReinsError) return error;
  const isFileError = systemCodeOf(error) && error instanceof Error && 'path' in error;
  return new ReinsError(isFileError ? 'file_error' : 'internal', messageOf(error), { cause: error });
}

/** A `catch` handler that turns the given kinds of failure into `undefined`. */
export const except =
  (...codes: ErrorCode[]) =>
  (error: unknown): undefined => {
    if (!hasCode(error, ...codes)) throw error;
  };

/** A `catch` handler for work whose failure changes nothing, such as tidying a page that has gone. Else see `logFailure`. */
export const ignore = (): undefined => {};

export interface Finding {
  status: 'pass' | 'warn' | 'fail' | 'fixed';
  message: string;
  /** What to do about a warning or a failure. */
  fix?: string;
}

export type Check = Finding & { id: string };

export const pass = (message: string): Finding => ({ status: 'pass', message });

import { join } from 'node:path';
import { createStream } from 'rotating-file-stream';
import { ignore } from '../base/errors.ts';
import { reinsHome } from '../base/home.ts';

export interface Log {
  write(line: string): void;
  close(): Promise<unknown>;
}

/** Keeps the current megabyte and the four before it. A log that cannot be written stops nothing. */
export function openLog(namespace: string): Log {
  const stream = createStream(`${namespace}.log`, {
    path: join(reinsHome(process.env), 'logs'),
    size: '1M',
    rotate: 4,
    mode: 0o600,
  });
  stream.on('error', ignore);
  return {
    write: (line) => void (stream.writable && stream.write(`${new Date().toISOString()} ${line}\n`)),
    close: () => new Promise((resolve) => stream.on('error', resolve).end(resolve)),
  };
}

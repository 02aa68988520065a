// Checks the IndexedDB databases of a state file. No error quotes a record.
import * as z from 'zod';
import type { Database } from '../inpage/tools/protocol.ts';
import { Unreadable } from './reading.ts';

const KEY_PATHS = { keyPath: z.string().optional(), keyPathArray: z.array(z.string()).optional() };
const flag = z.boolean().default(false);

const DATABASE = z.object({
  name: z.string(),
  version: z.int().min(1),
  stores: z.array(
    z.object({
      name: z.string(),
      autoIncrement: flag,
      ...KEY_PATHS,
      indexes: z.array(z.object({ name: z.string(), ...KEY_PATHS, multiEntry: flag, unique: flag })).default([]),
      records: z.array(z.record(z.string(), z.unknown())).default([]),
    }),
  ),
});

export function toDatabase(entry: unknown, which: string): Database {
  const { data, error } = DATABASE.safeParse(entry);
  if (data) return data;
  const field = error.issues[0]?.path.join('.');
  throw new Unreadable(
    `${which} ${field ? `has no usable "${field}"` : 'is not an object'}`,
    'A database is {"name", "version", "stores"}, as Playwright writes it.',
  );
}

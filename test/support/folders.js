import { rmSync } from 'node:fs';
import { vi } from 'vitest';

/** A browser's last processes may still be writing there. */
export const removeFolder = (folder) =>
  vi.waitFor(() => rmSync(folder, { recursive: true, force: true }), { timeout: 20_000, interval: 100 });

import { execFileSync } from 'node:child_process';
import { mkdtempSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { readNamedFile } from '../../src/base/named-file.ts';
import { removeFolder } from '../support/folders.js';
import { ON_UNIX } from '../support/needs.js';

test('a pipe is read or refused, and never takes a thread for good', ON_UNIX, async () => {
  const folder = mkdtempSync(join(tmpdir(), 'rt-'));
  onTestFinished(() => removeFolder(folder));
  const [silent, fed, large] = ['silent', 'fed', 'large'].map((name) => join(folder, name));
  execFileSync('mkfifo', [silent, fed]);
  const read = (path) => readNamedFile(path, 1, { takesPipe: true }).then(String, ({ message }) => message);
  // These are more than Node has threads for files.
  const waiting = Promise.all(Array.from({ length: 8 }, () => read(silent)));
  expect((await Promise.all([read(fed), writeFile(fed, 'text')]))[0]).toBe('text');
  await expect(readNamedFile(fed, 1)).rejects.toThrow('it is not a file');
  await writeFile(large, Buffer.alloc(2 ** 20 + 1));
  for (const path of [large, '/dev/zero']) expect(await read(path)).toBe('it is larger than 1 MB');
  for (const outcome of await waiting) expect(outcome).toContain('its writer did not finish');
});

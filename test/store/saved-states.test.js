import { existsSync, mkdtempSync, readdirSync, utimesSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { keepAsPrevious, recordExpiry, removeExpired } from '../../src/store/saved-states.ts';
import { removeFolder } from '../support/folders.js';

test.for([
  // The name that starts and its limit, the limit that `bank` was saved with, its age, and whether it goes.
  ['other', 1, 0, 400, false],
  ['other', 1, 30, 2, false],
  ['other', 0, 7, 8, true],
  ['other', 1, undefined, 2, false],
  ['other', 1, undefined, 31, true],
  ['other', 0, undefined, 400, false],
  ['other', 1, 'damaged', 400, false],
  ['bank', 0, 7, 8, false],
  ['bank', 1, 7, 6, false],
  ['bank', 7, 7, 8, true],
  ['bank', 1, undefined, 2, true],
])(
  'as %s starts with %s days, a file saved with %s and unused for %s goes: %s',
  async ([name, days, saved, age, goes]) => {
    const folder = mkdtempSync(join(tmpdir(), 'rt-'));
    onTestFinished(() => removeFolder(folder));
    const path = join(folder, 'bank.json.enc');
    writeFileSync(path, 'sealed');
    await keepAsPrevious(path);
    if (saved === 'damaged') writeFileSync(join(folder, 'bank.json.expiry'), '{');
    else if (saved !== undefined) await recordExpiry(path, saved);
    const then = Date.now() / 1000 - age * 86_400;
    utimesSync(path, then, then);
    expect((await removeExpired(folder, name, days)).map((login) => login.name)).toEqual(goes ? ['bank'] : []);
    expect([existsSync(path), readdirSync(folder).length > 0]).toEqual([!goes, !goes]);
  },
);

import { execFileSync } from 'node:child_process';
import { lstatSync, mkdtempSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { listScratchAt, sweepScratch } from '../../src/hosts/scratch.ts';
import { startDraft } from '../../src/store/draft.ts';
import { copyTo, streamPrivate, writePrivate } from '../../src/store/files.ts';
import { removeFolder } from '../support/folders.js';
import { ON_UNIX } from '../support/needs.js';

function inFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'rt-'));
  onTestFinished(() => removeFolder(folder));
  return (name = '') => join(folder, name);
}

test('a write that fails leaves the earlier file, and no other', async () => {
  const at = inFolder();
  writeFileSync(at('report'), 'last month');
  async function* fillingUp() {
    yield Buffer.from('half');
    throw new Error('no space left');
  }
  await expect(streamPrivate(at('report'), fillingUp)).rejects.toThrow(/Cannot write .*report.*no space left/);
  await expect(copyTo(at('missing'), at('report'))).rejects.toMatchObject({ code: 'file_error' });
  expect([readFileSync(at('report'), 'utf8'), readdirSync(at())]).toEqual(['last month', ['report']]);
});

test('a link is followed, and a pipe is written to', ON_UNIX, async () => {
  const at = inFolder();
  execFileSync('mkfifo', [at('pipe')]);
  writeFileSync(at('file'), '');
  for (const name of ['pipe', 'file']) symlinkSync(at(name), at(`to-${name}`));
  const text = 'more than a pipe holds '.repeat(10_000);
  const [piped] = await Promise.all([readFile(at('pipe'), 'utf8'), writePrivate(at('to-pipe'), text)]);
  await writePrivate(at('to-file'), text);
  expect([piped === text, readFileSync(at('file'), 'utf8') === text]).toEqual([true, true]);
  expect([lstatSync(at('pipe')).isFIFO(), lstatSync(at('to-file')).isSymbolicLink()]).toEqual([true, true]);
  await expect(writePrivate(at('pipe'), text)).rejects.toThrow('nothing has read from it');
});

test("a dead daemon's draft is removed, and a living one's is not", async () => {
  const [at, run] = [inFolder(), inFolder()];
  listScratchAt(run('default'));
  await startDraft(at('shot.png'));
  await sweepScratch(run('default'));
  expect(readdirSync(at())).toHaveLength(1);
  const deadPid = execFileSync(process.execPath, ['-p', 'process.pid'], { encoding: 'utf8' }).trim();
  writeFileSync(run(`default.scratch-${deadPid}`), readFileSync(run(`default.scratch-${process.pid}`)));
  await sweepScratch(run('default'));
  expect(readdirSync(at())).toEqual([]);
});

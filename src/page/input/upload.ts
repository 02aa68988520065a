import { stat } from 'node:fs/promises';
import { ignore, ReinsError } from '../../base/errors.ts';
import { describe } from '../describe.ts';
import type { PageCall, Target } from '../targets.ts';
import { obstacleError } from './obstacles.ts';
import { click, pointOn } from './pointer.ts';

const CHOOSER_LIMIT_MS = 1000;

export type UploadRoute = 'input' | 'chooser' | 'drop';

/** Gives files to an input, to whatever opens a file chooser, or else to a drop zone. */
export async function upload(call: PageCall, target: Target, paths: string[]): Promise<UploadRoute> {
  const { op, page } = call;
  let folder: string | undefined;
  for (const path of paths) {
    const found = await stat(path).catch(ignore);
    if (!found) throw new ReinsError('file_error', `There is no file at ${path}. Nothing was uploaded.`);
    if (found.isDirectory()) folder = path;
  }
  const input = await page.call(op, target.doc, 'fileInput', target.id);
  const { fileChooser } = page.driver.capabilities;
  if (input) {
    if (input.disabled) throw obstacleError(call, target, { outcome: 'disabled' });
    if (folder && !input.takesFolder)
      throw new ReinsError(
        'usage',
        `${describe(target)} takes files, and ${folder} is a folder. Nothing was uploaded.`,
      );
    if (paths.length > 1 && !input.multiple)
      throw new ReinsError('usage', `${describe(target)} takes only one file. Nothing was uploaded.`);
    await page.send(op, () => page.driver.setFiles(target.doc.frame, input.id, paths));
    return 'input';
  }
  if (fileChooser) {
    await using interception = await op.race(fileChooser.intercept(paths));
    await click(call, target);
    if (await op.within(CHOOSER_LIMIT_MS, interception.chosen)) return 'chooser';
    if (await page.call(op, target.doc, 'takesDrops', target.id)) {
      const point = await pointOn(call, target);
      await page.send(op, () => fileChooser.drop(point, paths));
      return 'drop';
    }
  }
  const hint =
    'Name the file input, its button or its drop zone. `reins upload input[type=file] PATH` reaches a hidden input.';
  throw new ReinsError(
    'not_actionable',
    `${describe(target)} opened no file chooser and takes no dropped files. Nothing was uploaded.`,
    { hint },
  );
}

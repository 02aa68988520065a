import { randomUUID } from 'node:crypto';
import { stat } from 'node:fs/promises';
import { disposable } from '../../base/emitter.ts';
import { ignore, ReinsError } from '../../base/errors.ts';
import type { FileChooser } from '../../engines/capabilities.ts';
import { describe } from '../describe.ts';
import { type PageCall, type Target, unlessInterrupted } from '../targets.ts';
import { obstacleError } from './obstacles.ts';
import { click, pointOn } from './pointer.ts';
import { PROVEN, type Proof, sendAndHear } from './proof.ts';

const CHOOSER_LIMIT_MS = 1000;

export type UploadRoute = 'input' | 'chooser' | 'drop';

async function standInForPicker({ op, page }: PageCall, { doc }: Target): Promise<Disposable> {
  const { default: source } = await import('inpage:tools/open-picker');
  const end = JSON.stringify(randomUUID());
  const run = (script: string) => page.driver.evaluate(doc.frame, script);
  await page.ask(op, () => run(`(() => { ${source}; exports.standIn(${end}) })()`));
  return disposable(() => void run(`void dispatchEvent(new Event(${end}))`).catch(ignore));
}

/** Gives files to an input, to whatever opens a file chooser, or else to a drop zone. */
export async function upload(call: PageCall, target: Target, paths: string[]): Promise<Proof & { route: UploadRoute }> {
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
    const give = () => page.send(op, () => page.driver.setFiles(target.doc.frame, input.id, paths));
    return { route: 'input', ...(await sendAndHear(call, ['input', 'change'], give)) };
  }
  if (fileChooser) {
    let onOpen: (chooser: FileChooser) => void = ignore;
    const chosen = new Promise<FileChooser>((resolve) => {
      onOpen = resolve;
    }).then((chooser) => chooser.choose(paths).then(() => true));
    chosen.catch(ignore);
    using _interception = await op.race(fileChooser.intercept(onOpen));
    using _picker = await standInForPicker(call, target);
    await click(call, target);
    if (await op.within(CHOOSER_LIMIT_MS, chosen)) {
      await page.call(op, target.doc, 'forgetPrompts').catch(unlessInterrupted);
      return { route: 'chooser', ...PROVEN };
    }
    if (await page.call(op, target.doc, 'takesDrops', target.id)) {
      const point = await pointOn(call, target);
      await page.send(op, () => fileChooser.drop(point, paths));
      return { route: 'drop', ...PROVEN };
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

// Ubuntu's Chromium is a snap, which has a /tmp of its own and cannot read hidden folders. Files reach it, and come
// back from it, through its own folder in the user's home.
import { constants } from 'node:fs';
import { cp, mkdir, mkdtemp, open } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { ignore } from '../../base/errors.ts';
import { type Environment, userHome } from '../../base/home.ts';
import type { BrowserDriver, PageDriver } from '../../engines/driver.ts';

const LONGEST_WRAPPER = 4096;

/** The snap's name, for its own command or for a script that starts it, as Ubuntu's `chromium-browser` does. */
export async function snapOf(program: string): Promise<string | undefined> {
  if (program.startsWith('/snap/bin/')) return basename(program);
  const file = await open(program).catch(ignore);
  const read = await file?.read(Buffer.alloc(LONGEST_WRAPPER)).finally(() => file.close());
  return /^#!.*?\/snap\/bin\/([\w-]+)/s.exec(String(read?.buffer))?.[1];
}

/** A folder that both the snap and Reins can reach. Undefined for any other browser. */
export async function snapFolderOf(program: string, env: Environment): Promise<string | undefined> {
  const name = await snapOf(program);
  if (!name) return undefined;
  const folder = join(userHome(env), 'snap', name, 'common');
  await mkdir(folder, { recursive: true });
  return folder;
}

function uploadByCopy(page: PageDriver, folder: string): void {
  const copy = async (path: string) => {
    const to = join(await mkdtemp(join(folder, 'upload-')), basename(path));
    await cp(path, to, {
      recursive: true,
      dereference: true,
      preserveTimestamps: true,
      mode: constants.COPYFILE_FICLONE,
    });
    return to;
  };
  const copies = (paths: string[]) => Promise.all(paths.map(copy));
  const setFiles = page.setFiles.bind(page);
  page.setFiles = async (frame, input, paths) => setFiles(frame, input, await copies(paths));
  const { fileChooser } = page.capabilities;
  page.capabilities.fileChooser = fileChooser && {
    intercept: (onOpen) =>
      fileChooser.intercept((chooser) =>
        onOpen({ ...chooser, choose: async (paths) => chooser.choose(await copies(paths)) }),
      ),
    drop: async (point, paths) => fileChooser.drop(point, await copies(paths)),
  };
}

/** Has the browser's downloads and uploads go through `folder`. */
export function exchangeFilesIn(folder: string, browser: BrowserDriver): void {
  const newContext = browser.newContext.bind(browser);
  browser.newContext = (options) =>
    newContext({
      ...options,
      downloadFolder: join(folder, 'downloads'),
      preparePage(page) {
        uploadByCopy(page, folder);
        return options.preparePage(page);
      },
    });
}

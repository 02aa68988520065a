import { stat } from 'node:fs/promises';
import { join } from 'node:path';
import { arg } from '../../base/argument.ts';
import { ignore, ReinsError } from '../../base/errors.ts';
import { count, oneLine } from '../../base/text.ts';
import { makeScratch } from '../../hosts/scratch.ts';
import { click } from '../../page/input/pointer.ts';
import { upload as uploadTo } from '../../page/input/upload.ts';
import { patienceOf } from '../../page/targets.ts';
import { checkNotConfigFile } from '../../pipeline/checks/config-files.ts';
import { ACTS_ON_TAB, command, type TabContext } from '../../pipeline/command.ts';
import { copyBeside } from '../../store/files.ts';
import { actOn } from '../shared/element-actions.ts';

const upload = command({
  words: 'upload',
  summary: 'Give files to a file input, its button or its drop zone',
  examples: ['upload @e7 report.pdf', 'upload "#dropzone" a.png b.png'],
  args: { selector: arg.selector(), files: arg.path('The files').with({ isRead: true }).many().named('FILE') },
  ...ACTS_ON_TAB,
  policy: ['upload'],
  profiles: ['debug'],
  role: 'step',
  needs: ['uploads'],
  async run({ selector, files: paths }, context) {
    const { element, result: route } = await actOn(context, selector, (target) => uploadTo(context, target, paths));
    return { uploaded: paths.length, selector, element, route };
  },
  render: ({ uploaded, element, route }) =>
    `✓ ${route === 'drop' ? `Dropped ${count(uploaded, 'file')} on` : `Gave ${count(uploaded, 'file')} to`} ${element}`,
});

async function downloadTo(context: TabContext, selector: string, path: string) {
  const { op, page, session } = context;
  using _diversion = session.downloads.divertNext(page, path);
  return await actOn(context, selector, (target) => click(context, target), {
    isChange: () => true,
    async verify({ element }, { pending }) {
      // A server that is still being waited for may yet answer with the file.
      const limitMs = pending.length ? op.remainingMs - 200 : patienceOf(context);
      const started = await op.poll(async () => session.downloads.claim(page), limitMs);
      if (!started) throw new ReinsError('not_verified', `${element} was clicked, but no download started.`);
      op.waitingFor = 'the download to finish';
      return op.race(started.saved);
    },
  });
}

const download = command({
  words: 'download',
  summary: 'Click an element, and save the download that it starts',
  examples: ['download @e9 report.csv', 'download @e9 ./reports'],
  args: {
    selector: arg.selector(),
    path: arg.path("The file to save, or an existing folder, where it gets the site's name for it"),
  },
  ...ACTS_ON_TAB,
  policy: ['download', 'click'],
  profiles: ['debug'],
  role: 'step',
  needs: ['downloads'],
  async run({ selector, path }, context) {
    if (!(await stat(path).catch(ignore))?.isDirectory()) return downloadTo(context, selector, path);
    // The file's name is not known until the download starts.
    const temporary = await makeScratch('download', context.caller.env);
    try {
      const saved = await downloadTo(context, selector, join(temporary.path, 'file'));
      await checkNotConfigFile([join(path, saved.suggestedFilename)], context);
      return { ...saved, path: await copyBeside(saved.path, path, saved.suggestedFilename) };
    } finally {
      await temporary.remove();
    }
  },
  render: ({ path, bytes }) => `✓ Downloaded ${oneLine(path)} (${count(bytes, 'byte')})`,
});

export const files = { upload, download };

import { statSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { arg } from '../../base/argument.ts';
import { ReinsError } from '../../base/errors.ts';
import { count, oneLine } from '../../base/text.ts';
import { click } from '../../page/input/pointer.ts';
import { upload as uploadTo } from '../../page/input/upload.ts';
import { patienceOf } from '../../page/targets.ts';
import { spareOwnFiles } from '../../pipeline/checks/config-files.ts';
import { command, type TabContext } from '../../pipeline/command.ts';
import { ACTS_ON_TAB } from '../../pipeline/traits.ts';
import { copyBeside, makeTemporaryFolder } from '../../store/files.ts';
import { actOn, countAsChange } from '../shared/element-actions.ts';

const upload = command({
  words: 'upload',
  summary: 'Give files to a file input, its button or its drop zone',
  examples: ['upload @e7 report.pdf', 'upload "#dropzone" a.png b.png'],
  args: { selector: arg.selector(), files: arg.path('The files').many().named('FILE') },
  ...ACTS_ON_TAB,
  policy: ['upload'],
  profiles: ['debug'],
  isReplayable: true,
  readsFiles: ['files'],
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
  const { element } = await actOn(context, selector, (target) => click(context, target));
  const isUnderWay = context.report()?.notices.some(({ kind }) => kind === 'pending') ?? true;
  const started = await op.poll(
    async () => session.downloads.claim(page),
    isUnderWay ? op.remainingMs - 200 : patienceOf(context),
  );
  if (!started) throw new ReinsError('not_verified', `${element} was clicked, but no download started.`);
  op.waitingFor = 'the download to finish';
  const saved = await op.race(started.saved);
  countAsChange(context);
  const report = context.report();
  if (report) report.notices = report.notices.filter(({ kind }) => kind !== 'pending');
  return saved;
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
  isReplayable: true,
  async run({ selector, path }, context) {
    if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) return downloadTo(context, selector, path);
    // The file's name is not known until the download starts.
    const temporary = await makeTemporaryFolder('download');
    try {
      const saved = await downloadTo(context, selector, join(temporary, 'file'));
      spareOwnFiles([join(path, saved.suggestedFilename)], context);
      return { ...saved, path: await copyBeside(saved.path, path, saved.suggestedFilename) };
    } finally {
      await rm(temporary, { recursive: true, force: true });
    }
  },
  render: ({ path, bytes }) => `✓ Downloaded ${oneLine(path)} (${count(bytes, 'byte')})`,
});

export const files = { upload, download };

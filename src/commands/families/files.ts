import { statSync } from 'node:fs';
import { arg } from '../../base/argument.ts';
import { ReinsError } from '../../base/errors.ts';
import { count, oneLine } from '../../base/text.ts';
import { click } from '../../page/input/pointer.ts';
import { upload as uploadTo } from '../../page/input/upload.ts';
import { patienceOf } from '../../page/targets.ts';
import { actOn, countAsChange } from '../actions.ts';
import { command } from '../command.ts';
import { ACTS_ON_TAB } from '../traits.ts';

const upload = command({
  words: 'upload',
  summary: 'Give files to a file input, its button or its drop zone',
  examples: ['upload @e7 report.pdf', 'upload "#dropzone" a.png b.png'],
  args: { selector: arg.selector(), files: arg.path('The files').many().named('FILE') },
  ...ACTS_ON_TAB,
  policy: ['upload'],
  profiles: [],
  isReplayable: true,
  readsFiles: ['files'],
  async run({ selector, files: paths }, context) {
    const { element, result: route } = await actOn(context, selector, (target) => uploadTo(context, target, paths));
    return { uploaded: paths.length, selector, element, route };
  },
  render: ({ uploaded, element, route }) =>
    `✓ ${route === 'drop' ? `Dropped ${count(uploaded, 'file')} on` : `Gave ${count(uploaded, 'file')} to`} ${element}`,
});

const download = command({
  words: 'download',
  summary: 'Click an element, and save the download that it starts',
  examples: ['download @e9 report.csv'],
  args: { selector: arg.selector(), path: arg.path('Where to save the file') },
  ...ACTS_ON_TAB,
  policy: ['download', 'click'],
  profiles: [],
  isReplayable: true,
  async run({ selector, path }, context) {
    const { op, page, session } = context;
    if (statSync(path, { throwIfNoEntry: false })?.isDirectory())
      throw new ReinsError('usage', `${path} is a folder.`, { hint: 'Name the file to save.' });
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
  },
  render: ({ path, bytes }) => `✓ Downloaded ${oneLine(path)} (${count(bytes, 'byte')})`,
});

export const files = { upload, download };

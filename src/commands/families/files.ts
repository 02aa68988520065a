import { arg } from '../../base/argument.ts';
import { count } from '../../base/text.ts';
import { marked } from '../../page/input/proof.ts';
import { upload as uploadTo } from '../../page/input/upload.ts';
import { ACTS_ON_TAB, command } from '../../pipeline/command.ts';
import { actOn } from '../shared/element-actions.ts';

const upload = command({
  words: 'upload',
  summary: 'Give files to a file input, its button or its drop zone',
  examples: ['upload e7 report.pdf', 'upload "#dropzone" a.png b.png'],
  args: { selector: arg.selector(), files: arg.path('The files').with({ isRead: true }).many().named('FILE') },
  ...ACTS_ON_TAB,
  policy: ['upload'],
  profiles: ['debug'],
  role: 'step',
  needs: ['uploads'],
  async run({ selector, files: paths }, context) {
    const { element, result } = await actOn(context, selector, (target) => uploadTo(context, target, paths));
    return { uploaded: paths.length, selector, element, ...result };
  },
  render: ({ uploaded, element, route, ...proof }) =>
    marked(
      proof,
      `${route === 'drop' ? `Dropped ${count(uploaded, 'file')} on` : `Gave ${count(uploaded, 'file')} to`} ${element}`,
    ),
});

export const files = { upload };

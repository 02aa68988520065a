import { arg } from '../../base/argument.ts';
import { setting } from '../setting.ts';

export const LAUNCH = {
  executablePath: setting(arg.text('The browser to launch: a path, or a name on PATH').optional().named('PATH'), {
    fixed: 'browser',
  }),
  noAutoDialog: setting(arg.flag('Leave alerts and leave-page prompts open, like other dialogs'), { fixed: 'session' }),
  downloadPath: setting(arg.path('Where downloads go').optional(), { fixed: 'session' }),
};

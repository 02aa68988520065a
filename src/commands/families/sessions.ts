import { arg } from '../../base/argument.ts';
import { count } from '../../base/text.ts';
import { command } from '../command.ts';

const close = command({
  words: 'close',
  aliases: ['quit', 'exit'],
  summary: 'Close the session; the last one takes the browser and the daemon with it',
  examples: ['close', 'close --all'],
  flags: { all: arg.flag('Close every session') },
  scope: 'daemon',
  effect: 'write',
  policy: [],
  duringDialog: 'run',
  profiles: ['core'],
  async run({ all }, { runtime: { sessions: running }, settings }) {
    const names = all ? await running.closeAll() : (await running.close(settings.session)) ? [settings.session] : [];
    return { closed: true, sessions: names };
  },
  render: ({ sessions: names }, { all }) =>
    !names.length ? '✓ No browser was open' : all ? `✓ Closed ${count(names.length, 'session')}` : '✓ Browser closed',
});

export const sessions = { close };

import { arg } from '../../base/argument.ts';
import { setting } from '../setting.ts';

export const REMOTE = {
  remote: setting(arg.text('Run the command on the `reins serve` at this address').optional().named('URL')),
  remoteToken: setting(arg.secret('The token that `serve` asks for and --remote sends').optional().named('TOKEN')),
};

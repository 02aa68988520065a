import { arg } from '../../base/argument.ts';
import { setting } from '../setting.ts';

const ofSession = { fixed: 'session' } as const;

export const DEVICES = {
  iosDevice: setting(arg.text('With -p ios: the simulator or device, by name or UDID').optional().named('NAME'), {
    ...ofSession,
    option: 'device',
  }),
  iosUdid: setting(arg.text('With -p ios: the UDID, in place of a name').optional().named('UDID'), ofSession),
  appiumUrl: setting(
    arg.secret('With -p ios: use this Appium server, and start none').optional().named('URL'),
    ofSession,
  ),
};

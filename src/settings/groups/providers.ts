import * as z from 'zod';
import { arg } from '../../base/argument.ts';
import { ofSession, setting } from '../setting.ts';

export const PROVIDERS = {
  gridUrl: setting(
    arg.secret('The Selenium Grid for -p grid, with user:password@ if it needs them').optional().named('URL'),
    { ...ofSession, plainVariables: ['SELENIUM_REMOTE_URL'] },
  ),
  gridCapabilities: setting(
    arg.json(z.record(z.string(), z.unknown()), 'WebDriver capabilities to ask the Grid for').optional(),
    ofSession,
  ),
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

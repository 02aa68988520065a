import * as z from 'zod';
import { arg } from '../../base/argument.ts';
import { setting } from '../setting.ts';

export const PROVIDERS = {
  gridUrl: setting(
    arg.secret('The Selenium Grid for -p grid, with user:password@ if it needs them').optional().named('URL'),
    { fixed: 'session', plainVariables: ['SELENIUM_REMOTE_URL'] },
  ),
  gridCapabilities: setting(
    arg.json(z.record(z.string(), z.unknown()), 'WebDriver capabilities to ask the Grid for').optional(),
    { fixed: 'session' },
  ),
};

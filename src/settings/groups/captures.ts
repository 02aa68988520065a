import { arg } from '../../base/argument.ts';
import { harmless, setting } from '../setting.ts';

export const CAPTURES = {
  screenshotDir: setting(arg.path('Where screenshots without a path go').optional()),
  screenshotFormat: setting(
    arg.choice(['png', 'jpeg'], "The format, where a screenshot's path names none").default('png'),
    harmless,
  ),
  screenshotQuality: setting(arg.integer('JPEG quality', { min: 0, max: 100 }).default(80), harmless),
};

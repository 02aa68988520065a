import { arg, COMMAS } from '../../base/argument.ts';
import { harmless, ofBrowser, ofSession, setting } from '../setting.ts';

export const CAPTURES = {
  annotate: setting(arg.flag("Label each control in a screenshot with its ref's number"), harmless),
  screenshotDir: setting(arg.path('Where screenshots without a path go').optional()),
  screenshotFormat: setting(
    arg.choice(['png', 'jpeg'], "The format, where a screenshot's path names none").default('png'),
    harmless,
  ),
  screenshotQuality: setting(arg.integer('JPEG and WebP quality', { min: 0, max: 100 }).default(80), harmless),
  enable: setting(
    arg.choice(['react-devtools'], 'Built-in scripts to run at the start of each page').many(COMMAS).optional(),
    ofSession,
  ),
  webmcp: setting(arg.boolean('Let pages offer WebMCP tools').default(true), ofBrowser),
};

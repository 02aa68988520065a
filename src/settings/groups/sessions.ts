import * as z from 'zod';
import { arg, COMMAS } from '../../base/argument.ts';
import { harmless, ofSession, setting } from '../setting.ts';

const limit = (help: string, fallback: number) =>
  setting(arg.integer(`${help}; 0 for no limit`, { min: 0 }).default(fallback));

export const SESSIONS = {
  who: setting(arg.text('Your name on the board of tabs, which keeps other agents off yours').optional().named('NAME')),
  pinTab: setting(arg.boolean('From now on, never move to another tab unless told to').optional()),
  idleTimeout: setting(
    arg.duration('Close a session after this long without a command: 1h if headless, and 0 for never').optional(),
    { ...harmless, variables: ['IDLE_TIMEOUT_MS'] },
  ),
  maxSessions: limit('The most sessions in one daemon', 64),
  maxTabs: limit('The most tabs in one session', 100),
  maxCommands: limit('The most commands under way in one daemon', 128),

  cdp: setting(
    arg
      .secret('Attach to the browser at this port, or http, ws or wss address, or through the `extension`')
      .optional()
      .named('PORT|URL'),
    ofSession,
  ),
  cdpHeaders: setting(
    arg.json(z.record(z.string(), z.string()), 'Headers to send to that address').optional(),
    ofSession,
  ),
  autoConnect: setting(arg.flag('Find a running browser that has remote debugging on, and attach to it'), ofSession),
  autoConnectPorts: setting(
    arg
      .integer('The local ports that --auto-connect tries last', { min: 1, max: 65_535 })
      .many(COMMAS)
      .default([9222, 9229]),
  ),
  provider: setting(
    arg.name('Get the browser from this provider or plugin').optional().short('p').named('NAME'),
    ofSession,
  ),
  isolated: setting(arg.flag("In an attached browser, keep apart from the person's logins and tabs"), ofSession),
};

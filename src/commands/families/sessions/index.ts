import { attaching } from './attaching.ts';
import { daemon } from './daemon.ts';
import { personsBrowser } from './persons-browser.ts';
import { protocol } from './protocol.ts';
import { sessions as ofSessions } from './sessions.ts';

export const sessions = { ...ofSessions, ...daemon, ...attaching, ...personsBrowser, ...protocol };

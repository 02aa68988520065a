import { followOrigins } from '../logins/state.ts';
import type { SessionExtension } from './index.ts';

export const logins: SessionExtension = (_op, session) => followOrigins(session);

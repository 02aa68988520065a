import { auth } from '../families/auth/index.ts';
import { cookies } from '../families/cookies/index.ts';
import { plugins } from '../families/plugins/index.ts';
import { states } from '../families/state/index.ts';
import { storage } from '../families/storage.ts';

export const LOGINS = { ...cookies, ...storage, ...states, ...auth, ...plugins };

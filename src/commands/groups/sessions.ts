import { sessions } from '../families/sessions/index.ts';

export const SESSIONS = { ...sessions };

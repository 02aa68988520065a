import { sessions } from '../families/sessions.ts';

export const SESSIONS = { ...sessions };

export const SESSIONS = {};

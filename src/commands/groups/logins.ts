export const LOGINS = {};

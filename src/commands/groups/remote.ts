export const REMOTE = {};

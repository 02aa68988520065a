export const CHAT = {};

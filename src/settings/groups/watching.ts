export const WATCHING = {};

export const DEVICES = {};

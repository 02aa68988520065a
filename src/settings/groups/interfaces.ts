export const INTERFACES = {};

export const PROVIDERS = {};

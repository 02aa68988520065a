import type { SessionExtension } from './index.ts';

export const logins: SessionExtension = async () => {};

import type { SessionExtension } from './index.ts';

export const network: SessionExtension = async () => {};

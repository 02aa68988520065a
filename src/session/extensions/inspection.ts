import type { SessionExtension } from './index.ts';

export const inspection: SessionExtension = async () => {};

import type { StorageContextCapabilities, StoragePageCapabilities } from '../../capabilities/storage.ts';
import type { ContextParts, PageParts } from './index.ts';

export function storageOfPage(_: PageParts): StoragePageCapabilities {
  return {};
}

export function storageOfContext(_: ContextParts): StorageContextCapabilities {
  return {};
}

import type { HostContextCapabilities, HostPageCapabilities } from '../../capabilities/host.ts';
import type { ContextParts, PageParts } from './index.ts';

export function hostOfPage(_: PageParts): HostPageCapabilities {
  return {};
}

export function hostOfContext(_: ContextParts): HostContextCapabilities {
  return {};
}

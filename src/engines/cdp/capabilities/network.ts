import type { NetworkContextCapabilities, NetworkPageCapabilities } from '../../capabilities/network.ts';
import type { ContextParts, PageParts } from './index.ts';

export function networkOfPage(_: PageParts): NetworkPageCapabilities {
  return {};
}

export function networkOfContext(_: ContextParts): NetworkContextCapabilities {
  return {};
}

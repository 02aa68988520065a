import { networkRequest } from './detail.ts';
import { networkHarStart, networkHarStop } from './har.ts';
import { networkClear, networkRequests, networkWatch } from './requests.ts';
import { networkRoute, networkUnroute } from './routing.ts';

export const network = {
  networkRequests,
  networkRequest,
  networkClear,
  networkWatch,
  networkRoute,
  networkUnroute,
  networkHarStart,
  networkHarStop,
};

import { headersArgument } from '../../base/headers.ts';
import { setting } from '../setting.ts';

export const NETWORK = {
  headers: setting(headersArgument('Headers for the origin of the URL that is opened, and for no other').optional()),
};

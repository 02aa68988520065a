import type { HeaderMap, NetworkRequest } from '../request.ts';

export type PausedRequest = Pick<NetworkRequest, 'url' | 'method' | 'resourceType' | 'headers'>;

export type Verdict =
  | { action: 'continue'; addHeaders?: HeaderMap }
  | { action: 'abort' }
  | { action: 'respond'; status: number; headers: HeaderMap; body: string };

export interface Login {
  username: string;
  password: string;
}

export interface Interceptor {
  /** Asked for each request, each hop of a redirect and each CORS preflight. Added headers hold for that one alone. */
  decide(request: PausedRequest): Verdict;
  /** Asked once for a request that a server challenges. */
  loginFor(origin: string): Login | undefined;
}

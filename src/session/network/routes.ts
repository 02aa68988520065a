import { originOf } from '../../base/urls.ts';
import type { InterceptDecision, PausedRequest } from '../../engines/capabilities.ts';
import type { HeaderMap } from '../../engines/request.ts';

export interface Mock {
  status: number;
  contentType: string;
  body: string;
  /** The one other origin that may read it. Without this, any may. */
  allowOrigin: string | undefined;
}

export interface Route {
  pattern: string;
  matches(url: string): boolean;
  resourceTypes: string[] | undefined;
  outcome: 'continue' | 'abort' | Mock;
}

/** A browser that has paused a request does not always tell these apart. */
const unified = (resourceType: string) => (/^(fetch|preflight|eventsource)$/.test(resourceType) ? 'xhr' : resourceType);

function corsHeaders({ origin }: HeaderMap, allowed = origin): HeaderMap {
  return allowed ? { 'access-control-allow-origin': allowed, 'access-control-allow-credentials': 'true' } : {};
}

/** Of the routes that match, the latest decides. */
export function decide(
  request: PausedRequest,
  routes: Route[],
  headersByOrigin: Record<string, HeaderMap>,
): InterceptDecision {
  const { url, method, headers } = request;
  const wantedMethod = method === 'OPTIONS' ? headers['access-control-request-method'] : undefined;
  const type = wantedMethod ? 'xhr' : unified(request.resourceType);
  const { outcome = 'continue' } =
    routes.findLast((route) => route.matches(url) && (route.resourceTypes?.map(unified).includes(type) ?? true)) ?? {};
  if (outcome === 'continue')
    return { action: 'continue', addHeaders: wantedMethod ? undefined : headersByOrigin[originOf(url) ?? ''] };
  if (wantedMethod) {
    const allowed = {
      ...corsHeaders(headers),
      'access-control-allow-methods': wantedMethod,
      'access-control-allow-headers': headers['access-control-request-headers'] ?? '',
      'access-control-max-age': '0',
    };
    return { action: 'respond', status: 204, headers: allowed, body: '' };
  }
  if (outcome === 'abort') return { action: 'abort' };
  const { status, body, contentType, allowOrigin } = outcome;
  const cors = corsHeaders(headers, allowOrigin);
  return { action: 'respond', status, body, headers: { 'content-type': contentType, ...cors } };
}

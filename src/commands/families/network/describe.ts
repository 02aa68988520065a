// A logged request as data and as text.
import { oneLine, shorten } from '../../../base/text.ts';
import type { HeaderMap } from '../../../engines/request.ts';
import type { TrafficView } from '../../../security/traffic-shapes.ts';
import type { LoggedRequest } from '../../../session/network/log.ts';

const TYPE_NAMES: Record<string, string> = {
  xhr: 'XHR',
  eventsource: 'EventSource',
  websocket: 'WebSocket',
  texttrack: 'TextTrack',
  cspviolationreport: 'CSPViolationReport',
};

export function summarise({ id, lineage, request }: LoggedRequest, view: TrafficView) {
  const { method, resourceType, status, mimeType, servedBy, responseHeaders, durationMs } = request;
  return {
    requestId: String(id),
    tabId: lineage[0],
    url: view.url(request.url),
    method,
    resourceType: TYPE_NAMES[resourceType] ?? resourceType.replace(/^./, (letter) => letter.toUpperCase()),
    timestamp: request.startedAt,
    headers: view.headers(request.headers),
    status,
    mimeType,
    responseHeaders: responseHeaders && view.headers(responseHeaders),
    size: request.size,
    transferSize: request.transferSize,
    durationMs: durationMs === undefined ? undefined : Math.round(durationMs),
    failure: request.cancelled ? 'cancelled' : request.failure,
    servedBy,
  };
}

export type RequestSummary = ReturnType<typeof summarise>;

export function formatBytes(bytes: number): string {
  if (bytes < 1000) return `${bytes} B`;
  return bytes < 1e6 ? `${(bytes / 1e3).toFixed(1)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
}

/** Tab-separated with the id first, for `cut`. */
export function formatRequests(requests: RequestSummary[]): string {
  const hasTabs = new Set(requests.map(({ tabId }) => tabId)).size > 1;
  const rows = requests.map(({ requestId, method, status, failure, resourceType, size, durationMs, url, tabId }) => [
    requestId,
    method,
    String((failure === 'cancelled' ? (status ?? failure) : (failure ?? status)) ?? 'pending'),
    resourceType.toLowerCase(),
    size === undefined ? '-' : formatBytes(size),
    durationMs === undefined ? '-' : `${durationMs} ms`,
    shorten(url, 300),
    tabId ?? '',
  ]);
  return [['id', 'method', 'status', 'type', 'size', 'time', 'url', 'tab'], ...rows]
    .map((row) => (hasTabs ? row : row.slice(0, -1)).map(oneLine).join('\t'))
    .join('\n');
}

export function headerList(headers: HeaderMap = {}): { name: string; value: string }[] {
  return Object.entries(headers).flatMap(([name, values]) => values.split('\n').map((value) => ({ name, value })));
}

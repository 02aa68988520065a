// Follows fetch and XMLHttpRequest from inside the page, where the driver has no view of the network.

export interface RequestUpdate {
  id: number;
  kind: 'fetch' | 'xhr';
  method: string;
  url: string;
  ended?: { status?: number; failure?: string; cancelled?: boolean };
}

const { apply } = Reflect;

export function followRequests(tell: (news: RequestUpdate) => void): void {
  let lastId = 0;
  function begin(kind: RequestUpdate['kind'], method: unknown, address: unknown) {
    const url = URL.canParse(`${address}`, document.baseURI) ? new URL(`${address}`, document.baseURI).href : '';
    const request = { id: ++lastId, kind, method: `${method ?? 'GET'}`.toUpperCase(), url };
    tell(request);
    return (ended: RequestUpdate['ended']) => tell({ ...request, ended });
  }

  window.fetch = new Proxy(window.fetch, {
    apply(native, _, args: [unknown, RequestInit?]) {
      const [input, init] = args;
      const given = input instanceof Request ? input : { method: 'GET', url: input };
      const end = begin('fetch', init?.method ?? given.method, given.url);
      return (apply(native, window, args) as Promise<Response>).then(
        (response) => {
          end({ status: response.status });
          return response;
        },
        (error: Error | undefined) => {
          end({ failure: error?.message ?? 'failed', cancelled: error?.name === 'AbortError' });
          throw error;
        },
      );
    },
  });

  const { prototype } = XMLHttpRequest;
  const opened = new WeakMap<XMLHttpRequest, unknown[]>();
  prototype.open = new Proxy(prototype.open, {
    apply(native, request: XMLHttpRequest, args) {
      opened.set(request, args);
      return apply(native, request, args);
    },
  });
  prototype.send = new Proxy(prototype.send, {
    apply(native, request: XMLHttpRequest, args) {
      const [method, url] = opened.get(request) ?? [];
      if (request.readyState === request.OPENED && method) {
        const end = begin('xhr', method, url);
        for (const type of ['load', 'error', 'timeout', 'abort']) {
          const ended = () =>
            end(type === 'load' ? { status: request.status } : { failure: type, cancelled: type === 'abort' });
          request.addEventListener(type, ended, { once: true });
        }
      }
      return apply(native, request, args);
    },
  });
}

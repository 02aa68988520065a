// The page's connection to its server.
import { useEffect, useRef, useState } from 'preact/hooks';
import {
  type Action,
  GUEST_PREFIX,
  HEARTBEAT_MS,
  LINK_ENDED,
  type Outcome,
  type State,
  SUBPROTOCOL,
  type TabLocation,
  TOKEN_PREFIX,
  type ViewSelection,
} from '../protocol.ts';

const RETRY_MS = 1000;
/** A connection that has been silent for this long is dead, or its daemon is frozen. */
const SILENCE_MS = 4 * HEARTBEAT_MS;

/** Moves the token out of the address, where a screenshot or a bookmark would catch it. */
function takeToken(): string {
  const [, given] = /token=([\w-]+)/.exec(location.hash) ?? [];
  if (given) {
    sessionStorage.setItem('token', given);
    history.replaceState(null, '', location.pathname);
  }
  return sessionStorage.getItem('token') ?? '';
}

const token = takeToken();
export const isGuest = token.startsWith(GUEST_PREFIX);
addEventListener('hashchange', () => location.reload());

export function post(path: string, body: unknown, signal?: AbortSignal): Promise<Response> {
  const isFile = body instanceof File;
  const headers = {
    authorization: `Bearer ${token}`,
    'content-type': `application/${isFile ? 'octet-stream' : 'json'}`,
  };
  return fetch(`api/${path}`, { method: 'POST', headers, body: isFile ? body : JSON.stringify(body), signal });
}

async function outcomeOf(path: string, body: unknown): Promise<Outcome> {
  try {
    return await (await post(path, body)).json();
  } catch {
    return { error: 'The dashboard did not answer.' };
  }
}

export const act = (action: Action) => outcomeOf('action', action);

export const upload = (place: Required<TabLocation>, file: File, isFirst: boolean) =>
  outcomeOf(`file?${new URLSearchParams({ ...place, name: file.name, ...(isFirst && { isFirst: '' }) })}`, file);

export type Act = (action: Action) => Promise<Outcome>;

interface Handlers<Message> {
  onOpen?(): void;
  onMessage(message: Message): void;
  onClose(hasLinkEnded: boolean): void;
  /** For a server that keeps talking, so that its silence counts as a loss. */
  hasHeartbeat?: boolean;
}

/** A WebSocket that connects again until it is closed from here. */
export function connect<Message>(path: string, { onOpen, onMessage, onClose, hasHeartbeat }: Handlers<Message>) {
  let socket: WebSocket;
  let timer: number | undefined;
  const close = () => {
    clearTimeout(timer);
    socket.onopen = socket.onclose = socket.onmessage = null;
    socket.close();
  };
  const lose = (code?: number) => {
    close();
    timer = setTimeout(open, RETRY_MS);
    onClose(code === LINK_ENDED);
  };
  const expectMore = () => {
    clearTimeout(timer);
    if (hasHeartbeat) timer = setTimeout(() => lose(), SILENCE_MS);
  };
  function open() {
    const address = new URL(`api/${path}`, location.href).href.replace(/^http/, 'ws');
    socket = new WebSocket(address, [SUBPROTOCOL, TOKEN_PREFIX + token]);
    socket.onopen = () => onOpen?.();
    socket.onmessage = ({ data }) => {
      expectMore();
      onMessage(JSON.parse(data));
    };
    socket.onclose = ({ code }) => lose(code);
    expectMore();
  }
  open();
  return {
    send(message: object) {
      if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify(message));
    },
    close,
  };
}

export type Socket = ReturnType<typeof connect>;
/** A `lost` connection may come back. The server has `ended` the link, or does not know it, which leaves it `locked`. */
export type ConnectionStatus = 'connecting' | 'live' | 'lost' | 'ended' | 'locked' | 'refused';

export function useDaemon() {
  const [state, setState] = useState<State>();
  const [connection, setConnection] = useState<ConnectionStatus>('connecting');
  const socket = useRef<Socket | undefined>(undefined);
  const selection = useRef<ViewSelection | undefined>(undefined);
  useEffect(() => {
    const own = connect<Partial<State>>('state', {
      hasHeartbeat: true,
      onOpen: () => selection.current && own.send(selection.current),
      onMessage(changes) {
        setConnection('live');
        // The first message is whole.
        if (Object.keys(changes).length) setState((before) => ({ ...before, ...changes }) as State);
      },
      async onClose(hasLinkEnded) {
        setConnection((before) => (hasLinkEnded ? 'ended' : before === 'live' ? 'lost' : before));
        if (hasLinkEnded && isGuest) return own.close();
        // A WebSocket does not tell why it was refused.
        const status = (await post('check', {}, AbortSignal.timeout(SILENCE_MS)).catch(() => undefined))?.status;
        if (status === 401) own.close();
        const refusal = status === 401 ? 'locked' : status === 403 ? 'refused' : undefined;
        setConnection((before) => refusal ?? (before === 'connecting' ? 'lost' : before));
      },
    });
    socket.current = own;
    return own.close;
  }, []);
  const watch = (wanted: ViewSelection) => {
    selection.current = wanted;
    socket.current?.send(wanted);
  };
  return { state, connection, watch };
}

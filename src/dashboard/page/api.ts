// The page's connection to its server.
import { useEffect, useRef, useState } from 'preact/hooks';
import { type Action, type Outcome, type State, SUBPROTOCOL, TOKEN_PREFIX, type ViewSelection } from '../protocol.ts';

const RETRY_MS = 1000;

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
addEventListener('hashchange', () => location.reload());

export function post(path: string, body: unknown, signal?: AbortSignal): Promise<Response> {
  const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' };
  return fetch(`api/${path}`, { method: 'POST', headers, body: JSON.stringify(body), signal });
}

export async function act(action: Action): Promise<Outcome> {
  try {
    return await (await post('action', action)).json();
  } catch {
    return { error: 'The dashboard did not answer.' };
  }
}

export type Act = (action: Action) => Promise<Outcome>;

interface Handlers<Message> {
  onOpen?(): void;
  onMessage(message: Message): void;
  onClose(): void;
}

/** A WebSocket that connects again until it is closed from here. */
export function connect<Message>(path: string, { onOpen, onMessage, onClose }: Handlers<Message>) {
  let socket: WebSocket;
  let timer: number | undefined;
  const open = () => {
    const address = new URL(`api/${path}`, location.href).href.replace(/^http/, 'ws');
    socket = new WebSocket(address, [SUBPROTOCOL, TOKEN_PREFIX + token]);
    socket.onopen = () => onOpen?.();
    socket.onmessage = ({ data }) => onMessage(JSON.parse(data));
    socket.onclose = () => {
      onClose();
      timer = setTimeout(open, RETRY_MS);
    };
  };
  open();
  return {
    send(message: object) {
      if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify(message));
    },
    close() {
      clearTimeout(timer);
      socket.onclose = socket.onmessage = null;
      socket.close();
    },
  };
}

export type Socket = ReturnType<typeof connect>;
export type ConnectionStatus = 'connecting' | 'live' | 'lost' | 'locked' | 'refused';

export function useDaemon() {
  const [state, setState] = useState<State>();
  const [connection, setConnection] = useState<ConnectionStatus>('connecting');
  const socket = useRef<Socket | undefined>(undefined);
  useEffect(() => {
    const own = connect<Partial<State>>('state', {
      onOpen: () => setConnection('live'),
      // The first message is whole.
      onMessage: (changes) => setState((before) => ({ ...before, ...changes }) as State),
      async onClose() {
        // A WebSocket does not tell why it was refused.
        const status = (await post('check', {}).catch(() => undefined))?.status;
        setConnection(status === 401 ? 'locked' : status === 403 ? 'refused' : 'lost');
        if (status === 401) own.close();
      },
    });
    socket.current = own;
    return own.close;
  }, []);
  return { state, connection, watch: (selection: ViewSelection) => socket.current?.send(selection) };
}

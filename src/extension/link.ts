// Finds Reins on loopback, and makes sure of it. protocol.ts has the steps.
import {
  type Answer,
  type Challenge,
  type Claim,
  type Hello,
  isProven,
  PAIRING_FILE,
  type Pairing,
  prove,
} from './protocol.ts';

const HANDSHAKE_LIMIT_MS = 5000;

function nameOfBrowser(): string {
  // The list holds a made-up brand, and Chromium beside the browser's own name.
  const brands = navigator.userAgentData.brands.filter(({ brand }) => !/not.*brand/i.test(brand));
  const { brand = 'Chromium', version = '' } = brands.find(({ brand }) => brand !== 'Chromium') ?? brands[0] ?? {};
  return `${brand} ${version}`;
}

async function shakeHands(socket: WebSocket, pairing: Pairing, profile: string): Promise<void> {
  const nonce = crypto.randomUUID();
  const { data } = await new Promise<MessageEvent<string>>((resolve, reject) => {
    socket.onopen = () => socket.send(JSON.stringify({ nonce } satisfies Challenge));
    socket.onmessage = resolve;
    socket.onclose = reject;
    AbortSignal.timeout(HANDSHAKE_LIMIT_MS).onabort = reject;
  });
  const answer = JSON.parse(data) as Answer;
  const nonces: Claim['nonces'] = [nonce, answer.nonce];
  if (!(await isProven({ role: 'reins', pairing, nonces }, answer.proof))) throw new Error('That is not Reins.');
  const proof = await prove({ role: 'extension', pairing, nonces });
  socket.send(JSON.stringify({ proof, version: REINS_VERSION, profile, browser: nameOfBrowser() } satisfies Hello));
}

/** Gives nothing if Reins is not there, or if what is there cannot prove itself. */
export async function findReins(profile: string): Promise<WebSocket | undefined> {
  let socket: WebSocket | undefined;
  try {
    // The file is read each time, so that a new port or secret needs no reload.
    const pairing = (await (await fetch(chrome.runtime.getURL(PAIRING_FILE), { cache: 'no-store' })).json()) as Pairing;
    const address = `127.0.0.1:${pairing.port}`;
    // A request goes first, since the browser logs each WebSocket that fails, and delays the next.
    await fetch(`http://${address}`, {
      method: 'HEAD',
      mode: 'no-cors',
      signal: AbortSignal.timeout(HANDSHAKE_LIMIT_MS),
    });
    socket = new WebSocket(`ws://${address}`);
    await shakeHands(socket, pairing, profile);
    return socket.readyState === WebSocket.OPEN ? socket : undefined;
  } catch {
    socket?.close();
    return undefined;
  }
}

// What the extension and the daemon agree on. The extension connects to the daemon's port on loopback:
//
// 1. The extension sends a `Challenge`, which says nothing about the browser.
// 2. Reins sends an `Answer`. Its proof shows that it has the secret, and it brings a nonce of its own.
// 3. The extension checks that proof, and only then sends its `Hello`, with a proof of its own.
// 4. From then on the socket carries CDP, with the extension in the browser's place.
//
// The secret itself is never sent. These steps must not change, so that versions which differ can still say so.

/** The file in the extension's folder that holds its `Pairing`. */
export const PAIRING_FILE = 'pairing.json';
/** How often an extension that is awake looks for Reins. */
export const LOOK_EVERY_MS = 500;
/** How often an alarm wakes an extension that the browser has put to sleep. */
export const WAKE_EVERY_MS = 6000;

export interface Pairing {
  port: number;
  secret: string;
}

export interface Challenge {
  nonce: string;
}

export interface Answer {
  nonce: string;
  proof: string;
}

export interface Hello {
  proof: string;
  version: string;
  /** Tells one profile's copy of the extension from another's. Its button shows the name too. */
  profile: string;
  /** Such as `Chromium 156`. */
  browser: string;
}

/** The extension's own command, which gives a tab back to the person. */
export const HAND_BACK = 'Reins.handBack';

/**
 * Why a tab was lost, if not by closing. The extension adds it to `Target.detachedFromTarget`, as `loss`.
 * A tab that it no longer lists after a new connection is `missing`.
 */
export type TabLoss = 'takenBack' | 'cancelled' | 'offLimits' | 'missing';

/** What a proof covers. With the role it cannot be sent back, and with the port it cannot be passed on from another. */
export interface Claim {
  role: 'reins' | 'extension';
  pairing: Pairing;
  nonces: [ofExtension: string, ofReins: string];
}

const bytesOf = (text: string) => new TextEncoder().encode(text);
const signedIn = ({ role, pairing, nonces }: Claim) => bytesOf(JSON.stringify([role, pairing.port, ...nonces]));
const keyOf = ({ pairing }: Claim) =>
  crypto.subtle.importKey('raw', bytesOf(pairing.secret), { name: 'HMAC', hash: 'SHA-256' }, false, ['sign', 'verify']);

export async function prove(claim: Claim): Promise<string> {
  const signature = await crypto.subtle.sign('HMAC', await keyOf(claim), signedIn(claim));
  return btoa(String.fromCharCode(...new Uint8Array(signature)));
}

export async function isProven(claim: Claim, proof: unknown): Promise<boolean> {
  if (typeof proof !== 'string' || !/^[a-z\d+/]{43}=$/i.test(proof)) return false;
  const signature = Uint8Array.from(atob(proof), (character) => character.charCodeAt(0));
  return crypto.subtle.verify('HMAC', await keyOf(claim), signature, signedIn(claim));
}

// A passkey in a state file, as Playwright writes it.
import { createPrivateKey, createPublicKey } from 'node:crypto';
import type { Passkey } from '../engines/capabilities.ts';
import { isRecord, Unreadable } from './reading.ts';

const keyOf = (privateKey: string) =>
  createPrivateKey({ key: Buffer.from(privateKey, 'base64url'), format: 'der', type: 'pkcs8' });

export function toPasskey(record: unknown, what: string): Passkey {
  const {
    id,
    rpId,
    userHandle = '',
    privateKey,
    signCount = 0,
    userName,
    isDiscoverable,
  } = isRecord(record) ? record : {};
  const isText = (value: unknown): value is string => typeof value === 'string';
  if (!isText(id) || !isText(rpId) || !isText(userHandle) || !isText(privateKey) || !id || !rpId)
    throw new Unreadable(`${what} needs an "id", an "rpId" and a "privateKey", all text in quotes`);
  if (!userHandle && isDiscoverable !== false) throw new Unreadable(`${what} has no "userHandle"`);
  if (typeof signCount !== 'number' || !Number.isInteger(signCount) || signCount < 0)
    throw new Unreadable(`the "signCount" of ${what} is not a count`);
  try {
    keyOf(privateKey);
  } catch {
    throw new Unreadable(`the "privateKey" of ${what} is not a PKCS #8 key in base64`);
  }
  return {
    id,
    rpId,
    userHandle,
    privateKey,
    signCount,
    ...(isText(userName) && { userName }),
    ...(isDiscoverable === false && { isDiscoverable }),
  };
}

/** Playwright needs the public key too. */
export function withPublicKey(passkey: Passkey) {
  const publicKey = createPublicKey(keyOf(passkey.privateKey)).export({ format: 'der', type: 'spki' });
  return { ...passkey, publicKey: publicKey.toString('base64url') };
}

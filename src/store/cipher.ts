// AES-256-GCM, as agent-browser uses it for state files and its vault.
import { createCipheriv, createDecipheriv, hash, randomBytes } from 'node:crypto';

export const NONCE_BYTES = 12;
export const TAG_BYTES = 16;

export interface Sealed {
  nonce: Buffer;
  data: Buffer;
  tag: Buffer;
}

export const keyOf = (secret: string) => hash('sha256', secret, 'buffer');

export function seal(key: Buffer, text: string): Sealed {
  const nonce = randomBytes(NONCE_BYTES);
  const cipher = createCipheriv('aes-256-gcm', key, nonce);
  const data = Buffer.concat([cipher.update(text), cipher.final()]);
  return { nonce, data, tag: cipher.getAuthTag() };
}

/** Gives undefined for a wrong key or damaged data, which cannot be told apart. */
export function unseal(key: Buffer, { nonce, data, tag }: Sealed): Buffer | undefined {
  try {
    const decipher = createDecipheriv('aes-256-gcm', key, nonce, { authTagLength: TAG_BYTES }).setAuthTag(tag);
    return Buffer.concat([decipher.update(data), decipher.final()]);
  } catch {
    return undefined;
  }
}

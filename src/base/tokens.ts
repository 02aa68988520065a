// Secrets that open a local server.
import { hash, randomBytes, timingSafeEqual } from 'node:crypto';

export const newToken = () => randomBytes(24).toString('base64url');

const digest = (text: string) => hash('sha256', text, 'buffer');

/** Takes the same time wherever the two differ. */
export const isToken = (given: string, token: string) => timingSafeEqual(digest(given), digest(token));

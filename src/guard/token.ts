// The tokens that keep other programs out of Reins's servers.
import { hash, randomBytes, timingSafeEqual } from 'node:crypto';
import type { IncomingMessage } from 'node:http';

/** For a token that the user chooses. */
export const SHORTEST_TOKEN = 16;

export const newToken = () => randomBytes(24).toString('base64url');

const digest = (text: string) => hash('sha256', text, 'buffer');

/** The time that it takes tells nothing of the token, not even its length. */
export const isToken = (given: string, token: string) => timingSafeEqual(digest(given), digest(token));

export const bearerOf = ({ headers }: IncomingMessage) =>
  /^Bearer +(.*)$/i.exec(headers.authorization ?? '')?.[1] ?? '';

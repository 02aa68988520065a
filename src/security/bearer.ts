import type { IncomingMessage } from 'node:http';

/** For a token that the user chooses. */
export const SHORTEST_TOKEN = 16;

export const bearerOf = ({ headers }: IncomingMessage) =>
  /^Bearer +(.*)$/i.exec(headers.authorization ?? '')?.[1] ?? '';

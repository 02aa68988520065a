import { chat } from '../families/chat.ts';

export const CHAT = { chat };

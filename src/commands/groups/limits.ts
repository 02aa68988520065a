import { confirmations } from '../families/confirm.ts';

export const LIMITS = confirmations;

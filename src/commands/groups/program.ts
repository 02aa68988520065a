import { program } from '../families/program/index.ts';

export const PROGRAM = { ...program };

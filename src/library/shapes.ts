// The library's types that derive from the declarations. scripts/types.js ships them spelt out, with their help,
// so a project that uses Reins needs none of its dependencies' types.

import type { GivensOf } from '../base/argument.ts';
import type { GROUPS } from '../commands/registry.ts';
import type { WordedNotice } from '../page/notices.ts';
import type { Report as PageReport } from '../page/report/report.ts';
import type { Command } from '../pipeline/command.ts';
import type { Options } from '../settings/table.ts';

type Groups = typeof GROUPS;
type Name = { [Title in keyof Groups]: keyof Groups[Title] }[keyof Groups];
type Declared<Key> = { [Title in keyof Groups]: Groups[Title][Key & keyof Groups[Title]] }[keyof Groups];

export type Commands = {
  [Key in Name]: Declared<Key> extends Command<infer Args, infer Flags, infer Output, infer _Scope>
    ? { input: GivensOf<Args & Flags>; output: Output }
    : never;
};

export type Settings = Options;
export type Report = PageReport<WordedNotice>;
export type Notice = WordedNotice;

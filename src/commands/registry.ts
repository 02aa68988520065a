// Every command family, in the order of the help.
import type { Command, Family } from './command.ts';
import { clipboard } from './families/clipboard.ts';
import { dialogs } from './families/dialogs.ts';
import { evaluation } from './families/eval.ts';
import { extraction } from './families/extract/index.ts';
import { files } from './families/files.ts';
import { finding } from './families/find.ts';
import { forms } from './families/forms.ts';
import { getters } from './families/get.ts';
import { keyboard } from './families/keyboard.ts';
import { navigation } from './families/navigation.ts';
import { pointer } from './families/pointer.ts';
import { program } from './families/program/index.ts';
import { screenshots } from './families/screenshot.ts';
import { scrolling } from './families/scroll.ts';
import { sessions } from './families/sessions.ts';
import { snapshots } from './families/snapshot/index.ts';
import { tabs } from './families/tabs.ts';
import { waiting } from './families/wait.ts';

const GROUPS = {
  Navigate: { ...navigation, ...waiting },
  Look: { ...snapshots, ...getters, ...extraction, ...screenshots, ...evaluation },
  Act: { ...pointer, ...forms, ...finding, ...scrolling },
  'Keys and files': { ...keyboard, ...clipboard, ...files },
  Tabs: { ...tabs, ...dialogs },
  Sessions: { ...sessions },
  Reins: { ...program },
};

export const FAMILIES: Family[] = Object.entries(GROUPS).map(([title, commands]) => ({ title, commands }));

export const COMMANDS: Command[] = FAMILIES.flatMap(({ commands }) => Object.values(commands));

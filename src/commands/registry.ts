// Every command family, in the order of the help.

import type { Command, Family } from './command.ts';
import { clipboard } from './families/clipboard.ts';
import { dialogs } from './families/dialogs.ts';
import { evaluation } from './families/eval.ts';
import { extraction } from './families/extract/index.ts';
import { files } from './families/files.ts';
import { finding } from './families/find.ts';
import { flows } from './families/flow/index.ts';
import { forms } from './families/forms.ts';
import { getters } from './families/get.ts';
import { keyboard } from './families/keyboard.ts';
import { navigation } from './families/navigation.ts';
import { pointer } from './families/pointer.ts';
import { screenshots } from './families/screenshot.ts';
import { scrolling } from './families/scroll.ts';
import { serving } from './families/serve.ts';
import { snapshots } from './families/snapshot/index.ts';
import { tabs } from './families/tabs.ts';
import { waiting } from './families/wait.ts';
import { CHAT } from './groups/chat.ts';
import { DEVICES } from './groups/devices.ts';
import { INSPECTION } from './groups/inspection.ts';
import { LIMITS } from './groups/limits.ts';
import { LOGINS } from './groups/logins.ts';
import { NETWORK } from './groups/network.ts';
import { PROGRAM } from './groups/program.ts';
import { SESSIONS } from './groups/sessions.ts';
import { WATCHING } from './groups/watching.ts';

export const GROUPS = {
  Navigate: { ...navigation, ...waiting },
  Look: { ...snapshots, ...getters, ...extraction, ...screenshots, ...evaluation },
  Act: { ...pointer, ...forms, ...finding, ...scrolling },
  'Keys and files': { ...keyboard, ...clipboard, ...files },
  Tabs: { ...tabs, ...dialogs },
  Sessions: SESSIONS,
  Logins: LOGINS,
  'Page set-up': NETWORK,
  Inspect: INSPECTION,
  Limits: LIMITS,
  Devices: DEVICES,
  Remote: serving,
  'Watch and replay': { ...WATCHING, ...CHAT, ...flows },
  Reins: PROGRAM,
};

export const FAMILIES: Family[] = Object.entries(GROUPS).map(([title, commands]) => ({ title, commands }));

export const COMMANDS: Command[] = FAMILIES.flatMap(({ commands }) => Object.values(commands));

// Every command family, in the order of the help.

import type { Command, Family } from '../pipeline/command.ts';
import type { Runtime } from '../pipeline/runtime.ts';
import { a11y } from './families/a11y.ts';
import { auth } from './families/auth/index.ts';
import { chat } from './families/chat.ts';
import { clipboard } from './families/clipboard.ts';
import { confirmations } from './families/confirm.ts';
import { cookies } from './families/cookies/index.ts';
import { dashboard } from './families/dashboard.ts';
import { devices } from './families/devices.ts';
import { dialogs } from './families/dialogs.ts';
import { diffs } from './families/diff/index.ts';
import { download } from './families/download.ts';
import { emulation } from './families/emulation/index.ts';
import { evaluation } from './families/eval.ts';
import { expectations } from './families/expect/index.ts';
import { extraction } from './families/extract/index.ts';
import { files } from './families/files.ts';
import { finding } from './families/find.ts';
import { getLocator } from './families/flow/get-locator.ts';
import { flows } from './families/flow/index.ts';
import { recheck } from './families/flow/recheck/index.ts';
import { forms } from './families/forms.ts';
import { getters } from './families/get.ts';
import { getAll } from './families/get-all.ts';
import { handoff } from './families/handoff/index.ts';
import { initScripts } from './families/init-scripts.ts';
import { keyboard } from './families/keyboard.ts';
import { layout } from './families/layout/index.ts';
import { logs } from './families/logs.ts';
import { navigation } from './families/navigation.ts';
import { network } from './families/network/index.ts';
import { passkeys } from './families/passkeys.ts';
import { plugins } from './families/plugins/index.ts';
import { pointer } from './families/pointer.ts';
import { program } from './families/program/index.ts';
import { react } from './families/react.ts';
import { read } from './families/read/index.ts';
import { recording } from './families/record/index.ts';
import { screenshots } from './families/screenshot.ts';
import { scrolling } from './families/scroll.ts';
import { serving } from './families/serve.ts';
import { sessions } from './families/sessions/index.ts';
import { snapshots } from './families/snapshot/index.ts';
import { states } from './families/state/index.ts';
import { storage } from './families/storage.ts';
import { stream, streamOnFixedPorts } from './families/stream/index.ts';
import { getStyles } from './families/styles/index.ts';
import { tabs } from './families/tabs.ts';
import { tracing } from './families/tracing.ts';
import { vitals } from './families/vitals.ts';
import { waiting } from './families/wait.ts';
import { webmcp } from './families/webmcp.ts';

export const GROUPS = {
  Navigate: { ...navigation, ...waiting, ...expectations },
  Look: { ...snapshots, ...getters, getStyles, getAll, getLocator, ...extraction, ...screenshots, ...evaluation },
  Act: { ...pointer, ...forms, ...finding, ...scrolling },
  'Keys and files': { ...keyboard, ...clipboard, ...files, download },
  Tabs: { ...tabs, ...dialogs },
  Sessions: sessions,
  Logins: { ...cookies, ...storage, ...states, ...auth, ...passkeys, ...plugins },
  'Page set-up': { read, ...network, ...emulation, ...initScripts },
  Inspect: { ...logs, ...diffs, ...recording, ...tracing, ...a11y, layout, recheck, ...vitals, ...react, ...webmcp },
  Limits: confirmations,
  Devices: devices,
  Remote: serving,
  'Watch and replay': { ...dashboard, handoff, ...stream, chat, ...flows },
  Reins: program,
};

export const FAMILIES: Family[] = Object.entries(GROUPS).map(([title, commands]) => ({ title, commands }));

export const COMMANDS: Command[] = FAMILIES.flatMap(({ commands }) => Object.values(commands));

type Groups = typeof GROUPS;
type Name = { [Title in keyof Groups]: keyof Groups[Title] }[keyof Groups];

/** Each command by its method's name, for a way in that must treat one of them specially. */
export const COMMAND = Object.assign({}, ...Object.values(GROUPS)) as Record<Name, Command>;

/** For a daemon to call before its first command. */
export function prepareForViewers(runtime: Runtime): void {
  streamOnFixedPorts(runtime);
}

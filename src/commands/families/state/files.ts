// The commands that look after saved logins, and need no browser.

import { basename, dirname, join } from 'node:path';
import { arg } from '../../../base/argument.ts';
import { ReinsError } from '../../../base/errors.ts';
import { exists } from '../../../base/named-file.ts';
import { columns, count, oneLine, quote } from '../../../base/text.ts';
import { type BaseContext, command } from '../../../pipeline/command.ts';
import { shaped, shapeOf } from '../../../security/shapes.ts';
import { restoreNameOf } from '../../../session/logins/logins.ts';
import type { LoginState } from '../../../store/login-state.ts';
import {
  agentBrowserStates,
  agentBrowserStatesFolder,
  describeFile,
  listStates,
  nameOf,
  removeOlderThan,
  removeStates,
  renameState,
  type SavedState,
  statesFolder,
} from '../../../store/saved-states.ts';
import { readStateFile } from '../../../store/state-file.ts';

const ON_FILES = {
  scope: 'daemon' as const,
  reach: 'machine' as const,
  output: 'own' as const,
  duringDialog: 'run' as const,
  policy: ['state' as const],
  profiles: ['state' as const],
};
const LIST_HINT = '`reins state list` shows the saved logins.';

const ownFolder = ({ caller, settings }: BaseContext) => statesFolder(caller.env, settings.namespace);
const theirFolder = ({ caller, settings }: BaseContext) => agentBrowserStatesFolder(caller.env, settings.namespace);

/** Reads a file by its path, or a saved login by the name that `state list` shows. */
export async function readNamedState(path: string, context: BaseContext) {
  const isBareName = dirname(path) === context.caller.cwd && !(await exists(path)) && !(await exists(`${path}.enc`));
  const folders = isBareName ? [ownFolder(context), theirFolder(context)] : [];
  const saved = await Promise.all(folders.map((folder) => listStates(folder, [nameOf(basename(path))])));
  return readStateFile(saved.flat()[0]?.path ?? path, context.settings.encryptionKey);
}

export const summaryOf = ({ cookies, origins, passkeys }: { cookies: number; origins: number; passkeys?: number }) =>
  `${count(cookies, 'cookie')}${passkeys ? `, ${count(passkeys, 'passkey')}` : ''} and the storage of ${count(origins, 'origin')}`;

async function filesNamed(given: string, context: BaseContext): Promise<SavedState[]> {
  const files = await listStates(ownFolder(context), [nameOf(given)]);
  if (files.length) return files;
  const [theirs] = await listStates(theirFolder(context), [nameOf(given)]);
  const message = theirs
    ? `${theirs.path} is agent-browser's, and Reins does not change its files.`
    : `There is no saved login ${quote(given)}.`;
  throw new ReinsError('not_found', message, { hint: LIST_HINT });
}

/** Says where a login that has just been removed could come back from. */
async function warnOfReturn(files: SavedState[], { runtime, caller, settings, warn }: BaseContext): Promise<void> {
  const names = new Set(files.map(({ filename }) => nameOf(filename)));
  for (const { session } of runtime.sessions.summarize()) {
    const name = restoreNameOf(session.settings);
    if (name && names.has(name) && session.settings.restoreSave !== 'never')
      warn(`Session "${session.name}" is open and will save "${name}" again. Close it first.`);
  }
  for (const name of names) {
    const [theirs] = await agentBrowserStates(caller.env, settings.namespace, name, settings.session);
    if (theirs) warn(`--restore ${name} will now load agent-browser's ${theirs.path}.`);
  }
}

const stateList = command({
  words: 'state list',
  summary: 'List the logins that --restore has saved',
  examples: ['state list'],
  ...ON_FILES,
  effect: 'read',
  async run(_, context) {
    const theirs = (await listStates(theirFolder(context))).map((file) => ({ ...file, readOnly: true }));
    const own = (await listStates(ownFolder(context))).map((file) => ({ ...file, readOnly: false }));
    return { directory: ownFolder(context), files: [...own, ...theirs] };
  },
  render: ({ directory, files }) =>
    columns(
      files.map(({ filename, size, modified, encrypted, readOnly }) => [
        oneLine(nameOf(filename)),
        `${new Date(modified * 1000).toISOString().slice(0, 16)}Z`,
        count(size, 'byte'),
        [encrypted && 'encrypted', readOnly && "agent-browser's"].filter(Boolean).join(', '),
      ]),
    ) || `(no saved logins in ${directory})`,
});

function withShapes({ cookies, origins, credentials }: LoginState): LoginState {
  return {
    credentials: credentials?.map((passkey) => ({ ...passkey, privateKey: shapeOf(passkey.privateKey) })),
    cookies: shaped(cookies),
    origins: origins.map(({ origin, localStorage, sessionStorage, indexedDB }) => ({
      origin,
      localStorage: shaped(localStorage),
      sessionStorage: shaped(sessionStorage),
      indexedDB: indexedDB?.map((database) => ({
        ...database,
        stores: database.stores.map((store) => ({
          ...store,
          records: store.records.map((record) => ({ value: shapeOf(JSON.stringify(record)) })),
        })),
      })),
    })),
  };
}

const stateShow = command({
  words: 'state show',
  summary: 'Show what a state file holds, with values as shapes',
  examples: ['state show shop', 'state show login.json --raw'],
  args: { path: arg.path('A file, or the name of a saved login') },
  flags: { raw: arg.flag('Print the values themselves') },
  ...ON_FILES,
  effect: 'read',
  async run({ path: wanted, raw }, context) {
    const { path, state, leftOut } = await readNamedState(wanted, context);
    for (const key of leftOut) context.warn(`It also holds ${quote(key)}, which Reins does not load.`);
    return {
      ...(await describeFile(dirname(path), basename(path))),
      path,
      summary: summaryOf({
        cookies: state.cookies.length,
        origins: state.origins.length,
        passkeys: state.credentials?.length,
      }),
      state: raw ? state : withShapes(state),
    };
  },
  render: ({ path, summary, state: { cookies, origins, credentials = [] } }) =>
    [
      `${path}: ${summary}`,
      ...cookies.map(({ domain, name, value }) => `  cookie ${domain} ${name}=${value}`),
      ...credentials.map(({ rpId, userName = '' }) => `  passkey ${rpId} ${userName}`),
      ...origins.flatMap((entry) =>
        (['localStorage', 'sessionStorage'] as const).flatMap((area) =>
          entry[area].map(({ name, value }) => `  ${area} ${entry.origin} ${name}=${value}`),
        ),
      ),
      ...origins.flatMap(({ origin, indexedDB = [] }) =>
        indexedDB.flatMap(({ name, stores }) =>
          stores.map(
            (store) => `  indexedDB ${origin} ${name}/${store.name}: ${count(store.records.length, 'record')}`,
          ),
        ),
      ),
    ]
      .map(oneLine)
      .join('\n'),
});

const stateRename = command({
  words: 'state rename',
  summary: 'Give a saved login another name',
  examples: ['state rename shop shop-admin'],
  args: { from: arg.name('Its name'), to: arg.name('The new name') },
  ...ON_FILES,
  effect: 'write',
  async run({ from, to }, context) {
    const folder = ownFolder(context);
    const files = await filesNamed(from, context);
    if ((await listStates(folder, [nameOf(to)])).length)
      throw new ReinsError('failed', `There is already a saved login ${quote(nameOf(to))}.`, { hint: LIST_HINT });
    for (const { path, encrypted } of files)
      await renameState(path, join(folder, `${nameOf(to)}.json${encrypted ? '.enc' : ''}`));
    await warnOfReturn(files, context);
    return { renamed: true, from: nameOf(from), to: nameOf(to) };
  },
  render: ({ from, to }) => `✓ Renamed "${from}" to "${to}"`,
});

const removal = (files: SavedState[]) => ({ cleared: true, deleted: files.map(({ filename }) => filename) });
const renderRemoval = ({ deleted }: { deleted: string[] }) =>
  `✓ Deleted ${count(deleted.length, 'saved login')}${deleted.length ? `: ${oneLine(deleted.map(nameOf).join(', '))}` : ''}`;

const stateClear = command({
  words: 'state clear',
  summary: 'Delete a saved login, or all of them',
  examples: ['state clear shop', 'state clear --all'],
  args: { name: arg.name("Its name; without one, the --restore name or else the session's").optional() },
  flags: { all: arg.flag('Delete every saved login').short('a') },
  ...ON_FILES,
  effect: 'write',
  async run({ name, all }, context) {
    const { settings } = context;
    if (all && name) throw new ReinsError('usage', 'Give a name or --all, not both. Nothing was deleted.');
    const files = name
      ? await filesNamed(name, context)
      : await listStates(ownFolder(context), all ? undefined : [restoreNameOf(settings) ?? settings.session]);
    await warnOfReturn(await removeStates(files), context);
    return removal(files);
  },
  render: renderRemoval,
});

const stateClean = command({
  words: 'state clean',
  summary: 'Delete the saved logins that have gone unused for some days',
  examples: ['state clean --older-than 7'],
  flags: { olderThan: arg.number('The number of days', { min: 0 }).named('DAYS') },
  ...ON_FILES,
  effect: 'write',
  run: async ({ olderThan }, context) => removal(await removeOlderThan(olderThan, ownFolder(context))),
  render: renderRemoval,
});

export const stateFiles = { stateList, stateShow, stateRename, stateClear, stateClean };

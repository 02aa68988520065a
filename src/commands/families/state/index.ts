import { arg } from '../../../base/argument.ts';
import { exists } from '../../../base/named-file.ts';
import { count } from '../../../base/text.ts';
import { command } from '../../../pipeline/command.ts';
import { captureState } from '../../../session/logins/capture.ts';
import { describeLeftOut } from '../../../session/logins/databases.ts';
import { listSome, loadState } from '../../../session/logins/load.ts';
import { writeStateFile } from '../../../store/state-file.ts';
import { readNamedState, stateFiles, summaryOf } from './files.ts';

const stateSave = command({
  words: 'state save',
  summary: "Write the session's cookies and storage to a file that only you can read",
  details: 'With an encryption key, the file is encrypted and .enc is added to its name.',
  examples: ['state save login.json'],
  args: { path: arg.path('The file') },
  scope: 'session',
  reach: 'session',
  effect: 'read',
  policy: ['state'],
  duringDialog: 'run',
  profiles: ['state'],
  async run({ path: wanted }, { op, session, settings, warn }) {
    const { state, unread } = await captureState(op, session);
    const path = await writeStateFile(wanted, state, settings.encryptionKey);
    if (unread.length)
      warn(`Could not read the storage of ${listSome(unread)} just now; saved what was last seen there.`);
    for (const database of session.logins.databases.leftOut) warn(describeLeftOut(database));
    if (path !== wanted && (await exists(wanted))) warn(`The older, unencrypted ${wanted} is still there.`);
    return {
      saved: true,
      path,
      cookies: state.cookies.length,
      origins: state.origins.length,
      passkeys: state.credentials?.length,
    };
  },
  render: (data) => `✓ Saved ${summaryOf(data)} to ${data.path}`,
});

const stateLoad = command({
  words: 'state load',
  summary: "Add a file's cookies and storage to the session",
  details: "Reads Playwright's and agent-browser's files too. No request is sent: reload a page that is already open.",
  examples: ['state load login.json'],
  args: { path: arg.path('A file, or the name of a saved login').with({ isRead: true }) },
  scope: 'session',
  reach: 'session',
  starts: true,
  effect: 'write',
  policy: ['state'],
  duringDialog: 'run',
  profiles: ['state'],
  needs: ['storageOfClosedOrigins'],
  async run({ path }, context) {
    const file = await readNamedState(path, context);
    return { loaded: true, path: file.path, ...(await loadState(context.op, context.session, file, context.warn)) };
  },
  render: (data) =>
    `✓ Loaded ${summaryOf(data)} from ${data.path}${data.expiredCookies ? `; ${count(data.expiredCookies, 'cookie')} had expired` : ''}`,
});

export const states = { stateSave, stateLoad, ...stateFiles };

import type { Operation } from '../../base/operation.ts';
import type { Restorer } from '../logins/restore.ts';
import { captureState, followOrigins } from '../logins/state.ts';
import { restoreNameOf } from '../logins/status.ts';
import type { Session } from '../session.ts';
import type { SessionExtension } from './index.ts';

const restorers = new WeakMap<Session, Restorer>();

async function loadFile(op: Operation, session: Session, path: string): Promise<void> {
  const { readStateFile } = await import('../../store/state-file.ts');
  const { loadState } = await import('../logins/load.ts');
  const file = await readStateFile(path, session.settings.encryptionKey);
  await loadState(op, session, file, (text) => session.tell('session', text));
}

export const logins: SessionExtension = async (op, session, { settings, env }) => {
  await followOrigins(session);
  const name = restoreNameOf(settings);
  // After a crash the checkpoint is newer than any file.
  if (!session.recoveries && (name || settings.state)) {
    if (name) restorers.set(session, new (await import('../logins/restore.ts')).Restorer(session, name, env));
    await restorers.get(session)?.load(op);
    // Second, so that a file which was asked for by name wins.
    if (settings.state) await loadFile(op, session, settings.state);
    await captureState(op, session);
  }
  restorers.get(session)?.watch();
};

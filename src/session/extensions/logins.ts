import { followOrigins } from '../logins/state.ts';
import { restoreNameOf } from '../logins/status.ts';
import type { SessionExtension } from './index.ts';

export const logins: SessionExtension = async (op, session, { settings, env }) => {
  await followOrigins(session);
  const name = restoreNameOf(settings);
  const restorer = name ? new (await import('../logins/restore.ts')).Restorer(session, name, env) : undefined;
  await restorer?.load(op);
  // After the restored state, so that a file which was asked for by name wins.
  if (settings.state) {
    const { readStateFile } = await import('../../store/state-file.ts');
    const { loadState } = await import('../logins/load.ts');
    const file = await readStateFile(settings.state, settings.encryptionKey);
    await loadState(op, session, file, (text) => session.tell('session', text));
  }
  if (!restorer) return;
  restorer.keepSaving();
  session.events.on('commandEnded', () => void restorer.check());
};

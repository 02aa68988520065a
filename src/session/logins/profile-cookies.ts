// A browser drops cookies that have no expiry when it quits, so for `--profile` Reins keeps those in a file of the folder.
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { except, messageOf } from '../../base/errors.ts';
import { logFailure } from '../../base/log.ts';
import { Operation } from '../../base/operation.ts';
import type { Cookie } from '../../engines/capabilities.ts';
import type { LoginState } from '../../store/login-state.ts';
import { readStateFile, writeStateFile } from '../../store/state-file.ts';
import type { Session } from '../session.ts';
import { applyState } from './apply.ts';
import { captureState } from './capture.ts';

const LAST_CAPTURE_LIMIT_MS = 2000;

/** Loads them, and saves each change for as long as the session has this browser. */
export async function keepSessionCookies(op: Operation, session: Session, folder: string): Promise<void> {
  const { logins, settings } = session;
  const path = join(folder, 'reins-cookies.json');
  let saved: Cookie[];
  try {
    saved = (await readStateFile(path, settings.encryptionKey).catch(except('not_found')))?.state.cookies ?? [];
  } catch (error) {
    const message = `${messageOf(error)} It is left as it is, and cookies that have no expiry end with this session.`;
    return session.notify({ type: 'warning', message });
  }
  // After a crash the checkpoint is newer than the file.
  if (!session.recoveries && saved.length) {
    await applyState(op, session, { cookies: saved, origins: [] }, { overwrites: false });
    await captureState(op, session);
  }

  async function save(state: LoginState): Promise<void> {
    const cookies = state.cookies.filter(({ expires }) => expires < 0);
    if (isDeepStrictEqual(cookies, saved)) return;
    const written = await writeStateFile(path, { cookies, origins: [] }, settings.encryptionKey);
    if (written !== path) await rm(path, { force: true });
    saved = cookies;
  }
  let saving = Promise.resolve();
  const following = logins.events.on('captured', (state) => {
    saving = saving.then(() => save(state)).catch(logFailure("saving the profile's cookies"));
  });
  session.onClose(async () => {
    using last = new Operation(LAST_CAPTURE_LIMIT_MS);
    await captureState(last, session).catch(except('crashed')).catch(logFailure("reading the profile's cookies"));
    following[Symbol.dispose]();
    await saving;
  });
}

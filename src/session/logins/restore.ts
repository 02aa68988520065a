// `--restore`: loads a session's logins when it starts, and saves them as it runs and when it closes.

import { rename } from 'node:fs/promises';
import { join } from 'node:path';
import { hasCode, messageOf, ReinsError } from '../../base/errors.ts';
import type { Environment } from '../../base/home.ts';
import { logFailure } from '../../base/log.ts';
import { Operation } from '../../base/operation.ts';
import { Queue } from '../../base/queue.ts';
import { stampedName } from '../../store/files.ts';
import { type LoginState, mergeChanges, NO_LOGINS } from '../../store/login-state.ts';
import {
  agentBrowserStates,
  isOlderThan,
  listStates,
  nameOf,
  removeOlderThan,
  removeStates,
  statesFolder,
} from '../../store/saved-states.ts';
import { readStateFile, writeStateFile } from '../../store/state-file.ts';
import type { Session } from '../session.ts';
import { failedCheck, hasChecks } from './checks.ts';
import { loadState } from './load.ts';
import { captureState } from './state.ts';
import { webOriginOf } from './tab-storage.ts';

const AUTOSAVE_LIMIT_MS = 10_000;
const LAST_CAPTURE_LIMIT_MS = 2000;
const CHECK_LIMIT_MS = 2000;

/** Sessions may share a file, and each save reads it before it writes. */
const fileTurns = new Queue();

export class Restorer {
  readonly #session: Session;
  readonly #name: string;
  readonly #env: Environment;
  readonly #folder: string;
  /** What this session last had in common with the file. */
  #base = NO_LOGINS;
  #awaitsChecks = false;

  constructor(session: Session, name: string, env: Environment) {
    this.#session = session;
    this.#name = name;
    this.#env = env;
    this.#folder = statesFolder(env, session.settings.namespace);
  }

  /** A file that cannot be read fails the start, so that nothing is saved over it. */
  async load(op: Operation): Promise<void> {
    const session = this.#session;
    const { settings } = session;
    const { status } = session.logins;
    status.saveStatus = settings.restoreSave === 'never' ? 'disabled' : 'not_attempted';
    status.restoreStatus = 'missing';
    const file = await this.#read(op);
    if (!file) return;
    // A person's browser has gone on since the file was saved, so what it holds is the newer.
    await loadState(op, session, file, (message) => session.notify({ type: 'warning', message }), !session.isShared);
    this.#base = file.state;
    this.#awaitsChecks = hasChecks(settings);
    status.restoreStatus = 'loaded';
  }

  async #read(op: Operation) {
    const session = this.#session;
    const { namespace, stateExpireDays: days, encryptionKey } = session.settings;
    using _turn = await fileTurns.enter(op);
    const expired = days ? await removeOlderThan(days, this.#folder) : [];
    if (expired.some(({ filename }) => nameOf(filename) === this.#name))
      session.notify({ type: 'loginExpired', name: this.#name, days: days ?? 0 });
    const [own] = await listStates(this.#folder, [this.#name]);
    const [file] = own ? [own] : await agentBrowserStates(this.#env, namespace, this.#name, session.name);
    if (!file || (!own && days && isOlderThan(days, file))) return undefined;
    if (!own) session.notify({ type: 'loginImported', path: file.path });
    return await readStateFile(file.path, encryptionKey).catch((error: unknown) => {
      if (!hasCode(error, 'file_error', 'no_credentials')) throw error;
      const aside = own
        ? `run \`reins state rename ${this.#name} ${this.#name}-old\``
        : 'choose another --restore name';
      const hint = [error.hint, `The file was left as it is. To start without it, ${aside}.`];
      throw new ReinsError(error.code, error.message, { hint: hint.filter(Boolean).join('\n') });
    });
  }

  /** Checks and saves for as long as the session has this browser. */
  watch(): void {
    const session = this.#session;
    const { autosaveIntervalMs, restoreSave } = session.settings;
    const check = () => this.#check();
    session.beforeReply.add(check);
    session.onClose(() => session.beforeReply.delete(check));
    if (restoreSave === 'never') return;
    let timer: NodeJS.Timeout | undefined;
    let isClosed = false;
    const schedule = () => {
      if (isClosed || !autosaveIntervalMs) return;
      timer = setTimeout(() => this.#save(AUTOSAVE_LIMIT_MS).then(schedule), autosaveIntervalMs).unref();
    };
    schedule();
    session.onClose(() => {
      isClosed = true;
      clearTimeout(timer);
      return this.#save(LAST_CAPTURE_LIMIT_MS);
    });
  }

  /** Until the checks have passed once. After a failure they go on, since someone may log in again. */
  async #check(): Promise<void> {
    const session = this.#session;
    const page = session.active?.page;
    if (!this.#awaitsChecks || !page || page.dialog || page.ended || !webOriginOf(page.url)) return;
    using op = new Operation(CHECK_LIMIT_MS);
    const failure = await failedCheck(op, page, session.settings).catch(() => 'unanswered');
    if (failure === 'unanswered' || !this.#awaitsChecks) return;
    const { status } = session.logins;
    if (failure && status.restoreStatus === 'loaded') {
      const holdsSaving = session.settings.restoreSave === 'auto';
      session.notify({ type: 'loginCheckFailed', name: this.#name, reason: failure, holdsSaving });
    }
    status.restoreStatus = failure ? 'loaded_but_invalid' : 'loaded';
    this.#awaitsChecks = Boolean(failure);
  }

  /** Never rejects. */
  async #save(captureLimitMs: number): Promise<void> {
    const session = this.#session;
    const { status } = session.logins;
    try {
      using op = new Operation(captureLimitMs);
      await op.within(captureLimitMs / 2, this.#check());
      if (this.#awaitsChecks && session.settings.restoreSave === 'auto') {
        status.saveStatus = 'skipped_restore_failed';
        return;
      }
      // With the browser gone, the last capture is all that there is.
      const state =
        (await captureState(op, session).catch(logFailure('reading the logins to save them')))?.state ??
        session.logins.checkpoint;
      if (!state) throw new Error('The browser did not answer.');
      Object.assign(status, { statePath: await this.#write(state), saveStatus: 'saved', saveError: undefined });
    } catch (error) {
      if (status.saveStatus !== 'error')
        session.notify({ type: 'loginNotSaved', name: this.#name, reason: messageOf(error) });
      Object.assign(status, { saveStatus: 'error', saveError: messageOf(error) });
    }
  }

  async #write(state: LoginState): Promise<string> {
    const { encryptionKey } = this.#session.settings;
    using op = new Operation(AUTOSAVE_LIMIT_MS);
    using _turn = await fileTurns.enter(op);
    const files = await listStates(this.#folder, [this.#name]);
    const [newest] = files;
    const theirs = newest && (await readStateFile(newest.path, encryptionKey).catch(() => this.#setAside(newest.path)));
    const merged = theirs ? mergeChanges(this.#base, state, theirs.state) : state;
    const path = await writeStateFile(join(this.#folder, `${this.#name}.json`), merged, encryptionKey);
    this.#base = state;
    // Once there is a key, no plain copy stays behind.
    await removeStates(files.filter((file) => file.path !== path && !file.encrypted));
    return path;
  }

  async #setAside(path: string): Promise<undefined> {
    const aside = stampedName(path, 'unreadable');
    await rename(path, aside);
    this.#session.notify({ type: 'loginFileSetAside', path, newPath: aside });
  }
}

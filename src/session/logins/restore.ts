// `--restore`: loads a session's logins when it starts, and saves them as it runs and when it closes.

import { rename } from 'node:fs/promises';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { except, hasCode, messageOf, ReinsError } from '../../base/errors.ts';
import type { Environment } from '../../base/home.ts';
import { logFailure } from '../../base/log.ts';
import { exists } from '../../base/named-file.ts';
import { Operation } from '../../base/operation.ts';
import { Queue } from '../../base/queue.ts';
import { stampedName } from '../../store/files.ts';
import { hasExpired, identityOf, type LoginState, NO_LOGINS } from '../../store/login-state.ts';
import { mergeChanges } from '../../store/merge.ts';
import {
  agentBrowserStates,
  isOlderThan,
  keepAsPrevious,
  listStates,
  markUsed,
  previousOf,
  recordExpiry,
  removeExpired,
  removeStates,
  statesFolder,
} from '../../store/saved-states.ts';
import { readStateFile, writeStateFile } from '../../store/state-file.ts';
import type { Session } from '../session.ts';
import { captureState } from './capture.ts';
import { failedCheck, hasChecks } from './checks.ts';
import { allCookies } from './cookies.ts';
import { describeLeftOut } from './databases.ts';
import { loadState } from './load.ts';
import { webOriginOf } from './tab-storage.ts';

const AUTOSAVE_LIMIT_MS = 10_000;
const LAST_CAPTURE_LIMIT_MS = 2000;
const CHECK_LIMIT_MS = 2000;
/** How often a running session says that its file is in use, so that no other takes it for expired. */
const MARK_USED_MS = 600_000;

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
  #saving = Promise.resolve();
  readonly #toldLeftOut = new Set<string>();

  constructor(session: Session, name: string, env: Environment) {
    this.#session = session;
    this.#name = name;
    this.#env = env;
    this.#folder = statesFolder(env, session.settings.namespace);
  }

  /** Whether each change is saved as it is found, and not only at the close. */
  get savesChanges(): boolean {
    const { restoreSave, autosaveIntervalMs } = this.#session.settings;
    return restoreSave !== 'never' && autosaveIntervalMs > 0;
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
    // A cookie that this browser refused has not been logged out of, so it stays in the file.
    const held = new Set((await allCookies(op, session)).map(identityOf));
    const cookies = file.state.cookies.filter((cookie) => held.has(identityOf(cookie)) || hasExpired(cookie));
    this.#base = { ...file.state, cookies };
    this.#awaitsChecks = hasChecks(settings);
    status.restoreStatus = 'loaded';
  }

  async #read(op: Operation) {
    const session = this.#session;
    const { namespace, stateExpireDays: days, encryptionKey } = session.settings;
    using _turn = await fileTurns.enter(op);
    const logins = await removeExpired(this.#folder, this.#name, days);
    if (logins.length) session.notify({ type: 'loginsExpired', logins });
    const [own] = await listStates(this.#folder, [this.#name]);
    const [file] = own ? [own] : await agentBrowserStates(this.#env, namespace, this.#name, session.name);
    if (!file || (!own && days && isOlderThan(days, file))) return undefined;
    if (!own) session.notify({ type: 'loginImported', path: file.path });
    if (own) await markUsed(own.path).catch(logFailure('marking a saved login as used'));
    return await readStateFile(file.path, encryptionKey).catch(async (error: unknown) => {
      if (!hasCode(error, 'file_error', 'no_credentials')) throw error;
      const aside = own
        ? `run \`reins state rename ${this.#name} ${this.#name}-old\``
        : 'choose another --restore name';
      const hint = [error.hint, `The file was left as it is. To start without it, ${aside}.`];
      if (own && error.code === 'file_error' && (await exists(previousOf(own.path))))
        hint.push(`The save before it is in ${previousOf(own.path)}, which --state loads.`);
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
    const marking = setInterval(() => this.#markUsed(), MARK_USED_MS).unref();
    session.onClose(() => clearInterval(marking));
    session.onClose(() => this.#markUsed());
    if (restoreSave === 'never') return;
    const following = session.logins.events.on('captured', (state) => {
      if (this.savesChanges && !isDeepStrictEqual(state, this.#base)) void this.#saveCheckpoint();
      this.#tellLeftOut();
    });
    let timer: NodeJS.Timeout | undefined;
    let isClosed = false;
    const schedule = () => {
      if (isClosed || !autosaveIntervalMs) return;
      timer = setTimeout(() => this.#saveAll(AUTOSAVE_LIMIT_MS).then(schedule), autosaveIntervalMs).unref();
    };
    schedule();
    session.onClose(() => {
      isClosed = true;
      clearTimeout(timer);
      following[Symbol.dispose]();
      return this.#saveAll(LAST_CAPTURE_LIMIT_MS);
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

  async #markUsed(): Promise<void> {
    await listStates(this.#folder, [this.#name])
      .then(([file]) => file && markUsed(file.path))
      .catch(logFailure('marking a saved login as used'));
  }

  /** Never rejects. With the browser gone or in doubt, the last capture is all that there is. */
  async #saveAll(captureLimitMs: number): Promise<void> {
    using op = new Operation(captureLimitMs);
    await op
      .within(captureLimitMs / 2, this.#check())
      .then(() => captureState(op, this.#session))
      .catch(except('crashed'))
      .catch(logFailure('reading the logins to save them'));
    await this.#saveCheckpoint();
  }

  /** Never rejects. Saves follow each other, so that an older state is never the last to be written. */
  #saveCheckpoint(): Promise<void> {
    const session = this.#session;
    const { status } = session.logins;
    this.#saving = this.#saving.then(async () => {
      if (this.#awaitsChecks && session.settings.restoreSave === 'auto') {
        status.saveStatus = 'skipped_restore_failed';
        return;
      }
      try {
        const state = session.logins.checkpoint;
        if (!state) throw new Error('The browser did not answer.');
        Object.assign(status, { statePath: await this.#write(state), saveStatus: 'saved', saveError: undefined });
      } catch (error) {
        if (status.saveStatus !== 'error')
          session.notify({ type: 'loginNotSaved', name: this.#name, reason: messageOf(error) });
        Object.assign(status, { saveStatus: 'error', saveError: messageOf(error) });
      }
    });
    return this.#saving;
  }

  #tellLeftOut(): void {
    for (const message of this.#session.logins.databases.leftOut.map(describeLeftOut)) {
      if (!this.#toldLeftOut.has(message)) this.#session.notify({ type: 'warning', message });
      this.#toldLeftOut.add(message);
    }
  }

  async #write(state: LoginState): Promise<string> {
    const { encryptionKey, stateExpireDays } = this.#session.settings;
    using op = new Operation(AUTOSAVE_LIMIT_MS);
    using _turn = await fileTurns.enter(op);
    const files = await listStates(this.#folder, [this.#name]);
    const [newest] = files;
    const theirs =
      newest && (await readStateFile(newest.path, encryptionKey).catch((error) => this.#setAside(newest.path, error)));
    const merged = theirs ? mergeChanges(this.#base, state, theirs.state) : state;
    const kept = theirs && newest.encrypted === Boolean(encryptionKey) ? theirs : undefined;
    let path = kept?.path;
    // A save that changes nothing must not cost the file before it.
    if (!path || !isDeepStrictEqual(merged, kept?.state)) {
      if (path) await keepAsPrevious(path);
      path = await writeStateFile(join(this.#folder, `${this.#name}.json`), merged, encryptionKey);
    }
    this.#base = state;
    // Once there is a key, no plain copy stays behind.
    await removeStates(files.filter((file) => file.path !== path && !file.encrypted));
    await recordExpiry(path, stateExpireDays);
    return path;
  }

  /** Only for what the file holds. A read that merely failed says nothing against it. */
  async #setAside(path: string, error: unknown): Promise<undefined> {
    if (!hasCode(error, 'file_error', 'no_credentials')) throw error;
    const aside = stampedName(path, 'unreadable');
    await rename(path, aside);
    this.#session.notify({ type: 'loginFileSetAside', path, newPath: aside });
  }
}

// A session's passkeys. The browser gives each tab an authenticator of its own, so the list is kept here, and what one
// tab creates or counts is passed on to the others. That also carries it through a crash.
import { except } from '../../base/errors.ts';
import { logFailure } from '../../base/log.ts';
import type { Operation } from '../../base/operation.ts';
import { type Authenticator, need, type Passkey } from '../../engines/capabilities.ts';
import { canRun } from '../../engines/support.ts';
import type { Session } from '../session.ts';
import type { Tab } from '../tab.ts';

export class Passkeys {
  isOn = false;
  /** Whether the person passes the check of their fingerprint or PIN. */
  verifies = true;
  readonly #session: Session;
  readonly #held = new Map<string, Passkey>();
  readonly #authenticators = new WeakMap<Tab, Promise<Authenticator>>();

  constructor(session: Session) {
    this.#session = session;
  }

  get all(): Passkey[] {
    return [...this.#held.values()];
  }

  /** A person's own tab keeps their real authenticators. */
  async adopt(tab: Tab): Promise<void> {
    if (!this.isOn || tab.belongsToPerson || tab.page.ended || this.#authenticators.has(tab)) return;
    const opening = need(tab.page.driver, 'authenticator')();
    this.#authenticators.set(tab, opening);
    const authenticator = await opening;
    const { events } = authenticator;
    const tell = (work: Promise<void>) => work.catch(logFailure('passing a passkey on to other tabs'));
    for (const name of ['created', 'used', 'updated'] as const) {
      events.on(name, (passkey) => {
        void tell(this.#keep(passkey, tab));
        if (name !== 'updated')
          tab.page.notify({
            type: 'passkeyUsed',
            site: passkey.rpId,
            user: passkey.userName,
            isNew: name === 'created',
          });
      });
    }
    events.on('removed', (id) => tell(this.remove(id)));
    tab.page.hasAuthenticator = true;
    await Promise.all([authenticator.setVerifies(this.verifies), ...this.all.map((each) => authenticator.put(each))]);
  }

  async turnOn(op: Operation, verifies = this.verifies): Promise<void> {
    Object.assign(this, { isOn: true, verifies });
    await op.race(Promise.all([...this.#session.tabs.values()].map((tab) => this.adopt(tab))));
    await op.race(this.#each((authenticator) => authenticator.setVerifies(verifies)));
  }

  /** The passkeys are kept. */
  async turnOff(): Promise<void> {
    this.isOn = false;
    await this.#each(async (authenticator, tab) => {
      this.#authenticators.delete(tab);
      tab.page.hasAuthenticator = false;
      await authenticator[Symbol.asyncDispose]();
    });
  }

  /** A server takes a count that has gone back for a copied key, so the higher one stays. */
  async load(op: Operation, passkeys: Passkey[]): Promise<void> {
    const newer = passkeys.filter(({ id, signCount }) => signCount > (this.#held.get(id)?.signCount ?? -1));
    for (const passkey of newer) await op.race(this.#keep(passkey));
    if (canRun(this.#session.settings.engine, { needs: ['authenticator'] })) await this.turnOn(op);
  }

  async remove(id: string): Promise<void> {
    this.#held.delete(id);
    await this.#each((authenticator) => authenticator.remove(id));
  }

  async #keep(passkey: Passkey, source?: Tab): Promise<void> {
    // An account has one discoverable passkey on a device: a new one takes the place of the last.
    const isSameAccount = ({ id, rpId, userHandle, isDiscoverable }: Passkey) =>
      id !== passkey.id && rpId === passkey.rpId && userHandle === passkey.userHandle && isDiscoverable !== false;
    const replaced = passkey.isDiscoverable === false ? [] : this.all.filter(isSameAccount);
    this.#held.set(passkey.id, passkey);
    await Promise.all([
      ...replaced.map(({ id }) => this.remove(id)),
      this.#each(async (authenticator, tab) => tab !== source && authenticator.put(passkey)),
    ]);
  }

  async #each(work: (authenticator: Authenticator, tab: Tab) => Promise<unknown>): Promise<void> {
    await Promise.all(
      [...this.#session.tabs.values()].map((tab) =>
        this.#authenticators
          .get(tab)
          ?.then((authenticator) => work(authenticator, tab))
          .catch(except('tab_gone', 'crashed')),
      ),
    );
  }
}

export function passkeysOf(session: Session): Passkeys {
  session.logins.passkeys ??= new Passkeys(session);
  return session.logins.passkeys;
}

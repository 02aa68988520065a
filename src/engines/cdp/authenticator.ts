import type { Protocol } from 'devtools-protocol';
import { Emitter } from '../../base/emitter.ts';
import { ignore } from '../../base/errors.ts';
import type { Authenticator, Passkey } from '../capabilities.ts';
import { type CdpSession, logUnlessGone } from './connection.ts';

const toUrlForm = (text = '') => Buffer.from(text, 'base64').toString('base64url');
const fromUrlForm = (text: string) => Buffer.from(text, 'base64url').toString('base64');

const passkeyOf = (credential: Protocol.WebAuthn.Credential): Passkey => ({
  id: toUrlForm(credential.credentialId),
  rpId: credential.rpId ?? '',
  userHandle: toUrlForm(credential.userHandle),
  privateKey: toUrlForm(credential.privateKey),
  signCount: credential.signCount,
  ...(credential.userName && { userName: credential.userName }),
  ...(!credential.isResidentCredential && { isDiscoverable: false }),
});

/** It is built into the device, as a fingerprint reader is, and its person always agrees. */
export async function openAuthenticator(session: CdpSession): Promise<Authenticator> {
  const events: Authenticator['events'] = new Emitter();
  /** The browser reports Reins's own removals as it does a site's. */
  const removals = new Set<{ id: string }>();
  const subscriptions = [
    session.on('WebAuthn.credentialAdded', ({ credential }) => events.emit('created', passkeyOf(credential))),
    session.on('WebAuthn.credentialAsserted', ({ credential }) => events.emit('used', passkeyOf(credential))),
    session.on('WebAuthn.credentialUpdated', ({ credential }) => events.emit('updated', passkeyOf(credential))),
    session.on('WebAuthn.credentialDeleted', ({ credentialId }) => {
      const id = toUrlForm(credentialId);
      if (![...removals].some((own) => own.id === id)) events.emit('removed', id);
    }),
  ];
  const [, { authenticatorId }] = await Promise.all([
    session.send('WebAuthn.enable', { enableUI: false }),
    session.send('WebAuthn.addVirtualAuthenticator', {
      options: {
        protocol: 'ctap2',
        ctap2Version: 'ctap2_1',
        transport: 'internal',
        hasResidentKey: true,
        hasUserVerification: true,
        isUserVerified: true,
        automaticPresenceSimulation: true,
      },
    }),
  ]);
  async function remove(id: string): Promise<void> {
    const removal = { id };
    removals.add(removal);
    // It fails for one that is not there.
    await session.send('WebAuthn.removeCredential', { authenticatorId, credentialId: fromUrlForm(id) }).catch(ignore);
    removals.delete(removal);
  }
  return {
    events,
    remove,
    async put({ id, rpId, userHandle, privateKey, signCount, userName, isDiscoverable = true }) {
      const credential = {
        credentialId: fromUrlForm(id),
        isResidentCredential: isDiscoverable,
        rpId,
        privateKey: fromUrlForm(privateKey),
        userHandle: fromUrlForm(userHandle) || undefined,
        signCount,
        userName,
      };
      await Promise.all([remove(id), session.send('WebAuthn.addCredential', { authenticatorId, credential })]);
    },
    setVerifies: (isUserVerified) => session.send('WebAuthn.setUserVerified', { authenticatorId, isUserVerified }),
    async [Symbol.asyncDispose]() {
      for (const subscription of subscriptions) subscription[Symbol.dispose]();
      await session.send('WebAuthn.disable').catch(logUnlessGone('removing an authenticator'));
    },
  };
}

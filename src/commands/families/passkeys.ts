import { arg } from '../../base/argument.ts';
import { ReinsError } from '../../base/errors.ts';
import { columns, count, oneLine, quote, shorten } from '../../base/text.ts';
import { command } from '../../pipeline/command.ts';
import type { Session } from '../../session/session.ts';

const ID_SHOWN = 8;

const ON_PASSKEYS = {
  scope: 'session' as const,
  reach: 'session' as const,
  effect: 'write' as const,
  duringDialog: 'run' as const,
  policy: ['state' as const],
  profiles: ['state' as const],
  needs: ['authenticator' as const],
};

const heldBy = ({ logins }: Session) => logins.passkeys?.all ?? [];

const passkeyOn = command({
  words: 'passkey on',
  summary: 'Give the session a virtual authenticator, which creates and uses passkeys without a prompt',
  details: 'Its passkeys are kept with the logins: by --restore, by `state save` and through a crash.',
  examples: ['passkey on', 'passkey on --unverified'],
  flags: { unverified: arg.flag("The check of the person's fingerprint or PIN fails") },
  ...ON_PASSKEYS,
  starts: true,
  async run({ unverified }, { op, session, warn }) {
    const { passkeysOf } = await import('../../session/logins/passkeys.ts');
    await passkeysOf(session).turnOn(op, !unverified);
    if (session.isShared) warn("The person's own tabs keep their real authenticators.");
    return { enabled: true, verifies: !unverified, passkeys: heldBy(session).length };
  },
  render: ({ verifies, passkeys }) =>
    `✓ The virtual authenticator is on, with ${count(passkeys, 'passkey')}${verifies ? '' : ', and fails to verify its person'}`,
});

const passkeyOff = command({
  words: 'passkey off',
  summary: 'Take the virtual authenticator away. Its passkeys are kept',
  examples: ['passkey off'],
  ...ON_PASSKEYS,
  async run(_, { op, session }) {
    await op.race(Promise.resolve(session.logins.passkeys?.turnOff()));
    return { enabled: false };
  },
  render: () => '✓ The virtual authenticator is off',
});

const passkeyList = command({
  words: 'passkey list',
  summary: "List the virtual authenticator's passkeys, without their keys",
  examples: ['passkey list'],
  ...ON_PASSKEYS,
  effect: 'read',
  run: async (_, { session }) => ({
    enabled: session.logins.passkeys?.isOn ?? false,
    passkeys: heldBy(session).map(({ id, rpId, userName, signCount }) => ({ id, rpId, userName, signCount })),
  }),
  render: ({ enabled, passkeys }) =>
    [
      columns(
        passkeys.map(({ id, rpId, userName = '', signCount }) =>
          [rpId, shorten(userName, 80), `id ${id.slice(0, ID_SHOWN)}`, `count ${signCount}`].map(oneLine),
        ),
      ) || '(no passkeys)',
      ...(enabled ? [] : ['The virtual authenticator is off: `reins passkey on`']),
    ].join('\n'),
});

const passkeyRemove = command({
  words: 'passkey remove',
  summary: 'Delete a passkey from the virtual authenticator',
  examples: ['passkey remove ada@example.com'],
  args: { passkey: arg.text('Its user name, its site, or its id as `passkey list` shows it').named('WHICH') },
  ...ON_PASSKEYS,
  async run({ passkey: given }, { op, session }) {
    const matches = heldBy(session).filter(({ id, rpId, userName }) =>
      [id, id.slice(0, ID_SHOWN), rpId, userName].includes(given),
    );
    const [only] = matches;
    if (!only || matches.length > 1)
      throw new ReinsError(
        only ? 'ambiguous' : 'not_found',
        `${quote(given)} fits ${only ? count(matches.length, 'passkey') : 'no passkey'}. Nothing was done.`,
        { hint: '`reins passkey list` shows them, each with its id.' },
      );
    await op.race(Promise.resolve(session.logins.passkeys?.remove(only.id)));
    return { removed: only.id, rpId: only.rpId };
  },
  render: ({ rpId }) => `✓ Deleted the passkey for ${oneLine(rpId)}`,
});

export const passkeys = { passkeyOn, passkeyOff, passkeyList, passkeyRemove };

import { arg } from '../../../base/argument.ts';
import { messageOf, ReinsError } from '../../../base/errors.ts';
import { columns, oneLine, quote, shorten } from '../../../base/text.ts';
import { completeUrl, isLoopback } from '../../../base/urls.ts';
import { SHORT_LIMIT_MS } from '../../../hosts/plugins/call.ts';
import { resolveCredential } from '../../../hosts/plugins/capabilities.ts';
import { navigate } from '../../../page/navigation.ts';
import { pluginCallerOf } from '../../../pipeline/checks/policy.ts';
import { ACTS_ON_TAB, type BaseContext, command } from '../../../pipeline/command.ts';
import { webOriginOf } from '../../../session/logins/tab-storage.ts';
import { totpCode } from '../../../store/totp.ts';
import { Vault, type VaultEntry } from '../../../store/vault.ts';
import { navigateWith } from '../../shared/navigate.ts';

const ON_VAULT = {
  scope: 'daemon' as const,
  reach: 'machine' as const,
  output: 'own' as const,
  duringDialog: 'run' as const,
  policy: ['state' as const],
  profiles: ['state' as const],
};
const NAME = arg.name("The login's name");
const SELECTORS = {
  usernameSelector: arg.selector('The username field, where it is not found by itself').optional(),
  passwordSelector: arg.selector('The password field').optional(),
  otpSelector: arg.selector('The field for the one-time code').optional(),
  submitSelector: arg.selector('The button that sends the form').optional(),
};

const vaultOf = ({ caller, settings }: BaseContext) => new Vault(caller.env, settings.encryptionKey);

function loginOriginOf(url: string): string {
  const origin = webOriginOf(completeUrl(url));
  if (!origin) throw new ReinsError('usage', 'A login needs an http or https address.');
  return origin;
}

/** The secrets that are piped in, a line each: the password, then the TOTP secret. */
async function readSecrets({ op, caller }: BaseContext, wanted: number): Promise<string[]> {
  if (!wanted) return [];
  const lines = (await op.race(caller.readStdin()))
    .replace(/^\ufeff|[\r\n]+$/g, '')
    .split(/\r?\n/)
    .filter(Boolean);
  if (lines.length === wanted) return lines;
  throw new ReinsError(
    'usage',
    `Expected ${wanted === 1 ? 'one line' : 'two lines'} on standard input, and got ${lines.length}.`,
    {
      hint: 'Pipe in the password, and with --totp-stdin the TOTP secret on the next line.',
    },
  );
}

const authSave = command({
  words: 'auth save',
  summary: 'Save a login in the encrypted vault',
  examples: ['auth save shop --url shop.example.com/login --username ada --password-stdin'],
  args: { name: NAME },
  flags: {
    url: arg.url('The login page'),
    username: arg.text('The username or email address'),
    password: arg.secret("The password; --password-stdin keeps it out of the shell's history").optional(),
    passwordStdin: arg.flag('Read the password from standard input'),
    totp: arg.secret('The setup key or otpauth:// address for one-time codes').optional().named('SECRET'),
    totpStdin: arg.flag('Read that from standard input, after the password'),
    origin: arg.url('A further origin where it may be filled in; may be repeated').many().optional(),
    ...SELECTORS,
  },
  ...ON_VAULT,
  effect: 'write',
  async run({ name, password: given, passwordStdin, totp: givenTotp, totpStdin, origin = [], ...rest }, context) {
    if (Boolean(given) === passwordStdin || (givenTotp && totpStdin))
      throw new ReinsError(
        'missing_arguments',
        '`auth save` needs one of --password-stdin and --password, and one TOTP secret at most.',
      );
    const origins = origin.map(loginOriginOf);
    const { protocol, hostname } = new URL(loginOriginOf(rest.url));
    const piped = await readSecrets(context, Number(passwordStdin) + Number(totpStdin));
    const password = (passwordStdin ? piped.shift() : given) ?? '';
    const totp = totpStdin ? piped.shift() : givenTotp;
    if (totp) totpCode(totp);
    if (protocol === 'http:' && !isLoopback(hostname)) context.warn('Over http, the password will travel unencrypted.');
    const entry = { ...rest, password, totp, origins, createdAt: new Date().toISOString() };
    return { saved: name, replaced: await vaultOf(context).write(name, entry) };
  },
  render: ({ saved, replaced }) => `✓ ${replaced ? 'Replaced' : 'Saved'} the login "${saved}"`,
});

const authLogin = command({
  words: 'auth login',
  summary: 'Log in with a saved login or a credential plugin, and say whether it worked',
  details: 'Handles one-page and two-step forms and one-time codes, and fills them in only on the saved origin.',
  examples: [
    'auth login shop',
    'auth login shop --credential-provider vault --item "Shop" --url shop.example.com/login',
  ],
  args: { name: NAME },
  flags: {
    url: arg.url('Another login page on the saved origin').optional(),
    navigate: arg.boolean('Go to the login page first; --no-navigate uses the page that is open').default(true),
    credentialProvider: arg.name('Ask this plugin, not the vault').optional().named('PLUGIN'),
    item: arg.text("The plugin's own name for the login").optional(),
    ...SELECTORS,
  },
  ...ACTS_ON_TAB,
  starts: true,
  policy: ['navigate', 'fill', 'click'],
  profiles: ['state'],
  role: 'step',
  reach: 'logins',
  deadlineMs: ({ credentialProvider }, { timeout }) => timeout + (credentialProvider ? SHORT_LIMIT_MS : 0),
  async run({ name, url, navigate: goesThere, credentialProvider, item, ...selectors }, context) {
    const { op, page, session } = context;
    if (item && !credentialProvider) throw new ReinsError('usage', '--item needs --credential-provider.');
    const asked = url ?? (goesThere ? undefined : page.url);
    const request = { profileName: name, itemRef: item ?? null, url: asked ?? null };
    const entry: Omit<VaultEntry, 'url'> & { url?: string; otp?: string } = credentialProvider
      ? await resolveCredential(op, pluginCallerOf(context), credentialProvider, request)
      : await vaultOf(context).read(name);
    const { password, totp, otp } = entry;
    session.secrets.stored.add(password);

    const home = entry.url ?? asked;
    if (!home) throw new ReinsError('missing_arguments', 'The plugin named no login page. Give one with --url.');
    const origins = [home, ...(entry.origins ?? [])].map(loginOriginOf);
    const start = goesThere ? (url ?? completeUrl(home)) : page.url;
    if (!origins.includes(webOriginOf(start) ?? ''))
      throw new ReinsError(
        'denied',
        `"${name}" is only for ${origins.join(', ')}, not for ${oneLine(webOriginOf(start) ?? shorten(start, 60))}. Nothing was filled in.`,
      );
    if (goesThere) await navigateWith(context, () => navigate(op, page, start));

    const { LoginAttempt } = await import('./login.ts');
    const chosen = Object.fromEntries(Object.entries(selectors).filter(([, selector]) => selector));
    const code = totp ? () => totpCode(totp) : otp ? () => otp : undefined;
    const attempt = new LoginAttempt(context, { ...entry, ...chosen, name, url: completeUrl(home), origins, code });
    const outcome = await attempt.run();
    return { ...outcome, verified: outcome.loggedIn === true, name, username: entry.username, url: page.url };
  },
  render: ({ loggedIn, username }) =>
    loggedIn
      ? `✓ Logged in as ${quote(username)}`
      : `? Sent the login of ${quote(username)}, but the page shows neither success nor a refusal`,
});

const publicPartOf = (name: string, { password: _password, totp, ...rest }: VaultEntry & { readOnly: boolean }) => ({
  name,
  ...rest,
  hasTotp: Boolean(totp),
});

const authList = command({
  words: 'auth list',
  summary: "List the vault's logins",
  examples: ['auth list'],
  ...ON_VAULT,
  effect: 'read',
  async run(_, context) {
    const vault = vaultOf(context);
    const profiles = [];
    for (const name of await vault.names()) {
      const entry = await vault.read(name).catch((error: unknown) => context.warn(messageOf(error)));
      if (entry) profiles.push({ name, url: entry.url, username: entry.username, readOnly: entry.readOnly });
    }
    return { profiles };
  },
  render: ({ profiles }) =>
    columns(
      profiles.map(({ name, username, url, readOnly }) =>
        [name, username, url, readOnly ? "agent-browser's" : ''].map(oneLine),
      ),
    ) || '(no logins)',
});

const authShow = command({
  words: 'auth show',
  summary: 'Show a saved login, without its secrets',
  examples: ['auth show shop'],
  args: { name: NAME },
  ...ON_VAULT,
  effect: 'read',
  run: async ({ name }, context) => ({ profile: publicPartOf(name, await vaultOf(context).read(name)) }),
  render: ({ profile }) =>
    columns(
      Object.entries(profile).flatMap(([key, value]) => (String(value || '') ? [[key, oneLine(String(value))]] : [])),
    ),
});

const authDelete = command({
  words: 'auth delete',
  summary: 'Delete a login from the vault',
  examples: ['auth delete shop'],
  args: { name: NAME },
  ...ON_VAULT,
  effect: 'write',
  async run({ name }, context) {
    const theirs = await vaultOf(context).remove(name);
    if (theirs) context.warn(`"${name}" now means agent-browser's ${theirs}.`);
    return { deleted: name };
  },
  render: ({ deleted }) => `✓ Deleted the login "${deleted}"`,
});

export const auth = { authSave, authLogin, authList, authShow, authDelete };

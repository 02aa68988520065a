import { createHash, createPublicKey, verify } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { expect } from 'vitest';
import { needs, ON_UNIX } from '../support/needs.js';
import { browsersOf, daemonOf, signal } from '../support/processes.js';
import { test } from '../support/reins.js';

const PAGE = `<button id=up>Sign up</button><button id=in>Sign in</button><p role=status></p><script>
  const bytes = (buffer) => [...new Uint8Array(buffer)];
  const challenge = crypto.getRandomValues(new Uint8Array(16));
  const on = (id, ceremony) => document.getElementById(id).onclick = async () => {
    const body = await ceremony().catch((error) => ({ error: error.name }));
    document.querySelector('p').textContent = await (await fetch('/account', { method: 'POST', body: JSON.stringify(body) })).text();
  };
  on('up', async () => {
    const { response } = await navigator.credentials.create({ publicKey: { challenge, rp: { name: 'Club' },
      user: { id: Uint8Array.of(7), name: 'ada@example.com', displayName: 'Ada' }, pubKeyCredParams: [{ type: 'public-key', alg: -7 }],
      authenticatorSelection: { residentKey: 'required', userVerification: 'required' } } });
    return { key: bytes(response.getPublicKey()) };
  });
  on('in', async () => {
    const { response } = await navigator.credentials.get({ publicKey: { challenge, userVerification: 'required' } });
    return { data: bytes(response.authenticatorData), client: bytes(response.clientDataJSON), signature: bytes(response.signature) };
  });
</script>`;

/** A site that checks signatures, and refuses a count that has not grown. */
function serveClub(site) {
  let [publicKey, lastCount, answers] = [undefined, 0, 0];
  function judge({ error, key, data, client, signature }) {
    if (error) return error;
    if (key) {
      [publicKey, lastCount] = [createPublicKey({ key: Buffer.from(key), format: 'der', type: 'spki' }), 0];
      return 'Registered';
    }
    const signed = Buffer.concat([Buffer.from(data), createHash('sha256').update(Buffer.from(client)).digest()]);
    if (!verify('sha256', signed, publicKey, Buffer.from(signature)) || signed.readUInt32BE(33) <= lastCount)
      return 'Refused';
    lastCount = signed.readUInt32BE(33);
    return 'Welcome';
  }
  site.route('/account', async (request, response) => response.end(`${judge(await json(request))} ${++answers}`));
  site.route('/club', PAGE);
  return `${site.otherOrigin}/club`;
}

test('a passkey is created and used without a prompt, in any tab', async ({ reins, site }) => {
  const url = serveClub(site);
  await reins.ok('open', url);
  expect(await reins.ok('click', '#up')).toMatch(/asks for a passkey.*reins passkey on/);
  await reins.ok('passkey', 'on');
  await reins.ok('reload');
  expect(await reins.ok('click', '#in')).toContain('NotAllowedError');
  const created = await reins.ok('click', '#up');
  expect(created).toMatch(/created a passkey for "ada@example.com" at localhost.*Registered/s);
  expect(created).not.toContain('asks for');
  await reins.ok('tab', 'new', url);
  await reins.ok('click', '#up');
  for (const tab of ['t1', 't2', 't1'])
    expect(await reins.ok('--tab', tab, 'click', '#in')).toMatch(/used its passkey.*Welcome/s);
  expect(await reins.ok('passkey', 'list')).toMatch(/^localhost +ada@example.com +id \S{8} +count 4\n$/);

  await reins.ok('passkey', 'on', '--unverified');
  expect(await reins.ok('click', '#in')).toContain('NotAllowedError');
  await reins.ok('passkey', 'off');
  expect(await reins.ok('click', '#in')).toContain('asks for a passkey');
  await reins.ok('press', 'Escape');
  await reins.ok('passkey', 'on');
  expect(await reins.ok('click', '#in')).toContain('Welcome');
  await reins.fails('passkey', 'remove', 'grace@example.com');
  await reins.ok('passkey', 'remove', 'ada@example.com');
  expect(await reins.ok('--tab', 't1', 'click', '#in')).toContain('NotAllowedError');
});

test('passkeys are kept by --restore and in a state file, and their keys are not shown', async ({ reins, site }) => {
  const url = serveClub(site);
  await reins.ok('--restore', 'club', 'passkey', 'on');
  await reins.ok('open', url);
  await reins.ok('click', '#up');
  for (let run = 0; run < 2; run++) {
    await reins.ok('close');
    await reins.ok('--restore', 'club', 'open', url);
    expect(await reins.ok('click', '#in')).toContain('Welcome');
  }
  expect(await reins.ok('state', 'save', 'club.json')).toContain('1 passkey');
  const file = JSON.parse(readFileSync(join(reins.home, 'club.json'), 'utf8'));
  const [{ privateKey, publicKey }] = file.credentials;
  expect(publicKey).toMatch(/^MFkw/);
  for (const words of [
    ['state', 'show', 'club.json'],
    ['passkey', 'list'],
  ])
    expect(await reins.ok('--json', ...words)).not.toContain(privateKey);
  await reins.ok('close');
  reins.file('bad.json', JSON.stringify({ ...file, credentials: [{ ...file.credentials[0], privateKey: 'abc' }] }));
  expect(await reins.fails('state', 'load', 'bad.json')).toContain('"privateKey" of passkey 1');
  await reins.ok('open', url);
  // The second load is older than what the session has by then.
  for (let load = 0; load < 2; load++) {
    await reins.ok('state', 'load', 'club.json');
    expect(await reins.ok('click', '#in')).toContain('Welcome');
  }
});

test('passkeys and conditions come back after a crash', { ...needs('ps'), ...ON_UNIX }, async ({ alone, site }) => {
  const lines = [
    'passkey on',
    'set timezone Asia/Tokyo',
    'set locale de-DE',
    'set permissions notifications',
    'set clock 2030-06-01',
  ];
  for (const line of lines) await alone.ok(...line.split(' '));
  await alone.ok('open', serveClub(site));
  await alone.ok('click', '#up');
  signal(browsersOf(await daemonOf(alone)));
  await expect.poll(() => alone.ok('status')).toContain('its browser is lost');
  await alone.ok('snapshot');
  expect(await alone.ok('click', '#in')).toContain('Welcome');
  const facts = '[new Date(0).getHours(), navigator.language, Notification.permission, new Date().getFullYear()]';
  expect(await alone.js(facts)).toEqual([9, 'de-DE', 'granted', 2030]);
});

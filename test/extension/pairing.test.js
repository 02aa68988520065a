// Who may be at either end of the link.
import { once } from 'node:events';
import { cpSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { WebSocket, WebSocketServer } from 'ws';
import { Connection } from '../../src/engines/cdp/connection.ts';
import { socketTransport } from '../../src/engines/transport.ts';
import { prove } from '../../src/extension/protocol.ts';
import { Listener } from '../../src/hosts/extension/listener.ts';
import { setUpExtension, startPerson } from '../support/extension.js';
import { createHome } from '../support/home.js';
import { drive } from '../support/reins.js';
import { startSite } from '../support/site.js';

async function setUp() {
  const home = createHome();
  onTestFinished(home.remove);
  return { home, reins: drive(home), extension: await setUpExtension(home) };
}

function start(home, extension, profile) {
  const person = startPerson(home, extension, profile);
  onTestFinished(person.stop);
  return person;
}

/** A copy of the extension, with one of its files changed. */
function changed({ folder, ...rest }, file, change) {
  const copy = `${folder}-changed`;
  cpSync(folder, copy, { recursive: true });
  writeFileSync(join(copy, file), change(readFileSync(join(copy, file), 'utf8')));
  return { ...rest, folder: copy };
}

test('`setup extension` prints the folder and the steps, keeps the pairing, and shows no secret', async () => {
  const { home, reins, extension } = await setUp();
  const { code, stdout, stderr } = await reins.run('setup', 'extension', '--wait', '0');
  expect([code, stderr]).toEqual([3, expect.stringMatching(/chrome:\/\/extensions.*Load unpacked/s)]);
  expect(stderr).toContain(extension.folder);
  expect(stdout + stderr).not.toContain(extension.pairing.secret);
  expect((await setUpExtension(home)).pairing).toEqual(extension.pairing);
  const file = join(extension.folder, 'pairing.json');
  if (process.platform !== 'win32') expect(statSync(file).mode & 0o077).toBe(0);

  expect(await reins.fails('connect', 'extension', '--timeout', '2s')).toContain('The extension did not connect');
  expect(await reins.fails('connect', 'extension', '--isolated')).toContain('--isolated cannot be used');
  const other = await startSite();
  onTestFinished(other.close);
  const taken = new URL(other.origin).port;
  expect(await reins.fails('setup', 'extension', '--port', taken)).toContain(`Cannot listen on port ${taken}`);
  writeFileSync(file, '{"version":2}');
  expect(await reins.fails('setup', 'extension')).toContain('is damaged');
  expect(readFileSync(file, 'utf8')).toBe('{"version":2}');
  const env = { REINS_HOME: join(home.folder, 'fresh') };
  expect(await reins.fails('connect', 'extension', { env })).toContain('has not been set up');
});

test('Reins lets in only a client with the origin and the secret of the extension', async () => {
  const { pairing, origin } = (await setUp()).extension;
  const hold = await Listener.hold(pairing);
  onTestFinished(() => hold[Symbol.dispose]());
  const address = `127.0.0.1:${pairing.port}`;
  async function come(from, proofFor) {
    const socket = new WebSocket(`ws://${address}`, { origin: from });
    await once(socket, 'open');
    socket.send('{"nonce":"n"}');
    const answer = JSON.parse((await once(socket, 'message'))[0]);
    const proof = await proofFor({ role: 'extension', pairing, nonces: ['n', answer.nonce] }, answer);
    socket.send(JSON.stringify({ proof, version: '1', profile: 'p', browser: 'b' }));
    return socket;
  }

  for (const from of [undefined, 'null', `http://${address}`, `chrome-extension://${'a'.repeat(32)}`, `${origin}a`])
    await expect(come(from, prove), from).rejects.toThrow('403');
  for (const proofFor of [
    (claim) => prove({ ...claim, pairing: { ...pairing, secret: 'another' } }),
    (claim) => prove({ ...claim, nonces: ['n', 'of an earlier connection'] }),
    (_, answer) => answer.proof,
    () => 'x'.repeat(10_000),
  ])
    await once(await come(origin, proofFor), 'close');
  expect((await fetch(`http://${address}`)).status).toBe(403);
  expect(hold.listener.profiles).toEqual([]);

  await come(origin, prove);
  await expect.poll(() => hold.listener.profiles).toEqual([{ version: '1', profile: 'p', browser: 'b' }]);
});

test('in a browser, a page and an unpaired extension are refused, and so is what only poses as Reins', async () => {
  const { home, extension } = await setUp();
  const { pairing } = extension;
  const unpaired = changed(extension, 'pairing.json', (text) => text.replace(pairing.secret, 'x'.repeat(43)));
  const person = start(home, unpaired);

  const heard = [];
  const server = createServer((_, response) => response.end());
  const poser = new WebSocketServer({ server });
  await once(server.listen(pairing.port, '127.0.0.1'), 'listening');
  const [socket] = await once(poser, 'connection');
  socket.on('message', async (data) => {
    const { nonce } = JSON.parse(data);
    heard.push(Object.keys(JSON.parse(data)));
    socket.send(JSON.stringify({ nonce: 'n', proof: await prove({ role: 'reins', pairing, nonces: [nonce, 'n'] }) }));
    socket.send('{"id":1,"method":"Target.createTarget"}');
  });
  await once(socket, 'close');
  server.close().closeAllConnections();
  expect(heard).toEqual([['nonce']]);
  expect(await person.urls()).toEqual(['about:blank']);

  const hold = await Listener.hold(pairing);
  onTestFinished(() => hold[Symbol.dispose]());
  await expect.poll(() => hold.listener.hasRefused).toBe(true);
  const site = await startSite();
  onTestFinished(site.close);
  const page = await person.open(site.route('/page', '<title>Page</title>'));
  const knock = `new Promise((done) => Object.assign(new WebSocket('ws://127.0.0.1:${pairing.port}'),
    { onopen: () => done('open'), onerror: () => done('refused') }))`;
  expect(await person.evaluate(page, knock)).toBe('refused');
  const read = `fetch('${extension.origin}/pairing.json').then(() => 'read', () => 'refused')`;
  expect(await person.evaluate(page, read)).toBe('refused');
  expect(hold.listener.profiles).toEqual([]);
});

test('the extension keeps an unshared tab even from a client that has the secret', async () => {
  const { home, extension } = await setUp();
  const person = start(home, extension);
  const bank = 'data:text/html,Balance';
  const targetId = await person.open(bank);
  const hold = await Listener.hold(extension.pairing);
  onTestFinished(() => hold[Symbol.dispose]());
  await expect.poll(() => hold.listener.profiles).toHaveLength(1);
  const { root } = new Connection(socketTransport(hold.listener.take(hold.listener.profiles[0].profile)));
  const own = await root.send('Target.createTarget', { url: `${extension.origin}/pairing.json` });
  const tab = root.connection.adopt((await root.send('Target.attachToTarget', own)).sessionId, root);

  for (const session of [root, tab]) {
    expect((await session.send('Target.getTargets')).targetInfos).toMatchObject([{ ...own, url: 'about:blank' }]);
    for (const name of ['attachToTarget', 'getTargetInfo', 'activateTarget', 'closeTarget'])
      await expect(session.send(`Target.${name}`, { targetId }), name).rejects.toThrow('No target with given id');
    for (const name of ['attachToBrowserTarget', 'autoAttachRelated', 'exposeDevToolsProtocol', 'sendMessageToTarget'])
      await expect(session.send(`Target.${name}`, { targetId }), name).rejects.toThrow('does not allow');
  }
  for (const url of [`${extension.origin}/pairing.json`, pathToFileURL(extension.folder).href, 'chrome://version'])
    await expect(tab.send('Page.navigate', { url }), url).rejects.toThrow('does not allow');
  await expect(root.send('Target.setAutoAttach', { autoAttach: true })).rejects.toThrow('does not allow');
  await expect(root.connection.adopt(targetId, root).send('Page.reload')).rejects.toThrow('not found');
  expect(await person.urls()).toContain(bank);
});

test('several profiles get a choice, and another version a message', async () => {
  const { home, reins, extension } = await setUp();
  const old = changed(extension, 'worker.js', (text) => text.replace(/version: "[^"]+"/, 'version: "0.0.1"'));
  const people = [start(home, extension, 'work'), start(home, old, 'home')];
  for (const person of people) await expect.poll(person.tooltip).toContain('profile');
  const [work, outdated] = await Promise.all(people.map(async (each) => (await each.tooltip()).split(' ').at(-1)));

  expect(await reins.ok('connect', `extension:${work}`)).toContain(`profile ${work}`);
  const other = ['--session', 'other', 'connect'];
  expect(await reins.fails(...other, `extension:${outdated}`)).toMatch(/is version 0\.0\.1.*reload/s);
  const choice = await reins.fails(...other, 'extension');
  for (const name of [work, outdated]) expect(choice).toContain(`reins connect extension:${name}`);
  expect(await reins.fails(...other, 'extension:nobody', '--timeout', '2s')).toContain('nobody is not connected');

  // The session belongs to its profile, and does not move to the one that is left.
  await people[0].stop();
  expect(await reins.run('tab', 'new')).toMatchObject({
    code: 3,
    stderr: expect.stringContaining('session has ended'),
  });
  expect(await people[1].urls()).toEqual(['about:blank']);
});

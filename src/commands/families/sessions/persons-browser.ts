import { arg } from '../../../base/argument.ts';
import { ReinsError } from '../../../base/errors.ts';
import { columns, oneLine } from '../../../base/text.ts';
import { listProfiles } from '../../../hosts/chromium/profiles.ts';
import { command } from '../../../pipeline/command.ts';
import { READS_HERE } from './traits.ts';

const STEPS = `To let Reins use your own browser and its logins:

  1. In Chrome 144 or later, open chrome://inspect/#remote-debugging
  2. Turn on remote debugging there.
  3. Run \`reins connect\`, and allow the connection when the browser asks.

With an older browser, start it with a port and a data folder of its own, and log in there:

  chrome --remote-debugging-port=9222 --user-data-dir=FOLDER

Any program on this machine can use such a port without asking you.

To share only some tabs, with no remote debugging, run \`reins setup extension\`.`;

const setup = command({
  words: 'setup',
  summary: 'Explain how to turn on remote debugging in your own browser, and check that it is on',
  examples: ['setup', 'setup --wait 0'],
  flags: { wait: arg.duration('How long to wait for it: 5m at a terminal, otherwise 0').optional() },
  ...READS_HERE,
  role: 'terminal',
  policy: [],
  profiles: [],
  deadlineMs: ({ wait = 300_000 }, { timeout }) => wait + timeout,
  async run({ wait = process.stdin.isTTY ? 300_000 : 0 }, { op, caller, settings }) {
    const { findEndpoint, nameOfEndpoint } = await import('../../../hosts/chromium/endpoint.ts');
    const look = () => op.race(findEndpoint(caller.env, settings.autoConnectPorts));
    let endpoint = await look();
    if (!endpoint && wait) caller.progress?.(`${STEPS}\n\nWaiting for step 2. Ctrl-C gives up.`);
    while (!endpoint && op.elapsedMs < wait) endpoint = await op.sleep(500).then(look);
    if (!endpoint) throw new ReinsError('no_browser', 'No running browser has remote debugging on.', { hint: STEPS });
    return { ready: true, browser: nameOfEndpoint(endpoint) };
  },
  render: ({ browser }) =>
    `✓ Remote debugging is on at ${browser}. Run \`reins connect\`, and allow the connection if the browser asks.`,
});

const extensionSteps = (folder: string) => `To let Reins work in your own browser, in only the tabs that you allow:

  1. Open chrome://extensions, and turn on Developer mode.
  2. Press "Load unpacked", and choose this folder:

     ${folder}

  3. Pin Reins to the toolbar. Its button shares the tab in front, or takes it back.

The folder holds the secret that pairs the extension with Reins, so keep it to yourself.`;

/** An extension that is loaded and awake has connected by then. */
const BRIEF_WAIT_MS = 2000;

const setupExtension = command({
  words: 'setup extension',
  summary: 'Write the extension for your own browser, explain how to load it, and check that it is connected',
  details: 'Run it again after an upgrade of Reins. The pairing is kept.',
  examples: ['setup extension', 'setup extension --wait 0'],
  flags: {
    wait: arg.duration('How long to wait for it: 5m at a terminal, otherwise 2s').optional(),
    port: arg
      .integer('The local port on which it looks for Reins; at first, a free one', { min: 1, max: 65_535 })
      .optional(),
  },
  ...READS_HERE,
  effect: 'write',
  role: 'terminal',
  policy: [],
  profiles: [],
  deadlineMs: ({ wait = 300_000 }, { timeout }) => wait + timeout,
  async run({ port, wait = process.stdin.isTTY ? 300_000 : BRIEF_WAIT_MS }, { op, caller }) {
    const { writeExtension } = await import('../../../hosts/extension/folder.ts');
    const { checkVersion, connectedProfiles, describeProfile } = await import('../../../hosts/extension/profiles.ts');
    const { folder, pairing } = await writeExtension(caller.env, port);
    const look = () => connectedProfiles(op, pairing, Math.min(wait, BRIEF_WAIT_MS));
    let found = await look();
    if (!found.length && wait > BRIEF_WAIT_MS)
      caller.progress?.(`${extensionSteps(folder)}\n\nWaiting for step 2. Ctrl-C gives up.`);
    while (!found.length && op.elapsedMs < wait) found = await op.sleep(200).then(look);
    if (!found.length)
      throw new ReinsError('no_browser', 'The extension is not connected.', {
        hint: extensionSteps(folder),
        data: { folder },
      });
    found.forEach(checkVersion);
    return { ready: true, folder, browsers: found.map(describeProfile) };
  },
  render: ({ folder, browsers }) =>
    `✓ The extension in ${folder} is connected from ${browsers.join(' and ')}. Run \`reins connect extension\`.`,
});

const profiles = command({
  words: 'profiles',
  summary: 'List the browser profiles that --profile can copy',
  examples: ['profiles'],
  ...READS_HERE,
  policy: ['state'],
  profiles: ['state'],
  run: async (_, { caller }) => ({ profiles: await listProfiles(caller.env) }),
  render: ({ profiles: all }) =>
    columns(all.map(({ browser, directory, name }) => [browser, directory, name].map(oneLine))) ||
    'Found no profile of Chrome, Chromium, Edge or Brave.',
});

export const personsBrowser = { setup, setupExtension, profiles };

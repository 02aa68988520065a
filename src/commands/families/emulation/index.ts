import { arg } from '../../../base/argument.ts';
import { ReinsError } from '../../../base/errors.ts';
import { headersArgument, lowerCased } from '../../../base/headers.ts';
import { count, oneLine } from '../../../base/text.ts';
import { originOf } from '../../../base/urls.ts';
import type { Media, Viewport } from '../../../engines/capabilities.ts';
import { need } from '../../../engines/capabilities.ts';
import { command } from '../../../pipeline/command.ts';
import { changeSetup } from '../../../pipeline/page-setup.ts';
import { conditions } from './conditions.ts';
import { DEVICE_NAMES, deviceNamed } from './devices.ts';
import { EMULATES, emulate } from './emulate.ts';

const SIDE = { min: 1, max: 10_000 };

const describeViewport = ({ width, height, deviceScaleFactor }: Viewport) =>
  `${width}×${height}${deviceScaleFactor === 1 ? '' : ` at ${deviceScaleFactor}x`}`;

const setViewport = command({
  words: 'set viewport',
  summary: 'Set the size of the viewport',
  examples: ['set viewport 1920 1080', 'set viewport 800 600 2'],
  args: {
    width: arg.integer('In CSS pixels', SIDE),
    height: arg.integer('In CSS pixels', SIDE),
    scale: arg.number('Device pixels for each CSS pixel', { min: 0.1, max: 10 }).default(1),
  },
  ...EMULATES,
  policy: ['interact'],
  profiles: ['mobile'],
  role: 'step',
  policyNames: ['viewport'],
  async run({ width, height, scale }, context) {
    const viewport = { width, height, deviceScaleFactor: scale, mobile: false };
    await emulate(context, () => ({ viewport }));
    return { ...viewport };
  },
  render: (viewport) => `✓ The viewport is ${describeViewport(viewport)}`,
});

const setDevice = command({
  words: 'set device',
  summary: "Take on a device's screen, touch and user agent",
  details: `The devices are: ${DEVICE_NAMES.join(', ')}. Add "landscape" to turn one on its side.`,
  examples: ['set device "iPhone 16"', 'set device "Pixel 9 landscape"', 'set device desktop'],
  args: { device: arg.text('Its name').named('NAME') },
  ...EMULATES,
  policy: ['interact'],
  profiles: ['mobile'],
  policyNames: ['device'],
  needs: ['emulation', 'deviceEmulation'],
  async run({ device }, context) {
    const { viewport, userAgent } = deviceNamed(device);
    await emulate(context, () => ({ viewport, userAgent: userAgent || (context.session.settings.userAgent ?? '') }));
    return { ...viewport, device };
  },
  render: (data) => `✓ Emulating ${oneLine(data.device)}: ${describeViewport(data)}`,
});

const setGeo = command({
  words: 'set geo',
  aliases: ['set geolocation'],
  summary: 'Set the position that pages get, and let them read it',
  examples: ['set geo 48.8584 2.2945', 'set geo -33.8568 151.2153'],
  args: {
    latitude: arg.number('In degrees north', { min: -90, max: 90 }),
    longitude: arg.number('In degrees east', { min: -180, max: 180 }),
  },
  flags: { accuracy: arg.number('In metres', { min: 0 }).default(10) },
  ...EMULATES,
  policy: ['interact'],
  profiles: ['mobile'],
  policyNames: ['geolocation'],
  needs: ['emulation', 'networkEmulation'],
  async run(position, context) {
    await emulate(context, () => ({ position }));
    const { op, session, warn } = context;
    if (session.isShared)
      warn("This browser's permissions are the person's: a site gets the position once they allow it.");
    else if (session.context.capabilities.permissions)
      await op.race(session.pageSetup.setPermissions([{ name: 'geolocation', state: 'granted', origin: undefined }]));
    else await op.race(need(session.context, 'geolocation')());
    return { latitude: position.latitude, longitude: position.longitude };
  },
  render: ({ latitude, longitude }) => `✓ The position is ${latitude}, ${longitude}`,
});

const setOffline = command({
  words: 'set offline',
  summary: 'Cut the pages off from the network, or connect them again',
  examples: ['set offline on', 'set offline off'],
  args: { offline: arg.boolean('Whether to be offline; on unless given').optional().named('on|off') },
  ...EMULATES,
  policy: ['network'],
  profiles: ['network'],
  policyNames: ['offline'],
  needs: ['emulation', 'networkEmulation'],
  async run({ offline = true }, context) {
    await emulate(context, () => ({ offline }));
    return { offline };
  },
  render: ({ offline }) => (offline ? '✓ Offline' : '✓ Online'),
});

const setHeaders = command({
  words: 'set headers',
  summary: 'Add headers to every request, to any site',
  details:
    "They replace those set before, and '{}' ends them. For a token use `open URL --headers`, which keeps to one origin.",
  examples: [`set headers '{"X-Debug":"1"}'`],
  args: { headers: headersArgument('Their names and values') },
  ...EMULATES,
  policy: ['network'],
  profiles: ['network'],
  policyNames: ['headers'],
  needs: ['emulation', 'networkEmulation'],
  async run(input, context) {
    const headers = lowerCased(input.headers);
    await changeSetup(context, ({ emulation }) => ({ emulation: { ...emulation, headers } }));
    if (headers.authorization)
      context.warn('Every site now gets this Authorization header. `open URL --headers` keeps it to one origin.');
    return { set: true };
  },
  render: (_, { headers }) => `✓ Every request gets ${count(Object.keys(headers).length, 'extra header')}`,
});

const setCredentials = command({
  words: 'set credentials',
  aliases: ['set auth'],
  summary: "Answer a server's challenge for a user name and password (HTTP authentication)",
  details: 'Only one origin is told: that of --origin, or else that of the first page to ask.',
  examples: ['set credentials admin s3cret', 'set credentials admin s3cret --origin https://api.example.com'],
  args: { username: arg.text('The user name'), password: arg.secret('The password') },
  flags: { origin: arg.url('The origin to give them to').optional() },
  ...EMULATES,
  needs: ['interception'],
  policy: ['network'],
  profiles: ['network'],
  policyNames: ['credentials'],
  async run({ username, password, origin: url }, context) {
    const origin = url && originOf(url);
    if (url && !origin) throw new ReinsError('usage', '--origin takes an http or https address.');
    const earlier = context.session.pageSetup.of(context.tab).credentials;
    if (earlier?.origin && earlier.username !== username)
      context.warn(`If ${earlier.origin} accepted the earlier login, the browser keeps it until the session closes.`);
    const credentials = { username, password, origin };
    await changeSetup(context, () => ({ credentials }));
    return { set: true, origin };
  },
  render: ({ origin }) => `✓ The credentials will go to ${origin ?? 'the first site that asks for them'}`,
});

const MEDIA = {
  dark: { colorScheme: 'dark' },
  light: { colorScheme: 'light' },
  'no-preference': { colorScheme: 'no-preference' },
  'reduced-motion': { reducedMotion: true },
  print: { type: 'print' },
  screen: { type: 'screen' },
} satisfies Record<string, Media>;

const setMedia = command({
  words: 'set media',
  summary: 'Set the colour scheme, reduced motion or the media type',
  details: 'What is not named goes back to how the session started.',
  examples: ['set media dark', 'set media light reduced-motion', 'set media print'],
  args: {
    features: arg
      .choice(Object.keys(MEDIA) as (keyof typeof MEDIA)[], 'What pages see')
      .many()
      .default([]),
  },
  ...EMULATES,
  policy: ['interact'],
  profiles: ['mobile'],
  policyNames: ['emulatemedia'],
  needs: ['emulation', 'mediaEmulation'],
  async run({ features }, context) {
    const chosen = features.map((name) => MEDIA[name]);
    if (new Set(chosen.flatMap(Object.keys)).size < new Set(features).size)
      throw new ReinsError('usage', '`set media` takes one colour scheme and one media type at most.');
    const media: Media = Object.assign({ colorScheme: context.session.settings.colorScheme }, ...chosen);
    await emulate(context, () => ({ media }));
    return { set: true };
  },
  render: (_, { features }) => `✓ Media: ${features.join(', ') || 'as at the start'}`,
});

export const emulation = {
  setViewport,
  setDevice,
  setGeo,
  setOffline,
  setHeaders,
  setCredentials,
  setMedia,
  ...conditions,
};

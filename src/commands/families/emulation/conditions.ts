// Where and when a page thinks that it runs, what it is allowed, and how fast its machine is.
import { arg, COMMAS } from '../../../base/argument.ts';
import { ReinsError } from '../../../base/errors.ts';
import { count, nearest, oneLine, quote } from '../../../base/text.ts';
import { originOf } from '../../../base/urls.ts';
import { PERMISSIONS, type Throttle } from '../../../engines/capabilities.ts';
import { command, type TabContext } from '../../../pipeline/command.ts';
import { EMULATES, emulate } from './emulate.ts';

const CONDITION = { ...EMULATES, policy: ['interact' as const], profiles: ['mobile' as const] };

function attempt<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

async function askPage({ op, page }: TabContext, source: string): Promise<unknown> {
  return (await page.ask(op, () => page.driver.evaluate(page.driver.mainFrame, source))).value;
}

/** Tabs that share a process share these settings, and the browser lets only one of them choose. */
async function checkTook(context: TabContext, what: string, test: string): Promise<void> {
  if (await askPage(context, test)) return;
  throw new ReinsError('not_verified', `The page has not taken the ${what}.`, {
    hint: 'A tab that it opened, or that opened it, may hold another. Set it without --tab.',
  });
}

const setTimezone = command({
  words: 'set timezone',
  summary: "Set the pages' time zone",
  examples: ['set timezone Asia/Tokyo', 'set timezone off'],
  args: { zone: arg.text("Its IANA name, or off for the machine's own") },
  ...CONDITION,
  needs: ['emulation', 'localeEmulation'],
  async run({ zone }, context) {
    const known = attempt(() => new Intl.DateTimeFormat('en', { timeZone: zone }).resolvedOptions().timeZone);
    const timezone = zone === 'off' ? '' : known;
    if (timezone === undefined) {
      const zones = Intl.supportedValuesOf('timeZone');
      const city = zones.find((each) => each.toLowerCase().endsWith(`/${zone.toLowerCase().replaceAll(' ', '_')}`));
      const guess = city ?? nearest(zone, zones)[0];
      throw new ReinsError('usage', `There is no time zone ${quote(zone)}.`, {
        hint: guess ? `Did you mean ${guess}?` : 'Give a name such as Europe/Paris or UTC.',
      });
    }
    await emulate(context, () => ({ timezone }));
    const zoneOf = (options: object) =>
      `Intl.DateTimeFormat('en', ${JSON.stringify(options)}).resolvedOptions().timeZone`;
    if (timezone) await checkTook(context, 'time zone', `${zoneOf({})} === ${zoneOf({ timeZone: timezone })}`);
    // The standard name of some zones is an older one, which the caller would not recognise.
    const name = timezone.toLowerCase() === zone.toLowerCase() ? timezone : zone;
    return { timezone: timezone ? name : String(await askPage(context, zoneOf({}))) };
  },
  render: ({ timezone }) => `✓ The time zone is ${oneLine(timezone)}`,
});

const setLocale = command({
  words: 'set locale',
  summary: 'Set the language that pages see and ask servers for, and the format of numbers and dates',
  examples: ['set locale de-DE', 'set locale off'],
  args: { locale: arg.text("A language tag, or off for the browser's own") },
  ...CONDITION,
  needs: ['emulation', 'localeEmulation'],
  async run(input, context) {
    const [known] = attempt(() => Intl.DateTimeFormat.supportedLocalesOf(input.locale.replaceAll('_', '-'))) ?? [];
    const locale = input.locale === 'off' ? '' : known;
    if (locale === undefined)
      throw new ReinsError('usage', `There is no locale ${quote(input.locale)}.`, {
        hint: 'Give a language tag such as en-GB, de or pt-BR.',
      });
    // The language goes to the browser together with the user agent.
    await emulate(context, ({ userAgent = context.session.settings.userAgent }) => ({
      locale,
      ...(userAgent && { userAgent }),
    }));
    const formatOf = (tag: string) => `Intl.NumberFormat(${tag}).resolvedOptions().locale`;
    if (locale) await checkTook(context, 'locale', `${formatOf('')} === ${formatOf(JSON.stringify(locale))}`);
    return { locale: locale || String(await askPage(context, formatOf(''))) };
  },
  render: ({ locale }) => `✓ The locale is ${oneLine(locale)}`,
});

/** These open the machine's own devices or data to a site. */
const OF_THE_MACHINE = /^(camera|microphone|clipboard-read|midi|local-fonts|idle-detection)$/;

const setPermissions = command({
  words: 'set permissions',
  aliases: ['set permission'],
  summary: 'Grant or deny permissions, in place of the prompts that ask for them',
  examples: [
    'set permissions notifications',
    'set permissions geolocation --state denied',
    'set permissions notifications --state prompt --origin example.com',
  ],
  args: { names: arg.choice(PERMISSIONS, 'The permissions').many(COMMAS).named('NAME') },
  flags: {
    state: arg.choice(['granted', 'denied', 'prompt'], 'What a page finds').default('granted'),
    origin: arg.url('Only for this origin').optional(),
  },
  ...CONDITION,
  reach: {
    of: ({ names }) => ([names].flat().some((name) => OF_THE_MACHINE.test(String(name))) ? 'machine' : 'session'),
  },
  needs: ['permissions'],
  async run({ names, state, origin: url }, { op, page, session, act }) {
    const origin = url && originOf(url);
    if (url && !origin) throw new ReinsError('usage', '--origin takes an http or https address.');
    if (!names.length) throw new ReinsError('missing_arguments', '`set permissions` needs the name of a permission.');
    if (session.isShared)
      throw new ReinsError('denied', "This browser's permissions are the person's, so Reins does not change them.");
    await act(async () => {
      await op.race(session.pageSetup.setPermissions(names.map((name) => ({ name, state, origin }))));
      await page.call(op, page.top, 'nextFrame');
    });
    return { permissions: names, state, origin };
  },
  render: ({ permissions, state, origin }) => `✓ ${permissions.join(', ')}: ${state}, for ${origin ?? 'every site'}`,
});

const NETWORKS = {
  'slow-3g': { latencyMs: 2000, downloadKbps: 400, uploadKbps: 400 },
  '3g': { latencyMs: 560, downloadKbps: 1440, uploadKbps: 675 },
  '4g': { latencyMs: 165, downloadKbps: 8100, uploadKbps: 1350 },
  off: { latencyMs: 0, downloadKbps: 0, uploadKbps: 0, cpu: 1 },
};

function describeThrottle({ latencyMs, downloadKbps, uploadKbps, cpu }: Throttle): string {
  const parts = [
    latencyMs && `${latencyMs} ms of latency`,
    downloadKbps && `${downloadKbps} kbit/s down`,
    uploadKbps && `${uploadKbps} kbit/s up`,
    cpu > 1 && `a CPU ${cpu} times slower`,
  ].filter(Boolean);
  return parts.length ? `Throttled: ${parts.join(', ')}` : 'Nothing is throttled';
}

const setThrottle = command({
  words: 'set throttle',
  summary: 'Slow the network or the CPU down',
  details: 'What is not named stays as it is. `off` ends it all.',
  examples: [
    'set throttle 3g',
    'set throttle --cpu 4',
    'set throttle --latency 300 --download 2000',
    'set throttle off',
  ],
  args: { network: arg.choice(['slow-3g', '3g', '4g', 'off'], 'A kind of connection').optional() },
  flags: {
    cpu: arg.number('How many times slower', { min: 1, max: 20 }).optional(),
    latency: arg.duration('The least that a request takes', { min: 0, max: 60_000 }).optional(),
    download: arg.number('In kbit/s; 0 for no limit', { min: 0, max: 1e7 }).optional().named('KBPS'),
    upload: arg.number('In kbit/s; 0 for no limit', { min: 0, max: 1e7 }).optional().named('KBPS'),
  },
  ...CONDITION,
  policy: ['network'],
  profiles: ['network', 'mobile'],
  needs: ['emulation', 'throttling'],
  async run({ network, cpu, latency, download, upload }, context) {
    if ([network, cpu, latency, download, upload].every((given) => given === undefined))
      throw new ReinsError(
        'missing_arguments',
        '`set throttle` needs slow-3g, 3g, 4g, off, or an option such as --cpu.',
      );
    const base = {
      ...NETWORKS.off,
      ...context.tab.setup.current.emulation.throttle,
      ...(network && NETWORKS[network]),
    };
    const throttle = {
      latencyMs: latency ?? base.latencyMs,
      downloadKbps: download ?? base.downloadKbps,
      uploadKbps: upload ?? base.uploadKbps,
      cpu: cpu ?? base.cpu,
    };
    await emulate(context, () => ({ throttle }));
    return throttle;
  },
  render: (throttle) => `✓ ${describeThrottle(throttle)}`,
});

const setClock = command({
  words: 'set clock',
  summary: "Set the pages' date and time, or advance it and fire the timers that fall due",
  details: 'The clock runs on from there. Set it before the page loads, so that it knows every timer.',
  examples: ['set clock 2030-01-31T09:00', 'set clock 2030-01-31 --frozen', 'set clock +5m', 'set clock off'],
  args: { time: arg.text("A date and time in the page's time zone, a step such as +90s, +2h or +1d, or off") },
  flags: { frozen: arg.flag('The date stands still between steps. Timers still fire') },
  ...CONDITION,
  role: 'step',
  needs: ['initScripts'],
  run: async ({ time, frozen }, context) => (await import('./clock.ts')).changeClock(context, time, frozen),
  render: ({ local, frozen, timersFired }) =>
    `✓ ${local ? `The clock ${frozen ? 'stands' : 'is'} at ${oneLine(local)}` : 'The clock is set'}${timersFired === undefined ? '' : `; ${count(timersFired, 'timer')} fired`}`,
});

export const conditions = { setTimezone, setLocale, setPermissions, setThrottle, setClock };

import { ignore } from '../../base/errors.ts';
import type { Emulation, Media, PageCapabilities } from '../capabilities.ts';
import { type CdpSession, ProtocolError } from './connection.ts';
import type { PageTargets, TargetKind } from './targets.ts';

const featuresOf = ({ colorScheme, reducedMotion }: Media) => [
  { name: 'prefers-color-scheme', value: colorScheme ?? '' },
  { name: 'prefers-reduced-motion', value: reducedMotion ? 'reduce' : '' },
];

/** The first command is deprecated. The two that replace it are for a browser that has dropped it. */
async function setConditions(session: CdpSession, { offline = false, throttle }: Emulation): Promise<void> {
  const bytesPerSecond = (kbps = 0) => kbps * 125 || -1;
  const conditions = {
    offline,
    latency: throttle?.latencyMs ?? 0,
    downloadThroughput: bytesPerSecond(throttle?.downloadKbps),
    uploadThroughput: bytesPerSecond(throttle?.uploadKbps),
  };
  await session.send('Network.emulateNetworkConditions', conditions).catch((error: unknown) => {
    if (!(error instanceof ProtocolError && /wasn't found/.test(error.reason))) throw error;
    const matchedNetworkConditions = offline || throttle ? [{ ...conditions, urlPattern: '' }] : [];
    return Promise.all([
      session.send('Network.emulateNetworkConditionsByRule', { offline, matchedNetworkConditions }),
      session.send('Network.overrideNetworkState', conditions),
    ]);
  });
}

/** A time zone and a locale hold for a whole process, and only the target that set one may change it. */
function unlessAnothersOwn(error: unknown): void {
  if (!(error instanceof ProtocolError && /already in effect/.test(error.reason))) throw error;
}

/** Some commands carry two settings, so `all` has those that are not in `change` too. */
function applyEmulation(session: CdpSession, kind: TargetKind, change: Emulation, all: Emulation): Promise<unknown> {
  const { viewport, userAgent, position, offline, media, headers, timezone, locale, throttle } = change;
  const hasDocument = kind !== 'worker';
  return Promise.all([
    viewport === null && kind === 'page' && session.send('Emulation.clearDeviceMetricsOverride'),
    viewport &&
      kind === 'page' &&
      session.send('Emulation.setDeviceMetricsOverride', {
        ...viewport,
        screenWidth: viewport.width,
        screenHeight: viewport.height,
        screenOrientation:
          viewport.mobile && viewport.width < viewport.height
            ? { type: 'portraitPrimary', angle: 0 }
            : { type: 'landscapePrimary', angle: viewport.mobile ? 90 : 0 },
      }),
    viewport &&
      hasDocument &&
      session.send('Emulation.setTouchEmulationEnabled', { enabled: viewport.mobile, maxTouchPoints: 5 }),
    (userAgent ?? locale) !== undefined &&
      session.send('Network.setUserAgentOverride', {
        userAgent: all.userAgent ?? '',
        acceptLanguage: all.locale ? [...new Set([all.locale, all.locale.split('-')[0]])].join() : undefined,
      }),
    timezone !== undefined &&
      hasDocument &&
      session.send('Emulation.setTimezoneOverride', { timezoneId: timezone }).catch(unlessAnothersOwn),
    locale !== undefined &&
      hasDocument &&
      session.send('Emulation.setLocaleOverride', { locale: locale || undefined }).catch(unlessAnothersOwn),
    throttle && hasDocument && session.send('Emulation.setCPUThrottlingRate', { rate: throttle.cpu }),
    position && hasDocument && session.send('Emulation.setGeolocationOverride', position),
    media &&
      hasDocument &&
      session.send('Emulation.setEmulatedMedia', { media: media.type ?? '', features: featuresOf(media) }),
    headers && session.send('Network.setExtraHTTPHeaders', { headers }),
    (offline ?? throttle) !== undefined &&
      setConditions(session, all).catch((error: unknown) => {
        // Chromium refuses this for a dedicated worker, which takes its frame's network conditions.
        if (hasDocument) throw error;
      }),
  ]);
}

export function emulation(targets: PageTargets): PageCapabilities['emulation'] {
  const current: Emulation = {};
  let following: Promise<Disposable> | undefined;
  // A service worker fetches in the page's place, so it goes offline too.
  // It is not awaited: a stopped one never answers.
  const serviceWorkers = new Set<CdpSession>();
  const applyToWorker = (worker: CdpSession, { offline, throttle }: Emulation) =>
    void applyEmulation(worker, 'worker', { offline, throttle }, current).catch(ignore);
  targets.events.on('serviceWorker', ({ session }) => {
    serviceWorkers.add(session);
    session.on('ended', () => serviceWorkers.delete(session));
    applyToWorker(session, current);
  });
  return async (change) => {
    Object.assign(current, change);
    for (const worker of serviceWorkers) applyToWorker(worker, change);
    if (following) {
      using _once = await targets.setUpEach((session, kind) => applyEmulation(session, kind, change, current));
    } else {
      following = targets.setUpEach((session, kind) => applyEmulation(session, kind, current, current));
      await following;
    }
  };
}

import { ignore } from '../../base/errors.ts';
import type { Emulation, Media, PageCapabilities } from '../capabilities.ts';
import { type CdpSession, ProtocolError } from './connection.ts';
import type { PageTargets, TargetKind } from './targets.ts';

const featuresOf = ({ colorScheme, reducedMotion }: Media) => [
  { name: 'prefers-color-scheme', value: colorScheme ?? '' },
  { name: 'prefers-reduced-motion', value: reducedMotion ? 'reduce' : '' },
];

/** The first command is deprecated. The two that replace it are for a browser that has dropped it. */
async function setOffline(session: CdpSession, offline: boolean): Promise<void> {
  const conditions = { offline, latency: 0, downloadThroughput: -1, uploadThroughput: -1 };
  await session.send('Network.emulateNetworkConditions', conditions).catch((error: unknown) => {
    if (!(error instanceof ProtocolError && /wasn't found/.test(error.reason))) throw error;
    const matchedNetworkConditions = offline ? [{ ...conditions, urlPattern: '' }] : [];
    return Promise.all([
      session.send('Network.emulateNetworkConditionsByRule', { offline, matchedNetworkConditions }),
      session.send('Network.overrideNetworkState', conditions),
    ]);
  });
}

function applyEmulation(session: CdpSession, kind: TargetKind, emulated: Emulation): Promise<unknown> {
  const { viewport, userAgent, position, offline, media, headers } = emulated;
  const hasDocument = kind !== 'worker';
  return Promise.all([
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
    userAgent !== undefined && session.send('Network.setUserAgentOverride', { userAgent }),
    position && hasDocument && session.send('Emulation.setGeolocationOverride', position),
    media &&
      hasDocument &&
      session.send('Emulation.setEmulatedMedia', { media: media.type ?? '', features: featuresOf(media) }),
    headers && session.send('Network.setExtraHTTPHeaders', { headers }),
    offline !== undefined &&
      setOffline(session, offline).catch((error: unknown) => {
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
  const applyToWorker = (worker: CdpSession, { offline }: Emulation) =>
    void applyEmulation(worker, 'worker', { offline }).catch(ignore);
  targets.events.on('serviceWorker', ({ session }) => {
    serviceWorkers.add(session);
    session.on('ended', () => serviceWorkers.delete(session));
    applyToWorker(session, current);
  });
  return async (change) => {
    Object.assign(current, change);
    for (const worker of serviceWorkers) applyToWorker(worker, change);
    if (following) {
      using _once = await targets.setUpEach((session, kind) => applyEmulation(session, kind, change));
    } else {
      following = targets.setUpEach((session, kind) => applyEmulation(session, kind, current));
      await following;
    }
  };
}

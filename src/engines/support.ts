// What each engine can do, known without starting it. Refusals and the docs' table both come from here.
import type { Capability } from './capabilities.ts';

/** What some engines lack although no capability stands for it, or although they have the capability in part. */
const FEATURES = [
  'errorLog',
  'requestLog',
  'storageOfClosedOrigins',
  'deviceEmulation',
  'mediaEmulation',
  'networkEmulation',
  'localeEmulation',
  'throttling',
  'uploads',
  'downloads',
  'mouse',
  'rendering',
  'windows',
  'otherClients',
] as const;

type Feature = (typeof FEATURES)[number];

/** What a command may need of an engine. */
export type Need = Capability | Feature;

export const isFeature = (need: Need): need is Feature => FEATURES.some((feature) => feature === need);

export interface EngineSupport {
  title: string;
  /** What chooses it, if not `--engine`. */
  option?: string;
  capabilities: 'all' | Capability[];
  lacks?: Feature[];
}

/** Classic WebDriver sees too little of a page to keep these logs, and has no hidden page for storage. */
const BEYOND_WEBDRIVER: Feature[] = ['errorLog', 'requestLog', 'storageOfClosedOrigins'];

/** By the value of `--engine`, where no other option chooses it. */
export const ENGINES: Record<string, EngineSupport> = {
  chrome: { title: 'Chromium', capabilities: 'all' },
  extension: {
    title: 'The extension',
    capabilities: [
      'agentScript',
      'console',
      'cookies',
      'discovery',
      'emulation',
      'fileChooser',
      'initScripts',
      'interception',
      'interrupt',
      'openPages',
      'pdf',
      'rawProtocol',
      'screencast',
      'sources',
      'styleRules',
      'touch',
      'touchInput',
      'webStorage',
      'webTools',
    ],
    lacks: ['storageOfClosedOrigins', 'otherClients'],
  },
  firefox: {
    title: 'Firefox',
    capabilities: [
      'agentScript',
      'console',
      'cookies',
      'discovery',
      'emulation',
      'fileChooser',
      'geolocation',
      'initScripts',
      'interception',
      'openPages',
      'pdf',
      'scratchPage',
      'webStorage',
    ],
    lacks: ['deviceEmulation', 'mediaEmulation', 'throttling'],
  },
  webkit: {
    title: 'WebKit',
    capabilities: ['agentScript', 'cookies', 'discovery', 'emulation', 'webStorage'],
    lacks: [
      ...BEYOND_WEBDRIVER,
      'deviceEmulation',
      'mediaEmulation',
      'networkEmulation',
      'localeEmulation',
      'throttling',
    ],
  },
  ios: {
    title: 'iOS',
    option: '-p ios',
    capabilities: ['agentScript', 'cookies', 'discovery', 'touch', 'webStorage'],
    lacks: [...BEYOND_WEBDRIVER, 'uploads', 'downloads', 'mouse'],
  },
  lightpanda: {
    title: 'Lightpanda',
    capabilities: ['agentScript', 'console', 'cookies', 'initScripts', 'interception', 'rawProtocol'],
    lacks: ['rendering', 'downloads', 'windows'],
  },
};

/** An engine without a row, such as the headless shell, is asked for its capabilities once it runs. */
export function canRun(engine: string, { needs = [] }: { needs?: readonly Need[] }): boolean {
  const { capabilities = 'all', lacks = [] } = ENGINES[engine] ?? {};
  return needs.every((need) =>
    isFeature(need) ? !lacks.includes(need) : capabilities === 'all' || capabilities.includes(need),
  );
}

/** For an engine that shares another's code: removes the capabilities that its row does not list. */
export function keepSupported(engine: string, capabilities: object): void {
  for (const name of Object.keys(capabilities))
    if (!canRun(engine, { needs: [name as Capability] })) Reflect.deleteProperty(capabilities, name);
}

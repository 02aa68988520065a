// What each engine can do, known without starting it. Refusals and the docs' table both come from here.
import type { Capability } from './capabilities.ts';

export interface EngineSupport {
  title: string;
  /** What chooses it, if not `--engine`. */
  option?: string;
  capabilities: 'all' | Capability[];
  /** Commands, by their words, that ask for a part of a capability that the engine lacks. */
  refuses?: string[];
}

/** Classic WebDriver sees too little of a page to keep these logs, and has no hidden page for storage. */
const BEYOND_WEBDRIVER = [
  'errors',
  'network requests',
  'network request',
  'network har start',
  'network har stop',
  'state load',
];

/** By the value of `--engine`. */
export const ENGINES: Record<string, EngineSupport> = {
  chrome: { title: 'Chromium', capabilities: 'all' },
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
    refuses: ['set device', 'set media'],
  },
  webkit: {
    title: 'WebKit',
    capabilities: ['agentScript', 'cookies', 'discovery', 'emulation', 'webStorage'],
    refuses: [...BEYOND_WEBDRIVER, 'set device', 'set geo', 'set offline', 'set media', 'set headers'],
  },
  ios: {
    title: 'iOS',
    option: '-p ios',
    capabilities: ['agentScript', 'cookies', 'discovery', 'touch', 'webStorage'],
    refuses: [
      ...BEYOND_WEBDRIVER,
      'upload',
      'download',
      'hover',
      'drag',
      'mouse move',
      'mouse down',
      'mouse up',
      'mouse wheel',
    ],
  },
  lightpanda: {
    title: 'Lightpanda',
    capabilities: ['agentScript', 'console', 'cookies', 'initScripts', 'interception', 'rawProtocol'],
    refuses: ['screenshot', 'diff screenshot', 'download', 'inspect', 'window new'],
  },
};

/** An engine without a row, such as the headless shell, is asked for its capabilities once it runs. */
export function canRun(engine: string, { words, needs = [] }: { words: string; needs?: Capability[] }): boolean {
  const { capabilities = 'all', refuses = [] } = ENGINES[engine] ?? {};
  return !refuses.includes(words) && (capabilities === 'all' || needs.every((name) => capabilities.includes(name)));
}

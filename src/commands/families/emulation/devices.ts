import { ReinsError } from '../../../base/errors.ts';
import { nearest, quote } from '../../../base/text.ts';
import type { Viewport } from '../../../engines/capabilities.ts';

type Facts = [width: number, height: number, scale: number, userAgent: string];

const safari = (device: string, version: number) =>
  `Mozilla/5.0 (${device} OS ${version}_0 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/${version}.0 Mobile/15E148 Safari/604.1`;
const iPhone = (version: number) => safari('iPhone; CPU iPhone', version);
const IPAD = safari('iPad; CPU', 18);
const android = (version: number, model: string) =>
  `Mozilla/5.0 (Linux; Android ${version}; ${model}) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Mobile Safari/537.36`;

/** Whole screens, in CSS pixels. */
const SCREENS: Record<string, Facts> = {
  'iPhone SE': [375, 667, 2, iPhone(18)],
  'iPhone 12': [390, 844, 3, iPhone(14)],
  'iPhone 13': [390, 844, 3, iPhone(15)],
  'iPhone 14': [390, 844, 3, iPhone(16)],
  'iPhone 14 Pro': [393, 852, 3, iPhone(16)],
  'iPhone 14 Pro Max': [430, 932, 3, iPhone(16)],
  'iPhone 15': [393, 852, 3, iPhone(17)],
  'iPhone 15 Pro': [393, 852, 3, iPhone(17)],
  'iPhone 15 Pro Max': [430, 932, 3, iPhone(17)],
  'iPhone 16': [393, 852, 3, iPhone(18)],
  'iPhone 16 Pro': [402, 874, 3, iPhone(18)],
  'iPhone 16 Pro Max': [440, 956, 3, iPhone(18)],
  'iPhone 17': [402, 874, 3, iPhone(18)],
  iPad: [820, 1180, 2, IPAD],
  'iPad Air': [820, 1180, 2, IPAD],
  'iPad Mini': [768, 1024, 2, IPAD],
  'iPad Pro': [1024, 1366, 2, IPAD],
  'iPad Pro 11': [834, 1194, 2, IPAD],
  'Pixel 5': [393, 851, 2.75, android(11, 'Pixel 5')],
  'Pixel 7': [412, 915, 2.625, android(14, 'Pixel 7')],
  'Pixel 8': [412, 915, 2.625, android(14, 'Pixel 8')],
  'Pixel 9': [412, 923, 2.625, android(15, 'Pixel 9')],
  'Galaxy S21': [360, 800, 3, android(11, 'SM-G991B')],
  'Galaxy S25': [360, 800, 3, android(15, 'SM-S931B')],
  desktop: [1280, 720, 1, ''],
};

/** What is left of the screen between the browser's bars. These go by their exact names. */
const VISIBLE_AREAS = new Map<string, Facts>([
  ['iphone-14', [390, 664, 3, iPhone(16)]],
  ['iphone-14-landscape', [750, 340, 3, iPhone(16)]],
  ['pixel-7', [412, 839, 2.625, android(14, 'Pixel 7')]],
]);

export const DEVICE_NAMES = [...Object.keys(SCREENS), ...VISIBLE_AREAS.keys()];

const squeezed = (name: string) => name.toLowerCase().replace(/[\s_-]/g, '');

function screenOf(name: string): Facts | undefined {
  const upright = squeezed(name).replace(/landscape$/, '');
  const [, facts] = Object.entries(SCREENS).find(([known]) => squeezed(known) === upright) ?? [];
  if (!facts || upright === squeezed(name)) return facts;
  const [width, height, ...rest] = facts;
  return [Math.max(width, height), Math.min(width, height), ...rest];
}

export function deviceNamed(name: string): { viewport: Viewport; userAgent: string } {
  const facts = VISIBLE_AREAS.get(name) ?? screenOf(name);
  if (!facts) {
    const [guess] = nearest(name, DEVICE_NAMES);
    throw new ReinsError('usage', `Unknown device ${quote(name)}.`, {
      hint: `${guess ? `Did you mean "${guess}"? ` : ''}The devices are: ${DEVICE_NAMES.join(', ')}.`,
    });
  }
  const [width, height, deviceScaleFactor, userAgent] = facts;
  return { viewport: { width, height, deviceScaleFactor, mobile: userAgent !== '' }, userAgent };
}

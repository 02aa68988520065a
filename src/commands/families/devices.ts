import { arg } from '../../base/argument.ts';
import { columns, oneLine } from '../../base/text.ts';
import { marked } from '../../page/input/proof.ts';
import { swipe as swipeOn, tap as tapOn } from '../../page/input/touch.ts';
import { resolve } from '../../page/targets.ts';
import { ACTS_ON_TAB, command } from '../../pipeline/command.ts';
import { actOn } from '../shared/element-actions.ts';

const TOUCHES = { ...ACTS_ON_TAB, needs: ['touch' as const], profiles: ['mobile' as const] };

const tap = command({
  words: 'tap',
  summary: 'Touch an element with a finger',
  details: 'It waits as `click` does. In Chromium, `set device` first makes the page expect a touch screen.',
  examples: ['tap e3'],
  args: { selector: arg.selector() },
  ...TOUCHES,
  policy: ['click'],
  async run({ selector }, context) {
    const { element, result } = await actOn(context, selector, (target) => tapOn(context, target));
    return { tapped: selector, element, ...result };
  },
  render: (data) => marked(data, `Tapped ${data.element}`),
});

const swipe = command({
  words: 'swipe',
  summary: 'Draw a finger across the page',
  details: 'The direction is that of the finger, so `swipe up` shows what is further down.',
  examples: ['swipe up', 'swipe down 500', 'swipe left --selector e7'],
  args: {
    direction: arg.choice(['up', 'down', 'left', 'right'], 'Which way the finger moves'),
    distance: arg.number('Pixels, as far as the viewport allows', { min: 30 }).default(300).named('PX'),
  },
  flags: { selector: arg.selector('Start on this element').optional().short('s') },
  ...TOUCHES,
  // It also works sliders, and rows that a swipe deletes.
  policy: ['scroll', 'interact'],
  async run({ direction, distance, selector }, context) {
    const moved = await context.act(
      async () => {
        const target = selector === undefined ? undefined : await resolve(context, selector, 'act');
        return swipeOn(context, direction, distance, target);
      },
      { kind: 'scroll' },
    );
    return { swiped: direction, ...moved };
  },
  render: (data) => marked(data, `Swiped ${data.swiped} by ${data.distance} px`),
});

const deviceList = command({
  words: 'device list',
  summary: 'List the iOS simulators and connected devices',
  examples: ['device list'],
  scope: 'local',
  reach: 'machine',
  output: 'own',
  effect: 'read',
  duringDialog: 'run',
  policy: [],
  profiles: ['mobile'],
  async run(_, { op, caller }) {
    return { devices: await (await import('../../hosts/ios/devices.ts')).listDevices(op, caller.env) };
  },
  render: ({ devices }) =>
    devices.length
      ? columns(devices.map(({ name, version, state, udid }) => [oneLine(name), `iOS ${version}`, state, udid]))
      : 'There are no iOS devices. Add a simulator in Xcode.',
});

export const devices = { tap, swipe, deviceList };

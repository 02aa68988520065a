import { expect } from 'vitest';
import { test } from '../support/reins.js';

const TERMINAL = `<link rel=stylesheet href=/lib/@xterm/xterm/css/xterm.css><div id=box></div>
  <script src=/lib/@xterm/xterm/lib/xterm.js></script><script>
  const terminal = new Terminal(); terminal.open(box); terminal.write('Build 4711 passed', () => { ready = true })</script>`;
/** As the renderers for canvas and WebGL do, which a machine without a graphics card cannot run. */
const ON_CANVAS = `box.querySelector('.xterm-rows').replaceWith(Object.assign(document.createElement('canvas'), { width: 600 }))`;

test('a terminal is read, and one on a canvas says to take a screenshot', async ({ reins }) => {
  await reins.open(`${TERMINAL}<div><canvas></canvas><textarea></textarea></div>`);
  await reins.ok('wait', '--text', 'Build 4711 passed');
  expect(await reins.ok('snapshot')).toMatch(/^(?!.*screenshot).*Build 4711 passed/s);
  await reins.js(ON_CANVAS);
  expect((await reins.ok('snapshot', '-i')).match(/Take a screenshot/g)).toHaveLength(1);
});

import { expect } from 'vitest';
import { bundle, test } from '../support/hooked-page.js';

const AGENT = bundle('agent');
const STYLE =
  '<title>Orders</title><style>.sr { position: absolute; width: 1px; height: 1px; overflow: hidden }</style>';

test.for([
  [
    'a skip link, but not another hidden link or one on show',
    '<a class=sr href=#main>Skip</a><a class=sr href=/help>Help</a><a href=#main>Contents</a>',
    ['Skip'],
  ],
  [
    'the native half of a custom select, with its options',
    '<div><select class=sr aria-label=Native tabindex=-1 aria-hidden=true><option>Red</select><span role=combobox>Pick</span></div>',
    ['Native', 'Red'],
  ],
  [
    'no input that is the only way to work its widget',
    `<div><select aria-label=Size style="opacity: 0"><option>S</select><button>Help</button></div>
      <div><input type=checkbox aria-label=Row tabindex=-1 style="opacity: 0"><button>Edit</button></div>
      <div><textarea class=sr aria-label=Editor></textarea><button>Run</button></div>`,
    [],
  ],
  [
    'instructions, but not a label or a value',
    `<div><button aria-describedby=how>Move</button><p class=sr id=how>Press space to lift</p></div>
      <div><span class=sr>How many of these do you want to order today</span><input></div><p class=sr>Rated 4 out of 5</p>`,
    ['Press space to lift'],
  ],
  [
    'announcements, but not an error or a message on show',
    `<p class=sr role=status>3 results available</p><p class=sr role=alert>Orders</p>
      <p class=sr role=alert>Card declined</p><p role=status>Saved</p>`,
    ['3 results available', 'Orders'],
  ],
])('noise is %s', async ([, html, noise], { open }) => {
  const page = await open(STYLE + html);
  const lines = await page.run(`${AGENT}; exports.createAgent('hook').snapshot({}).lines`);
  expect(lines.filter((line) => line.noise).map(({ name, value }) => name ?? value)).toEqual(noise);
});

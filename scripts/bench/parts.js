// What is measured. A trial fails when a reply lacks what was asked for.
import { MCP_TOOLS } from './mcp-tools.js';
import { countTokens } from './peers.js';
import { SHELL_TOOLS } from './shell-tools.js';
import { Agent, TASKS } from './tasks.js';

/** @import { Reply, Tool, Trial } from './compare.js' */
/** @typedef {{ title: string, tools: typeof SHELL_TOOLS, trials: Trial[] }} Part */

const FURTHER_SESSIONS = 8;
const SIZES = [1000, 10_000, 100_000];

/** Each page, with a text from near its end that even an interactive snapshot holds. */
const PAGES = [
  ['Admin dashboard', '/admin/index.html', 'Browse Illustrations'],
  ['Admin table', '/admin/tables.html', 'Next'],
  ['Manual, json', '/python/library/json.html', 'Please donate'],
  ['Manual, stdtypes', '/python/library/stdtypes.html', 'Please donate'],
];

/** @param {Tool} tool @param {string} path @param {string[]} flags */
const open = (tool, path, ...flags) => tool.call(...flags, 'open', tool.environment.origin + path);

/** @param {Tool} tool */
const openForm = (tool) => open(tool, '/form');

/** @param {Reply} reply @param {string} text */
function holding(reply, text) {
  if (!reply.text.includes(text)) throw new Error(`The reply lacks "${text}": ${reply.text}`);
  return reply;
}

/** The page changes first, so that no tool can answer from a cache. @param {Tool} tool @param {string[]} flags */
async function freshSnapshot(tool, ...flags) {
  await tool.call('eval', `void document.body.prepend('.')`);
  return tool.call('snapshot', ...flags);
}

/** @type {Trial['measure']} */
async function clickAndSee(tool, round) {
  const effect = `Added ${round + 1} so far`;
  const click = await tool.call('click', '#more');
  return click.text.includes(effect) ? click : { ms: click.ms + holding(await tool.look('-i'), effect).ms };
}

/** @param {string} label @param {number} rounds @param {Trial['measure']} measure @returns {Trial} */
const onForm = (label, rounds, measure) => ({ label, units: ['ms'], rounds, setUp: openForm, measure });

const SMALL_CALLS = [
  onForm('Get the title', 15, async (tool) => holding(await tool.call('get', 'title'), 'A form')),
  onForm('Fill', 9, (tool, round) => tool.call('fill', '#name', `Name ${round}`)),
  onForm('Click with no effect', 9, (tool) => tool.call('click', '#inert')),
  onForm('Click and see the effect', 9, clickAndSee),
  onForm('Screenshot', 7, (tool) => tool.call('screenshot', 'shot.png')),
];

const COLD_OPEN = onForm('Cold open', 3, async (tool) => {
  await tool.call('close');
  await tool.stop(5000);
  return openForm(tool);
});

/** @type {Trial[]} */
const SNAPSHOTS = PAGES.flatMap(([name, path = '', nearEnd = '']) =>
  [['-i'], []].map((flags) => ({
    label: `${name}, ${flags.length ? 'interactive' : 'whole'}`,
    units: ['ms', 'tokens'],
    rounds: 3,
    setUp: (tool) => open(tool, path),
    async measure(tool) {
      const { ms, text } = holding(await freshSnapshot(tool, ...flags), nearEnd);
      return { ms, tokens: countTokens(text) };
    },
  })),
);

/** @type {Trial[]} */
const WHOLE_TASKS = Object.entries(TASKS).map(([label, task]) => ({
  label,
  units: ['ms', 'tokens', 'calls'],
  rounds: 3,
  setUp: openForm,
  async measure(tool) {
    const agent = new Agent(tool);
    await task(agent);
    await tool.call('eval', 'localStorage.clear()');
    return agent.cost;
  },
}));

/** @type {Trial} */
const SESSIONS = {
  label: `Each of ${FURTHER_SESSIONS} further sessions`,
  units: ['ms', 'MB'],
  rounds: 1,
  setUp: openForm,
  async measure(tool) {
    const before = tool.environment.megabytes();
    let ms = 0;
    for (let index = 0; index < FURTHER_SESSIONS; index++)
      ms += (await open(tool, '/form', '--session', `s${index}`)).ms;
    const added = tool.environment.megabytes() - before;
    await tool.stop(0);
    return { ms: ms / FURTHER_SESSIONS, MB: added / FURTHER_SESSIONS };
  },
};

/** @type {Trial} */
const TOOL_LIST = {
  label: 'Tool list',
  units: ['tokens'],
  rounds: 1,
  measure: async (tool) => ({ tokens: countTokens((await tool.call('tools')).text) }),
};

/** @param {string} what @param {number} size */
const labelAt = (what, size) => `${what}, ${size.toLocaleString('en')} elements`;

/** @param {string} what @param {number} size @param {Trial['measure']} measure @returns {Trial} */
const onList = (what, size, measure) => ({
  label: labelAt(what, size),
  growsFrom: labelAt(what, size / 10),
  units: ['ms'],
  rounds: 3,
  setUp: (tool) => open(tool, '/list').then(() => tool.call('eval', `grow(${size})`)),
  measure,
});

const GROWTH = [
  ...SIZES.map((size) =>
    onList('Snapshot', size, async (tool) => holding(await freshSnapshot(tool), `Ship ${size / 10}`)),
  ),
  ...SIZES.map((size) => ({
    ...onList('Click and see the effect', size, clickAndSee),
    needs: labelAt('Snapshot', size),
  })),
];

/** @type {Record<string, Part>} */
export const PARTS = {
  calls: { title: 'Calls', tools: SHELL_TOOLS, trials: [COLD_OPEN, ...SMALL_CALLS] },
  snapshots: { title: 'Snapshots', tools: SHELL_TOOLS, trials: SNAPSHOTS },
  tasks: { title: 'Tasks', tools: SHELL_TOOLS, trials: WHOLE_TASKS },
  sessions: { title: 'Sessions', tools: SHELL_TOOLS, trials: [SESSIONS] },
  mcp: { title: 'MCP', tools: MCP_TOOLS, trials: [...SMALL_CALLS, TOOL_LIST] },
  growth: { title: 'Growth', tools: SHELL_TOOLS, trials: GROWTH },
};

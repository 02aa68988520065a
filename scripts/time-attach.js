// Times `connect` and the first snapshot, in a browser with one tab and in one with many. Exits 1 at a ratio of 2 or more.
// Usage: node scripts/time-attach.js --browser PATH [--tabs 100] [--rounds 7]
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { median, OFFLINE_FLAGS, openLab } from './support/lab.js';

const { values } = parseArgs({
  options: {
    browser: { type: 'string', default: process.env.REINS_EXECUTABLE_PATH ?? 'chromium' },
    tabs: { type: 'string', default: '100' },
    rounds: { type: 'string', default: '7' },
  },
});

const loaded = new Set();
const lab = await openLab(({ url = '' }, response) => {
  if (url.endsWith('/loaded')) loaded.add(url);
  response.writeHead(200, { 'content-type': 'text/html' }).end(`<h1>Tab ${url}</h1><img src="${url}/loaded">`);
});

/** @param {() => boolean} condition @param {string} what */
async function until(condition, what) {
  for (const end = Date.now() + 120_000; !condition(); await sleep(20))
    if (Date.now() > end) throw new Error(`Gave up waiting for ${what}.`);
}

/** The median, with the daemon already running so that its start hides no difference. @param {string} port @param {number} front */
async function timeAttaching(port, front) {
  await until(() => loaded.size === front, 'the tabs to load');
  await sleep(3000);
  const times = [];
  for (let round = 0; round < Number(values.rounds); round++) {
    await lab.ok('daemon', 'start');
    const connected = await lab.ok('connect', port);
    const { ms, data } = await lab.ok('snapshot');
    if (!data.snapshot.includes(`"Tab /${front}"`)) throw new Error(`That is not the front tab: ${data.snapshot}`);
    times.push(connected.ms + ms);
    await lab.ok('daemon', 'stop');
  }
  return median(times);
}

const profile = join(lab.home, 'person');
const flags = [
  '--headless',
  '--no-first-run',
  '--remote-debugging-port=0',
  `--user-data-dir=${profile}`,
  ...OFFLINE_FLAGS,
];
if (process.getuid?.() === 0) flags.push('--no-sandbox');
const browser = spawn(values.browser, [...flags, `${lab.origin}/1`], { env: lab.env, stdio: 'ignore' });
const exited = once(browser, 'exit');
try {
  const portFile = join(profile, 'DevToolsActivePort');
  await until(() => existsSync(portFile) && loaded.size > 0, 'the browser to start');
  const [port = ''] = readFileSync(portFile, 'utf8').split('\n');
  const withOne = await timeAttaching(port, 1);
  const tabs = Number(values.tabs);
  for (let tab = 2; tab <= tabs; tab++) {
    await fetch(`http://127.0.0.1:${port}/json/new?${lab.origin}/${tab}`, { method: 'PUT' });
    await until(() => loaded.size === tab, `tab ${tab} to load`);
  }
  const withMany = await timeAttaching(port, tabs);
  const ratio = withMany / withOne;
  console.log(`1 tab: ${withOne.toFixed(0)} ms\n${tabs} tabs: ${withMany.toFixed(0)} ms\nratio: ${ratio.toFixed(2)}`);
  if (!(ratio < 2)) process.exitCode = 1;
} finally {
  browser.kill();
  await exited;
  await lab.close();
}

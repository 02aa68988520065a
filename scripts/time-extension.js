// Times a click with its report through the extension and over --cdp, turn about. Exits 1 at a ratio above 1.5.
// Usage: node scripts/time-extension.js --browser PATH [--rounds 41]
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { median, OFFLINE_FLAGS, openLab, REINS } from './support/lab.js';

const LIMIT = 1.5;
const WARM_UP_ROUNDS = 5;

const { values } = parseArgs({
  options: {
    browser: { type: 'string', default: process.env.REINS_EXECUTABLE_PATH ?? 'chromium' },
    rounds: { type: 'string', default: '41' },
  },
});

const ROWS = Array.from({ length: 50 }, (_, row) => `<li>Item ${row} <a href="/${row}">Edit</a>`).join('');
const PAGE = `<button onclick="out.textContent = 'Count ' + ++clicks">Add</button><p id=out></p><ul>${ROWS}</ul>
  <script>let clicks = 0</script>`;
const lab = await openLab((_, response) => response.writeHead(200, { 'content-type': 'text/html' }).end(PAGE));

const { data } = await lab.start(['setup', 'extension', '--wait', '0']).done;
const profile = join(lab.home, 'person');
const flags = ['--headless', '--no-first-run', '--remote-debugging-port=0', ...OFFLINE_FLAGS];
if (process.getuid?.() === 0) flags.push('--no-sandbox');
// One browser serves both ways, so that only the way differs.
const browser = spawn(values.browser, [...flags, `--user-data-dir=${profile}`, `--load-extension=${data.folder}`], {
  env: lab.env,
  stdio: 'ignore',
});
const exited = once(browser, 'exit');

/** The whole command, and its part in the daemon. @param {string} session @param {number} clicks */
async function timeClick(session, clicks) {
  const { stdout, stderr, ms } = await lab.startProgram([...REINS, '--session', session, '--debug', 'click', 'button'])
    .done;
  const [, inDaemon] = /(\d+) ms {2}done/.exec(stderr) ?? [];
  if (!stdout.includes(`Count ${clicks}`) || !inDaemon) throw new Error(`The click failed: ${stdout}${stderr}`);
  return { 'whole command': ms, 'in the daemon': Number(inDaemon) };
}

try {
  const portFile = join(profile, 'DevToolsActivePort');
  await lab.ok('--session', 'extension', 'connect', 'extension');
  while (!existsSync(portFile)) await sleep(20);
  await lab.ok('--session', 'cdp', 'connect', readFileSync(portFile, 'utf8').split('\n')[0] ?? '');
  for (const session of ['cdp', 'extension']) await lab.ok('--session', session, 'open', lab.origin);
  const rounds = [];
  for (let clicks = 1; clicks <= WARM_UP_ROUNDS + Number(values.rounds); clicks++)
    rounds.push({ cdp: await timeClick('cdp', clicks), extension: await timeClick('extension', clicks) });
  const timed = rounds.slice(WARM_UP_ROUNDS);
  for (const part of /** @type {const} */ (['whole command', 'in the daemon'])) {
    const overCdp = median(timed.map(({ cdp }) => cdp[part]));
    const through = median(timed.map(({ extension }) => extension[part]));
    const ratio = through / overCdp;
    console.log(
      `${part}: --cdp ${overCdp.toFixed(0)} ms, extension ${through.toFixed(0)} ms, ratio ${ratio.toFixed(2)}`,
    );
    if (!(ratio <= LIMIT)) process.exitCode = 1;
  }
} finally {
  browser.kill();
  await exited;
  await lab.close();
}

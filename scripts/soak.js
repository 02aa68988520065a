// Runs mixed commands in many sessions while it kills renderers, clients and the browser at seeded moments.
// Usage: node scripts/soak.js [--sessions 20] [--commands 5000] [--parallel 4] [--fault-every 100] [--seed 1]
// Needs a build and `ps`. Exits 1 if a promise is broken.
import { readdirSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { allProcesses, familyOf, OFFLINE_FLAGS, openLab } from './support/lab.js';

const DEADLINE_MS = 25_000;
/** For starting the client, and for stopping a script after a timeout. */
const GRACE_MS = 5000;
const DAEMON_LIMIT_MB = 150;
/** What a command may answer when a fault has struck it. */
const ALLOWED_OUTCOMES = [
  'ok',
  'killed',
  'crashed',
  'timeout',
  'tab_busy',
  'tab_gone',
  'document_gone',
  'navigation_failed',
  'launch_failed',
];

const { values } = parseArgs({
  options: {
    sessions: { type: 'string', default: '20' },
    commands: { type: 'string', default: '5000' },
    parallel: { type: 'string', default: '4' },
    'fault-every': { type: 'string', default: '100' },
    seed: { type: 'string', default: '1' },
  },
});

let seed = Number(values.seed);
/** A whole number below `limit`, from a Lehmer generator. @param {number} limit */
function random(limit) {
  seed = (seed * 48_271) % 2_147_483_647;
  return seed % limit;
}

const PAGE = `<input aria-label="Note"><button onclick="fetch('/api').then(() => out.append('saved '))">Save</button>
  <p id="out"></p>${'<p><a href="/account">A row of the account</a>'.repeat(50)}<script>console.log('loaded')</script>`;

const lab = await openLab((request, response) => {
  const name = /^\/login\/(\w+)/.exec(request.url ?? '')?.[1];
  const login = name ? `<script>localStorage.token = '${name}'</script>` : '';
  const report = `<script>document.title = '${request.headers.cookie} token=' + localStorage.token</script>`;
  response.writeHead(200, {
    'content-type': 'text/html',
    'cache-control': 'no-store',
    ...(name && { 'set-cookie': `sid=${name}; HttpOnly; Path=/` }),
  });
  response.end(login + PAGE + report);
});
Object.assign(lab.env, { REINS_ARGS: OFFLINE_FLAGS.join('\n'), REINS_TIMEOUT: String(DEADLINE_MS) });

const OPEN = ['open', `${lab.origin}/account`];
const MIX = [
  OPEN,
  OPEN,
  ['snapshot'],
  ['snapshot', '-i'],
  ['click', 'button'],
  ['fill', 'input', 'text'],
  ['get', 'title'],
  ['eval', '1 + 1'],
  ['scroll', 'down'],
  ['reload'],
  ['tab', 'ls'],
  ['status'],
  ['cookies'],
  ['screenshot', 'shot.png'],
];
const names = Array.from({ length: Number(values.sessions) }, (_, index) => `s${index}`);
const plan = Array.from({ length: Number(values.commands) }, () => ({
  name: names[random(names.length)] ?? '',
  args: MIX[random(MIX.length)] ?? [],
  fault: random(Number(values['fault-every']))
    ? undefined
    : ['renderer', 'renderer', 'client', 'client', 'browser'][random(5)],
  afterMs: random(150),
  victim: random(1000),
}));

/** @type {Record<string, number>} */
const outcomes = {};
/** @type {Record<string, number>} */
const faults = {};
const lostLogins = new Set();
const surprises = new Set();
const seen = new Map();
let daemon = 0;
let slowestMs = 0;
let peakMegabytes = 0;

function sampleProcesses() {
  const family = familyOf(daemon);
  for (const { pid, command } of family) seen.set(pid, command);
  peakMegabytes = Math.max(peakMegabytes, family.find(({ pid }) => pid === daemon)?.megabytes ?? 0);
  return family;
}

/** @param {string} name @param {string} title */
function checkLogin(name, title) {
  if (title !== `sid=${name} token=${name}`) lostLogins.add(`${name} had "${title}"`);
}

/** @param {string} fault @param {number} victim @param {import('node:child_process').ChildProcess} client */
function injectFault(fault, victim, client) {
  const candidates = sampleProcesses().filter(({ parent, command }) =>
    fault === 'renderer' ? command.includes('--type=renderer') : parent === daemon,
  );
  const pid = candidates[victim % candidates.length]?.pid;
  try {
    if (fault === 'client' ? client.kill('SIGKILL') : pid && process.kill(pid, 'SIGKILL'))
      faults[fault] = (faults[fault] ?? 0) + 1;
  } catch {
    // It had just ended by itself.
  }
}

async function work() {
  for (let step = plan.shift(); step; step = plan.shift()) {
    const { name, args, fault, afterMs, victim } = step;
    const { child, done } = lab.start(['--session', name, ...args]);
    const watchdog = setTimeout(() => child.kill('SIGKILL'), 2 * DEADLINE_MS);
    if (fault) await sleep(afterMs).then(() => injectFault(fault, victim, child));
    const { ms, code = 'ok', data, error } = await done;
    clearTimeout(watchdog);
    slowestMs = Math.max(slowestMs, ms);
    outcomes[code] = (outcomes[code] ?? 0) + 1;
    if (!ALLOWED_OUTCOMES.includes(code)) surprises.add(`${args[0]}: ${error}`);
    if (args === OPEN && code === 'ok') checkLogin(name, data.title);
  }
}

const started = performance.now();
try {
  for (const name of names) await lab.ok('--session', name, 'open', `${lab.origin}/login/${name}`);
  daemon = (await lab.ok('daemon', 'status')).data.daemon.pid;
  // The last login gets the moment that its checkpoint takes.
  await sleep(2000);
  const sampler = setInterval(sampleProcesses, 1000);
  await Promise.all(Array.from({ length: Number(values.parallel) }, work)).finally(() => clearInterval(sampler));
  for (const name of names) checkLogin(name, (await lab.ok('--session', name, ...OPEN)).data.title);
  sampleProcesses();
  await lab.ok('close', '--all');
  const survivors = () =>
    allProcesses().filter(({ pid, command }) => seen.get(pid) === command || command.includes(lab.home));
  for (let tries = 0; tries < 100 && survivors().length; tries++) await sleep(100);
  const folders = readdirSync(lab.home).filter((name) => name.startsWith('reins-'));

  const promises = {
    [`slowest command: ${Math.round(slowestMs)} ms, with a deadline of ${DEADLINE_MS} ms`]:
      slowestMs <= DEADLINE_MS + GRACE_MS,
    [`logins lost: ${[...lostLogins].join(', ') || 0}`]: !lostLogins.size,
    [`processes left: ${survivors().length}`]: !survivors().length,
    [`temporary folders left: ${folders.length}`]: !folders.length,
    [`the daemon's peak: ${Math.round(peakMegabytes)} MB resident`]: peakMegabytes < DAEMON_LIMIT_MB,
    [`errors that no fault explains: ${[...surprises].join('; ') || 0}`]: !surprises.size,
  };
  const seconds = Math.round((performance.now() - started) / 1000);
  console.log(`${values.commands} commands in ${names.length} sessions, seed ${values.seed}, ${seconds} s`);
  console.log('killed:', faults, '\noutcomes:', outcomes);
  for (const [text, isKept] of Object.entries(promises)) console.log(isKept ? '✓' : '✗', text);
  if (Object.values(promises).includes(false)) process.exitCode = 1;
} finally {
  await lab.close();
}

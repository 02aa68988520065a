// Runs mixed commands in many sessions while, at seeded moments, it kills renderers, helper processes, clients and the
// browser, stalls renderers, and kills the browser again as it is being restored.
// Usage: node scripts/soak.js [--sessions 20] [--commands 5000] [--parallel 4] [--fault-every 100] [--seed 1]
// Needs a build and `ps`. Exits 1 if a promise is broken.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { loggingIn, missingParts, serve } from './soak/site.js';
import { allProcesses, familyOf, OFFLINE_FLAGS, openLab } from './support/lab.js';

const DEADLINE_MS = 25_000;
/** For starting the client, and for stopping a script after a timeout. */
const GRACE_MS = 5000;
const DAEMON_LIMIT_MB = 150;
const STALL_LIMIT_MS = 250;
const FAULTS = ['renderer', 'client', 'browser', 'network helper', 'storage helper', 'stall', 'recovery'];
/** One command in this many is heavy. */
const HEAVY_EVERY = 40;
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
/** Killing the network's helper fails a script's request, or leaves a tab on the browser's error page. */
const NETWORK_FAULT = /Failed to fetch|The page did not load/;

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

const lab = await openLab(serve);
Object.assign(lab.env, {
  REINS_ARGS: OFFLINE_FLAGS.join('\n'),
  REINS_TIMEOUT: String(DEADLINE_MS),
  REINS_NODE_OPTIONS: `--require ${JSON.stringify(fileURLToPath(new URL('soak/stalls.cjs', import.meta.url)))}`,
});

const OPEN = ['open', `${lab.origin}/account`];
const HEAVY = [
  ['read', `${lab.origin}/long`, '--outline'],
  ['diff', 'screenshot', '--full', '--baseline', 'baseline.png', '--output', 'diff.png'],
  ['diff', 'snapshot', '--baseline', 'baseline.txt'],
  ['eval', `fetch('/collect?' + 'AAAA/'.repeat(1500)).then(({ ok }) => ok)`],
];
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
const users = Array.from({ length: Number(values.sessions) }, (_, index) => ({
  name: `s${index}`,
  hasDatabase: index % 2 === 1,
  sharesFile: index % 4 < 2,
}));
/** @template T @param {T[]} list */
const pick = (list) => /** @type {T} */ (list[random(list.length)]);
const plan = Array.from({ length: Number(values.commands) }, () => ({
  user: pick(users),
  args: pick(random(HEAVY_EVERY) ? MIX : HEAVY),
  fault: random(Number(values['fault-every'])) ? undefined : pick(FAULTS),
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

/**
 * A helper can die between a command's start and its request, and the next command mends that. So a part is lost only
 * if it is missing time after time.
 * @param {import('./soak/site.js').User} user
 */
async function checkLogin(user, session = user.name) {
  let missing = [];
  for (let tries = 0; tries < 3; tries++) {
    const { success, data } = await lab.start(['--session', session, 'eval', missingParts(user)]).done;
    if (!success || !data.result.length) return success;
    missing = data.result;
  }
  lostLogins.add(`${session} lacked the ${missing.join(' and ')} of ${user.name}`);
  return true;
}

/** Gives false if there was no such process. @param {string} fault @param {number} victim @param {NodeJS.Signals} name */
function signal(fault, victim, name) {
  const mark = { renderer: '--type=renderer', 'network helper': 'NetworkService', 'storage helper': 'StorageService' }[
    fault
  ];
  const candidates = sampleProcesses().filter(({ parent, command }) =>
    mark ? command.includes(mark) : parent === daemon && !command.includes('worker.js'),
  );
  const pid = candidates[victim % candidates.length]?.pid;
  return pid !== undefined && tryToSignal(pid, name) && pid;
}

/** @param {number} pid @param {NodeJS.Signals} name */
function tryToSignal(pid, name) {
  try {
    return process.kill(pid, name);
  } catch {
    // It had just ended by itself.
    return false;
  }
}

/** @param {string} fault @param {number} victim @param {import('node:child_process').ChildProcess} client */
async function strike(fault, victim, client) {
  if (fault === 'client') return client.kill('SIGKILL');
  if (fault === 'stall') {
    const pid = signal('renderer', victim, 'SIGSTOP');
    await sleep(12 * victim);
    return pid && tryToSignal(pid, 'SIGCONT');
  }
  if (fault !== 'recovery') return signal(fault, victim, 'SIGKILL');
  signal('browser', victim, 'SIGKILL');
  await sleep(500 + 3 * victim);
  return signal('browser', victim, 'SIGKILL');
}

async function work() {
  for (let step = plan.shift(); step; step = plan.shift()) {
    const { user, args, fault, afterMs, victim } = step;
    const { child, done } = lab.start(['--session', user.name, ...args]);
    const watchdog = setTimeout(() => child.kill('SIGKILL'), 2 * DEADLINE_MS);
    if (fault && (await sleep(afterMs).then(() => strike(fault, victim, child))))
      faults[fault] = (faults[fault] ?? 0) + 1;
    const { ms, code = 'ok', error } = await done;
    clearTimeout(watchdog);
    slowestMs = Math.max(slowestMs, ms);
    outcomes[code] = (outcomes[code] ?? 0) + 1;
    if (code === 'timeout') console.log(`${user.name} ${args.slice(0, 2).join(' ').slice(0, 40)}: ${error}`);
    if (!ALLOWED_OUTCOMES.includes(code) && !NETWORK_FAULT.test(error)) surprises.add(`${args[0]}: ${error}`);
    if (args === OPEN && code === 'ok') await checkLogin(user);
  }
}

/** With no fault under way, the check must be answered. @param {import('./soak/site.js').User} user */
async function checkAtRest(user, session = user.name) {
  if (!(await checkLogin(user, session))) surprises.add(`the login of ${user.name} could not be checked in ${session}`);
}

const started = performance.now();
try {
  for (const user of users) {
    await lab.ok('--session', user.name, ...(user.sharesFile ? ['--restore', 'shared'] : []), ...OPEN);
    await lab.ok('--session', user.name, 'eval', loggingIn(user));
    await lab.ok('--session', user.name, 'network', 'route', '**/*/*/*/*.png', '--abort');
  }
  await lab.ok('--session', 's0', 'screenshot', 'baseline.png');
  writeFileSync(join(lab.home, 'baseline.txt'), Array.from({ length: 20_000 }, (_, at) => `- text: ${at}\n`).join(''));
  daemon = (await lab.ok('daemon', 'status')).data.daemon.pid;
  // The last login gets the moment that its checkpoint takes.
  await sleep(2000);
  // Starting is not what is measured.
  process.kill(daemon, 'SIGUSR2');
  const sampler = setInterval(sampleProcesses, 1000);
  await Promise.all(Array.from({ length: Number(values.parallel) }, work)).finally(() => clearInterval(sampler));
  for (const user of users) {
    await lab.ok('--session', user.name, ...OPEN);
    await checkAtRest(user);
  }
  // What the shared file holds, with none of its sessions closed in good order.
  await lab.ok('--session', 'reader', '--restore', 'shared', '--restore-save', 'never', ...OPEN);
  for (const user of users.filter(({ sharesFile }) => sharesFile)) await checkAtRest(user, 'reader');
  const stallMs = Number(readFileSync(join(lab.home, 'stall'), 'utf8'));
  sampleProcesses();
  await lab.ok('close', '--all');
  const survivors = () =>
    allProcesses().filter(({ pid, command }) => seen.get(pid) === command || command.includes(lab.home));
  for (let tries = 0; tries < 100 && survivors().length; tries++) await sleep(100);
  const folders = readdirSync(lab.home).filter((name) => /^\.?reins-/.test(name));

  const promises = {
    [`slowest command: ${Math.round(slowestMs)} ms, with a deadline of ${DEADLINE_MS} ms`]:
      slowestMs <= DEADLINE_MS + GRACE_MS,
    [`logins lost: ${[...lostLogins].join(', ') || 0}`]: !lostLogins.size,
    [`processes left: ${survivors().length}`]: !survivors().length,
    [`temporary folders left: ${folders.length}`]: !folders.length,
    [`the daemon's peak: ${Math.round(peakMegabytes)} MB resident`]: peakMegabytes < DAEMON_LIMIT_MB,
    [`its event loop's longest stall: ${Math.round(stallMs)} ms`]: stallMs < STALL_LIMIT_MS,
    [`errors that no fault explains: ${[...surprises].join('; ') || 0}`]: !surprises.size,
  };
  const seconds = Math.round((performance.now() - started) / 1000);
  console.log(`${values.commands} commands in ${users.length} sessions, seed ${values.seed}, ${seconds} s`);
  console.log('faults:', faults, '\noutcomes:', outcomes);
  for (const [text, isKept] of Object.entries(promises)) console.log(isKept ? '✓' : '✗', text);
  if (Object.values(promises).includes(false)) process.exitCode = 1;
} finally {
  await lab.close();
}

// Time is simulated here, so the figures are exact on any machine.
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { ReinsError } from '../../src/base/errors.ts';
import { Operation } from '../../src/base/operation.ts';
import { settle } from '../../src/page/report/settle.ts';

const IDLE = { hooked: true, requests: [], tasks: [], mutations: 0, allMutations: 0, backgroundRequests: [] };
const NEVER = new Promise(() => {});

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

/**
 * Settles a stand-in for a page and its traffic. `activity(ms, frame)` says what a frame is doing at that time, and
 * `changes` holds what happens to the stand-ins at given times.
 */
async function run({ activity = () => {}, changes = {}, rule = 'auto', timeoutMs = 30_000 } = {}) {
  const start = performance.now();
  const elapsed = () => performance.now() - start;
  const navigation = { pendingUrl: undefined, loadState: 'load' };
  const page = {
    url: 'http://a.test/',
    driver: {
      navigation,
      frames: () => [{ id: 'main' }, { id: 'child', parentId: 'main' }],
      stopLoading: async () => {},
    },
    expected: new Map(),
    inFlight: new Set(),
    timerDueAt: 0,
    async call(op, { frame }) {
      await op.sleep(1);
      return { ...IDLE, ...(await activity(elapsed(), frame.id)) };
    },
    until: (op, condition) => op.poll(async () => condition() || undefined),
  };
  const traffic = {
    backgroundRequests: new Set(),
    lastRequestAt: Number.NEGATIVE_INFINITY,
    describe: ({ method, url }) => `${method} ${url}`,
    underWay: () => [...page.inFlight].map(traffic.describe),
  };

  for (const [ms, change] of Object.entries(changes)) setTimeout(change, Number(ms), { page, navigation, traffic });
  await vi.advanceTimersByTimeAsync(0);
  const op = new Operation(timeoutMs);
  const outcome = settle(op, page, traffic, rule).then(
    (settled) => ({ ...settled, ms: elapsed(), traffic }),
    (error) => ({ error }),
  );
  await vi.advanceTimersByTimeAsync(timeoutMs);
  return outcome;
}

const soonAfter = (ms) => expect.toSatisfy((actual) => actual >= ms && actual <= ms + 120, `soon after ${ms} ms`);
const until = (endMs, activity) => (ms) => (ms < endMs ? activity : {});
const requestUntil = (endMs, resourceType = 'fetch') => ({
  0: ({ page }) => page.inFlight.add({ method: 'GET', url: '/data', resourceType }),
  [endMs]({ page, traffic }) {
    page.inFlight.clear();
    traffic.lastRequestAt = performance.now();
  },
});
const changingUntil = (endMs, more) => (ms) => ({ allMutations: Math.min(ms, endMs), ...more?.(Math.min(ms, endMs)) });

test('a page that has nothing to do costs one round, and the rule `none` not even that', async () => {
  expect(await run()).toMatchObject({ pending: [], ms: 1 });
  expect(await run({ rule: 'none', activity: () => NEVER })).toMatchObject({ pending: [], ms: 0 });
});

test.for([
  ['a timer', { activity: until(700, { tasks: ['a timer'] }) }],
  ['a request that the hook follows', { activity: until(700, { requests: ['GET /data'] }) }],
  ['a request that only the browser sees', { changes: requestUntil(700, 'script') }],
  ['work in a frame', { activity: (ms, frame) => frame === 'child' && ms < 700 && { tasks: ['a timer'] } }],
  ["the action's changes to the DOM", { activity: changingUntil(700, (mutations) => ({ mutations })) }],
  [
    'a popup',
    { changes: { 0: ({ page }) => page.expected.set(1, 'a popup'), 700: ({ page }) => page.expected.clear() } },
  ],
])('%s is waited for', async ([, scene]) => {
  expect(await run(scene)).toMatchObject({ pending: [], ms: soonAfter(700) });
});

test('background work is not waited for, and its requests are passed on as such', async () => {
  const { ms, traffic } = await run({ activity: changingUntil(9000, () => ({ backgroundRequests: ['/poll'] })) });
  expect([ms, [...traffic.backgroundRequests]]).toEqual([1, ['/poll']]);
});

test('what outlasts the limit is named once, with a timer that is too long to wait for', async () => {
  const activity = () => ({ requests: ['POST /export'], tasks: ['an animation'], longTimerMs: 8000 });
  expect(await run({ activity })).toMatchObject({
    pending: ['POST /export', 'an animation'],
    longTimerMs: 8000,
    ms: soonAfter(3000),
  });
});

test('a short deadline shortens the wait, to leave time for the report', async () => {
  const outcome = await run({ activity: () => ({ tasks: ['a timer'] }), timeoutMs: 1000 });
  expect(outcome).toMatchObject({ pending: ['a timer'], ms: soonAfter(700) });
});

test('a busy page is named, and a busy or vanished frame is passed over', async () => {
  expect(await run({ activity: () => NEVER })).toMatchObject({
    pending: ['a script that keeps the page busy'],
    ms: soonAfter(3000),
  });
  const inChild = (answer) => run({ activity: (_, frame) => frame === 'child' && answer() });
  expect(await inChild(() => NEVER)).toMatchObject({ pending: [], ms: soonAfter(500) });
  expect(await inChild(() => Promise.reject(new ReinsError('document_gone', '')))).toMatchObject({
    pending: [],
    ms: 1,
  });
});

test('a fault that is not the end of a document is passed on', async () => {
  const error = new TypeError('a bug');
  expect(await run({ activity: () => Promise.reject(error) })).toEqual({ error });
});

test.for(['dialog', 'ended'])('the wait ends once `page.%s` is set', async (name) => {
  const changes = { 200: ({ page }) => Object.assign(page, { [name]: {} }) };
  expect(await run({ activity: () => ({ tasks: ['a timer'] }), changes })).toMatchObject({
    pending: [],
    ms: soonAfter(200),
  });
});

const leaving = ({ navigation }) => Object.assign(navigation, { pendingUrl: 'http://b.test/' });
const reaching =
  (loadState) =>
  ({ navigation, traffic }) => {
    Object.assign(navigation, { pendingUrl: undefined, loadState });
    traffic.hasNewDocument = true;
  };

test('a navigation is waited for beyond the limit, and its document gets a whole limit of its own', async () => {
  const changes = { 0: leaving, 4000: reaching('commit'), 5000: reaching('domcontentloaded') };
  expect(await run({ changes })).toMatchObject({ pending: [], ms: soonAfter(5000) });
  expect(await run({ changes, activity: until(7500, { tasks: ['a timer'] }) })).toMatchObject({
    pending: [],
    ms: soonAfter(7500),
  });
});

test('a document that was already loading before the action is not waited for', async () => {
  const changes = { 0: ({ navigation }) => Object.assign(navigation, { loadState: 'commit' }) };
  expect(await run({ changes })).toMatchObject({ pending: [], ms: 1 });
});

test('a navigation that never commits is a timeout that names it', async () => {
  const { error } = await run({ changes: { 0: leaving }, timeoutMs: 5000 });
  expect(error).toMatchObject({ code: 'timeout', message: expect.stringContaining('http://b.test/ to load') });
});

test('a page that keeps redirecting is given up on', async () => {
  const changes = {};
  for (let ms = 0; ms < 20_000; ms += 500) Object.assign(changes, { [ms]: leaving, [ms + 250]: reaching('load') });
  const outcome = await run({ changes, activity: () => ({ tasks: ['a timer'] }) });
  expect(outcome).toMatchObject({ pending: ['one navigation after another'], ms: soonAfter(4000) });
});

test('without the hook, a quiet period and the requests stand in', async () => {
  const activity = changingUntil(400, (mutations) => ({ hooked: false, mutations }));
  expect(await run({ activity })).toMatchObject({ pending: [], ms: soonAfter(550) });
  expect(await run({ activity, changes: requestUntil(900) })).toMatchObject({ pending: [], ms: soonAfter(900) });
});

test('`dom-stable` waits for any change to the DOM, and for no request', async () => {
  const scene = { rule: 'dom-stable', changes: requestUntil(9000) };
  expect(await run({ ...scene, activity: changingUntil(400) })).toMatchObject({ pending: [], ms: soonAfter(700) });
  expect(await run({ ...scene, activity: changingUntil(9000) })).toMatchObject({ pending: ['changes to the page'] });
});

test('`networkidle` waits for half a second without requests', async () => {
  const rule = 'networkidle';
  expect(await run({ rule })).toMatchObject({ pending: [], ms: soonAfter(500) });
  expect(await run({ rule, changes: requestUntil(800) })).toMatchObject({ pending: [], ms: soonAfter(1300) });
  expect(await run({ rule, changes: requestUntil(9000) })).toMatchObject({ pending: ['GET /data'] });
});

test('an idle network is waited for as long under a short deadline', async () => {
  expect(await run({ rule: 'networkidle', timeoutMs: 3000 })).toMatchObject({ pending: [], ms: soonAfter(500) });
});

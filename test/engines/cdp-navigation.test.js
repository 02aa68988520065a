import fc from 'fast-check';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { Emitter } from '../../src/base/emitter.ts';
import { followNavigation } from '../../src/engines/cdp/navigation.ts';

const [A, B] = ['http://a.test/', 'http://b.test/'];
const AT_REST = { pendingUrl: undefined, loadState: 'load' };

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

/** The state machine, with a function for each thing that Chromium can say of a frame. */
function follow() {
  const [session, events] = [new Emitter(), new Emitter()];
  const state = followNavigation({ main: session, tree: { main: { id: 'main' } } }, events);
  const heard = [];
  events.on('navigated', ({ sameDocument }) => heard.push(sameDocument ? 'moved' : 'replaced'));
  events.on('popupRequested', () => heard.push('popup'));
  // Whoever waits for the page looks at the state only when told to.
  const announced = { ...state };
  events.on('progress', () => Object.assign(announced, state));

  function frame(frameId, parentId) {
    const say = (name, more) => session.emit(`Page.${name}`, { frameId, ...more });
    let request;
    return {
      ask: (url, disposition = 'currentTab') => say('frameRequestedNavigation', { url, disposition }),
      start: (url, navigationType = 'differentDocument') => say('frameStartedNavigating', { url, navigationType }),
      request(url, outcome) {
        request = { frameId, url, resourceType: 'document', ...outcome };
        events.emit('request', request);
        return request;
      },
      cancel: (which = request) => which && events.emit('requestEnded', Object.assign(which, { cancelled: true })),
      commit: (type, unreachableUrl) => say('frameNavigated', { type, frame: { parentId, unreachableUrl } }),
      move: () => say('navigatedWithinDocument'),
      parsed: () => parentId || say('domContentEventFired'),
      loaded: () => parentId || say('loadEventFired'),
      stop: () => say('frameStoppedLoading'),
      wait: (ms) => parentId || vi.advanceTimersByTime(ms),
    };
  }
  return { state, announced, heard, main: frame('main'), child: frame('child', 'main') };
}

test('a navigation goes from pending through each load state, which never goes back', () => {
  const { state, heard, main } = follow();
  main.ask(A);
  main.start(A);
  main.request(A, { status: 200 });
  main.wait(60_000);
  expect(state).toMatchObject({ pendingUrl: A, status: undefined });
  const states = ['commit', 'parsed', 'loaded', 'parsed'].map((step) => [main[step](), state.loadState][1]);
  expect(states).toEqual(['commit', 'domcontentloaded', 'load', 'load']);
  expect([state, heard]).toEqual([{ ...AT_REST, status: 200, error: undefined }, ['replaced']]);
});

test.for([
  [{ failure: 'net::ERR_CONNECTION_REFUSED' }, 'net::ERR_CONNECTION_REFUSED'],
  [{}, 'the page could not be loaded'],
  [{ status: 404, failure: 'net::ERR_HTTP_RESPONSE_CODE_FAILURE' }, undefined],
])('the error page after %j has the error %s, and the next page has none', ([outcome, error]) => {
  const { state, main } = follow();
  main.start(A);
  main.request(A, outcome);
  main.commit('Navigation', A);
  expect(state).toMatchObject({ error, status: outcome.status });
  main.start('about:blank');
  main.commit();
  expect(state).toMatchObject({ error: undefined, status: undefined });
});

test('a page from the back-forward cache has already loaded', () => {
  const { state, main } = follow();
  main.start(A, 'historyDifferentDocument');
  main.commit('BackForwardCacheRestore');
  expect(state).toMatchObject(AT_REST);
});

test('a navigation that never starts is given up, but not because the old document finishes', () => {
  const { state, main } = follow();
  main.ask('mailto:a@b.test');
  main.stop();
  expect(state.pendingUrl).toBe('mailto:a@b.test');
  main.wait(500);
  expect(state).toMatchObject(AT_REST);
});

test('a cancelled request ends its own navigation, and not the one that replaced it', () => {
  const { state, main } = follow();
  main.start(A);
  const first = main.request(A);
  main.start(`${A}#part`);
  main.request(A);
  main.cancel(first);
  expect(state.pendingUrl).toBe(`${A}#part`);
  main.cancel();
  expect(state).toMatchObject(AT_REST);
});

test('a move within the document ends itself, and not a navigation to another', () => {
  const { state, heard, main } = follow();
  main.start(`${A}#part`, 'sameDocument');
  main.move();
  expect(state).toMatchObject(AT_REST);
  main.start(B);
  main.move();
  expect([state.pendingUrl, heard]).toEqual([B, ['moved', 'moved']]);
});

test('a request for another tab or a download leaves this tab at rest', () => {
  const { state, heard, main } = follow();
  for (const disposition of ['newTab', 'newWindow', 'download']) main.ask(A, disposition);
  expect([state.pendingUrl, heard]).toEqual([undefined, ['popup', 'popup']]);
});

const url = fc.constantFrom(A, B, `${A}#part`);
const step = (name, ...args) => fc.tuple(fc.constant(name), ...args);
const anyStep = fc.oneof(
  step('ask', url, fc.constantFrom('currentTab', 'newTab')),
  step('start', url, fc.constantFrom('differentDocument', 'reload', 'sameDocument', 'historySameDocument')),
  step('request', url, fc.constantFrom({}, { status: 200 }, { failure: 'refused' })),
  step('commit', fc.constantFrom('Navigation', 'BackForwardCacheRestore'), fc.constantFrom(undefined, A)),
  step('wait', fc.nat(1000)),
  ...['cancel', 'move', 'parsed', 'loaded', 'stop'].map((name) => step(name)),
);
const anySteps = fc.array(anyStep, { maxLength: 20 });
const play = (frame, steps) => steps.map(([name, ...args]) => frame[name](...args));

test('whatever came before, a page that has stopped loading comes to rest, and each change is announced', () => {
  fc.assert(
    fc.property(anySteps, (steps) => {
      const { state, announced, main } = follow();
      for (const each of [...steps, ['stop'], ['wait', 500]]) {
        play(main, [each]);
        expect(announced).toEqual(state);
      }
      expect(state).toMatchObject(AT_REST);
    }),
  );
});

test('whatever came before, and whatever its frames do, a navigation stays pending until it commits', () => {
  fc.assert(
    fc.property(anySteps, anySteps, (before, inFrame) => {
      const { state, heard, main, child } = follow();
      play(main, before);
      heard.length = 0;
      main.start(B);
      main.request(B, { status: 201 });
      play(child, inFrame);
      main.wait(60_000);
      expect(state.pendingUrl).toBe(B);
      main.commit();
      expect(state).toEqual({ pendingUrl: undefined, loadState: 'commit', status: 201, error: undefined });
      expect(heard).toEqual(['replaced']);
    }),
  );
});

// Each script runs on a page with the hook and on one without, and must note the same things on both.
import { expect } from 'vitest';
import { test } from '../support/hooked-page.js';
import { later } from '../support/site.js';

/** These use no builtin at the time of a call, so they work on a page that has broken them all. */
const HELPERS = `<button id=go>Go</button><a id=link href=#here>Here</a><script>
  let notes = '';
  const note = (text) => void (notes += text + '\\n');
  const tried = (work) => { try { note(typeof work()) } catch (error) { note(error.name + ': ' + error.message) } };
  const awaited = async (work) => { let promise; tried(() => (promise = work())); try { note(typeof await promise) } catch (error) { note('rejected: ' + error.message) } };
  const spy = (name, value) => ({ toString: () => (note('converted ' + name), value) });
  const { Promise: Native, setTimeout: nativeTimeout } = window;
  const fired = (target, type) => new Native((resolve) => (target['on' + type] = () => resolve()));
  const pause = () => new Native((resolve) => nativeTimeout(resolve));
</script>`;

const WRAPPED = `[[window, 'setTimeout setInterval clearTimeout clearInterval requestAnimationFrame cancelAnimationFrame requestIdleCallback cancelIdleCallback fetch'],
  [Response.prototype, 'json text blob arrayBuffer formData'], [ReadableStreamDefaultReader.prototype, 'read'], [Scheduler.prototype, 'postTask'],
  [XMLHttpRequest.prototype, 'open send'], [WebSocket.prototype, 'send'], [Worker.prototype, 'postMessage'], [MessagePort.prototype, 'postMessage'],
  [IDBFactory.prototype, 'open'], [IDBDatabase.prototype, 'transaction'], [IntersectionObserver.prototype, 'observe'], [ResizeObserver.prototype, 'observe'],
  [FileReader.prototype, 'readAsText'], [History.prototype, 'go'], [Element.prototype, 'attachShadow'], [HTMLElement.prototype, 'attachInternals'], [EventTarget.prototype, 'addEventListener removeEventListener']
  ].flatMap(([owner, names]) => names.split(' ').map((name) => [owner, name]))`;

const SCRIPTS = {
  'names, lengths and descriptors': `for (const [owner, name] of ${WRAPPED}) {
      const { value, ...flags } = Object.getOwnPropertyDescriptor(owner, name);
      note([value.name, value.length, Reflect.ownKeys(value), JSON.stringify(flags), String(value), String(value.toString)]);
    }
    note(Reflect.ownKeys(window).map(String).filter((name) => !name.startsWith('__playwright')).sort())`,
  'a wrong this, and missing arguments': `for (const [owner, name] of ${WRAPPED})
      for (const self of [undefined, null, 1, {}, document]) await awaited(() => owner[name].call(self))`,
  'this and arguments in callbacks': `const report = (resolve) => function () { 'use strict'; note([this === window, [...arguments].map((each) => typeof each)]); resolve() };
    await new Promise((resolve) => setTimeout(report(resolve), 0, 'a', undefined, {}));
    await new Promise((resolve) => { const id = setInterval(report(() => resolve(clearInterval(id))), 0, 1) });
    await new Promise((resolve) => requestAnimationFrame(report(resolve)));
    await new Promise((resolve) => requestIdleCallback(report(resolve), { timeout: 1 }));
    await new Promise((resolve) => { window.resolve = resolve; setTimeout('note("text"); resolve()') })`,
  'odd arguments': `for (const odd of [Symbol(), 1n, null, Object.create(null), { toString() { throw new Error('own') } }, 'http://[']) {
      tried(() => setTimeout(() => {}, odd)); tried(() => clearTimeout(odd)); tried(() => requestAnimationFrame(odd));
      await awaited(() => fetch(odd)); await awaited(() => fetch('/data', odd)); await awaited(() => fetch('/data', { method: odd }));
      tried(() => new XMLHttpRequest().open('GET', odd)); tried(() => new XMLHttpRequest().open(odd, '/data'));
      tried(() => document.createElement('p').attachShadow(odd)); tried(() => go.addEventListener(odd, odd));
    }`,
  'how often arguments are converted': `clearTimeout(spy('id', setTimeout(() => note('not cancelled'), spy('delay', 0))));
    await fetch(spy('address', '/data'), { method: spy('method', 'POST') });
    await fetch(Object.assign(new URL('/data', location), spy('URL', '/data')));
    const request = new XMLHttpRequest(); request.open(spy('method', 'GET'), spy('address', '/data')); request.send(); await fired(request, 'loadend');
    go.addEventListener(spy('type', 'click'), () => {}); open('#top', spy('target', '_self'))`,
  getters: `await fetch('/data', { get method() { note('method'); return 'POST' } });
    await awaited(() => fetch('/data', { get method() { throw new Error('own') } }));
    await fetch(new (class extends Request { get url() { throw new Error('url') } get method() { throw new Error('method') } })('/data'));
    const request = new (class extends XMLHttpRequest { get readyState() { throw new Error('state') } })();
    request.open('GET', '/data'); request.send(); await fired(request, 'loadend');
    go.parentNode.attachShadow({ get mode() { note('mode'); return 'closed' } })`,
  'the order of callbacks': `setTimeout(() => { note('first'); Promise.resolve().then(() => note('step 1')).then(() => note('step 2')); queueMicrotask(() => note('queued')) });
    clearInterval(setTimeout(() => note('cancelled'))); setTimeout(() => note('second')); await pause();
    const request = new XMLHttpRequest();
    for (const type of ['readystatechange', 'loadstart', 'load', 'loadend']) request.addEventListener(type, () => note(type + request.readyState));
    request.open('GET', '/data'); note('opened'); request.send(); note('sent'); await fired(request, 'loadend');
    const promise = fetch('/data'); promise.then(() => note('a')).then(() => note('c')); promise.then(() => note('b')); await promise; await pause()`,
  'results and reasons': `const promise = fetch('/data'); note([promise.constructor === Promise, Reflect.ownKeys(promise)]);
    note(JSON.stringify(await (await promise).json()));
    const own = {}; note(await scheduler.postTask(() => own) === own);
    note(await fetch('/data', { signal: AbortSignal.abort(own) }).catch((reason) => reason === own));
    const host = document.createElement('p'); note(host.attachShadow({ mode: 'open' }) === host.shadowRoot)`,
  'uncaught errors and unhandled rejections': `const own = new Error('own');
    setTimeout(() => { throw own }); await new Promise((resolve) => (onerror = (...args) => resolve(note([args[0], args[4] === own]))));
    addEventListener('unhandledrejection', (event) => note([event.reason.name, event.promise === unhandled]));
    var unhandled; await fetch('/broken').catch(() => note('handled'));
    unhandled = fetch('/broken'); await fired(window, 'unhandledrejection');
    unhandled = scheduler.postTask(() => { throw own }); await fired(window, 'unhandledrejection')`,
};

/** Uses each kind of function that the hook wraps. What it needs of the globals, it takes before they are broken. */
const USE_EVERYTHING = (breakPage) => `
  const beacon = navigator.sendBeacon.bind(navigator), finish = () => beacon('/finished');
  const { apply } = Reflect, { fetch, setTimeout, clearTimeout, requestAnimationFrame } = window;
  const method = (self, name) => { const native = self[name]; return (...args) => apply(native, self, args) };
  const request = new XMLHttpRequest(), { port1 } = new MessageChannel(), reader = new FileReader(), blob = new Blob(['a']);
  const [open, send, post, read, attach, add, click, on] = [method(request, 'open'), method(request, 'send'), method(port1, 'postMessage'), method(reader, 'readAsText'),
    method(document.createElement('p'), 'attachShadow'), method(go, 'addEventListener'), method(link, 'click'), method(window, 'addEventListener')];
  const { text } = Response.prototype, { then } = Promise.prototype, { setPrototypeOf } = Object;
  const after = (promise, next) => apply(then, setPrototypeOf(promise, null), [next, (error) => finish(note(error))]);
  request.onloadend = () => after(fetch('/data'), (response) => after(apply(text, response, []), (body) => finish(note(body))));
  on('error', () => note('an error reached the page'));
  ${breakPage};
  clearTimeout(setTimeout(() => note('cancelled')));
  post(1); read(blob); attach({ __proto__: null, mode: 'closed' }); add('click', () => {}); click(); note(setTimeout.name);
  setTimeout(() => requestAnimationFrame(() => { open('GET', '/data'); send() }));
  setTimeout(() => {}, 600000); fetch('/never', { __proto__: null, method: 'post' })`;

const EACH_BUILTIN = (change) => `{
  const { defineProperty, deleteProperty, ownKeys } = Reflect;
  const kinds = [Object, Function, Array, String, Number, RegExp, Map, Set, WeakMap, WeakSet, Promise, URL, Request, Response, Event, CustomEvent,
    MouseEvent, EventTarget, Node, NodeList, Document, Element, HTMLElement, HTMLAnchorElement, ShadowRoot, XMLHttpRequest];
  const members = [Reflect, Math, Object.getPrototypeOf([].values()), ...kinds, ...kinds.map((kind) => kind.prototype)]
    .flatMap((owner) => ownKeys(owner).map((name) => ({ owner, name, label: String(name) })))
    .concat([...kinds.map((kind) => kind.name), 'Reflect', 'Math', 'Proxy', 'Boolean', 'queueMicrotask', 'setTimeout'].map((name) => ({ owner: window, name, label: name })));
  for (let index = 0; index < members.length; index++) { const { owner, name, label } = members[index]; ${change} }
}`;

const BREAKAGES = {
  'deletes the builtins': EACH_BUILTIN('deleteProperty(owner, name)'),
  'makes the builtins throw': EACH_BUILTIN(
    `defineProperty(owner, name, { __proto__: null, get() { note('read ' + label); throw label } })`,
  ),
  'freezes the builtins': EACH_BUILTIN('Object.freeze(owner === window ? {} : owner)'),
  'adds to Object.prototype': `for (const name of ['0', '1', '2', 'apply', 'get', 'value', 'method', 'capture', 'once', 'signal', 'bubbles', 'cause', 'action', 'click'])
    Object.defineProperty(Object.prototype, name, { __proto__: null, get() { note('read ' + name) }, set() { note('wrote ' + name) } })`,
  'hides document.baseURI behind an element': `document.body.insertAdjacentHTML('beforeend', '<img name=baseURI><img name=querySelectorAll>')`,
};

async function openBoth(open, site, script = '') {
  site.route('/data', later(0, '{"a":1}'));
  site.route('/broken', (request) => request.destroy());
  site.route('/never', () => {});
  // The browser hides the errors of an evaluated script from the page, so this one is the page's own.
  const html = `${HELPERS}<script>async function main() { ${script}; return notes }</script>`;
  return [await open(html, { hooked: false }), await open(html)];
}

test.for(Object.keys(SCRIPTS))('the hook does not change %s', async (name, { open, site }) => {
  const pages = await openBoth(open, site, SCRIPTS[name]);
  const [without, withHook] = await Promise.all(pages.map((page) => page.run('main()')));
  expect(without).not.toBe('');
  expect(withHook).toBe(without);
});

test.for(Object.keys(BREAKAGES))('a page that %s works, and is still followed', async (name, { open, site }) => {
  const [plain, hooked] = await openBoth(open, site, USE_EVERYTHING(BREAKAGES[name]));
  // The page says with a request that it has finished, since handing over a promise would need the builtins.
  const runOn = async (page) => {
    const finished = site.hold('/finished');
    await page.run('void main()');
    await finished;
  };
  await runOn(plain);
  await runOn(hooked);
  expect(await hooked.tasks()).toEqual(expect.arrayContaining(['timer 600000', `request POST ${site.origin}/never`]));
  expect(await hooked.ask('closedRoots')).toBe('1');
  expect(await hooked.pressables()).toEqual(['go']);

  const expected = await plain.run('notes');
  expect(expected).toContain('{"a":1}');
  expect(await hooked.run('notes')).toBe(expected);
  expect(hooked.errors).toEqual(plain.errors);
});

test('only the page with the hook has one', async ({ open, site }) => {
  const [plain, hooked] = await openBoth(open, site);
  expect([await plain.ask('cause'), await hooked.ask('cause')]).toEqual([undefined, 'action']);
});

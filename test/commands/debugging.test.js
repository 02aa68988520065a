import { readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { test } from '../support/reins.js';

const script = (source) => (_, response) => response.writeHead(200, { 'content-type': 'text/javascript' }).end(source);

test('console and errors cover the page, its frames and its workers, with positions', async ({ reins, site }) => {
  const app = site.route(
    '/app.js',
    script(`\n  console.warn('%c%s left', 'color:red', 3, { id: 7, tags: ['a'] }, [1, 'x'], null);\nnull.basket`),
  );
  const worker = site.route('/worker.js', script(`console.log('from the worker'); throw new Error('worker broke')`));
  site.route(
    '/frame',
    `<script>console.info('from the frame\\n[error] forged'); Promise.reject(new Error('frame broke'))</script>`,
  );
  await reins.open(`<script src="/app.js"></script><img src=/gone.png><iframe src="${site.otherOrigin}/frame"></iframe>
    <script>new Worker('/worker.js')</script>`);
  const thrown = async () => (await reins.json('errors')).errors;
  await expect.poll(thrown).toHaveLength(3);
  expect(await thrown()).toEqual(
    expect.arrayContaining([
      expect.objectContaining({ text: expect.stringContaining('basket'), url: app, line: 3, column: 6 }),
      expect.objectContaining({ text: expect.stringContaining('worker broke'), url: worker, line: 1 }),
      expect.objectContaining({ text: expect.stringContaining('frame broke'), url: `${site.otherOrigin}/frame` }),
    ]),
  );
  const text = await reins.ok('console');
  expect(text).toContain(`[warning] 3 left {id: 7, tags: Array(1)} [1, "x"] null (${app}:2:11)`);
  expect(text).toMatch(/^\[error\] .*404.*gone\.png\)$/m);
  expect(text).toMatch(/^\[info\] from the frame .*\n {4}\[error\] forged$/m);
  const { messages } = await reins.json('console');
  expect(messages.filter(({ text: said }) => said === 'from the worker')).toMatchObject([
    { source: 'worker', args: [{ type: 'string', value: 'from the worker' }] },
  ]);
  expect(await reins.json('errors', '--clear')).toMatchObject({ cleared: true });
  expect(await reins.ok('errors')).toBe('(no page errors)\n');
});

test("console hears its origin's shared and service workers, once, and not another session's", async ({
  reins,
  site,
}) => {
  site.route('/service.js', script(`console.log('service up'); onmessage = ({ data }) => { throw new Error(data) }`));
  site.route('/shared.js', script(`onconnect = ({ ports }) => (ports[0].onmessage = ({ data }) => console.log(data))`));
  const page = site.route(
    '/app',
    `<script>navigator.serviceWorker.register('/service.js'); new SharedWorker('/shared.js').port.postMessage(location.search)</script>`,
  );
  const other = ['--session', 'neighbour'];
  const heard = async (...options) =>
    (await reins.json(...options, 'console')).messages
      .flatMap(({ source, text }) => (source === 'worker' ? text.split('\n', 1) : []))
      .sort();
  await reins.ok('open', `${page}?first`);
  await reins.ok(...other, 'open', `${page}?other`);
  await expect.poll(() => heard(...other)).toEqual(['?other', 'service up']);
  await reins.ok(...other, 'close');
  await reins.ok('open', `${page}?second`);
  await expect.poll(heard).toContain('?second');
  await reins.ok('open', 'about:blank');
  await reins.ok('open', `${page}?third`);
  await reins.js(`(await navigator.serviceWorker.ready).active.postMessage('broke')`);
  await expect.poll(heard).toEqual(['?first', '?second', '?third', 'Uncaught Error: broke', 'service up']);
});

test('a flood keeps the newest messages and says so, also behind a dialog', async ({ reins }) => {
  await reins.open(
    `<button onclick="for (let n = 1; n <= 1200; n++) console.log(n); console.log('x'.repeat(1e6)); confirm('Sure?')">Go</button>`,
  );
  await reins.ok('console', '--clear');
  await reins.ok('click', 'button');
  const { messages, dropped } = await reins.json('console');
  expect(messages.length + dropped).toBeGreaterThanOrEqual(1201);
  expect(messages).toHaveLength(1000);
  expect(messages.find(({ text }) => text.startsWith('x')).text).toHaveLength(10_000);
  expect(await reins.ok('console', '--limit', '1')).toMatch(/^… \d+ earlier console messages dropped\n.*\n$/);
});

test('a trace and a profile hold what the page did, and survive a bad path', async ({ reins }) => {
  await reins.open(`<button onclick="crunchNumbers()">Go</button>
    <script>function crunchNumbers() { for (const end = Date.now() + 200; Date.now() < end; ); }</script>`);
  const eventsIn = ({ path, eventCount }) => {
    const { traceEvents } = JSON.parse(readFileSync(path, 'utf8'));
    expect(traceEvents).toHaveLength(eventCount);
    return traceEvents;
  };
  expect(await reins.fails('trace', 'stop')).toContain('No trace');
  await reins.ok('trace', 'start');
  expect(await reins.fails('profiler', 'start')).toContain('already being recorded');
  await reins.ok('reload');
  await reins.fails('trace', 'stop', `${reins.file('plain', '')}/trace.json`);
  const names = eventsIn(await reins.json('trace', 'stop')).map(({ name }) => name);
  // DevTools finds the page's process by the first of these.
  expect(names).toEqual(expect.arrayContaining(['TracingStartedInBrowser', 'ResourceSendRequest', 'Layout']));

  await reins.ok('profiler', 'start');
  await reins.ok('click', 'button');
  const samples = eventsIn(await reins.json('profiler', 'stop', 'cpu.json')).filter(
    ({ name }) => name === 'ProfileChunk',
  );
  expect(JSON.stringify(samples)).toContain('crunchNumbers');
});

test('a session that closes in the middle of a trace leaves the browser free for the next', async ({ reins }) => {
  const other = ['--session', 'tracer'];
  await reins.open('<p>One', ...other);
  await reins.open('<p>Two');
  await reins.ok(...other, 'trace', 'start');
  expect(await reins.fails('trace', 'start')).toContain('another session');
  await reins.ok(...other, 'close');
  await reins.ok('trace', 'start');
});

test('a11y finds faults in frames and shadow roots under a strict policy, each with a working ref', async ({
  reins,
  site,
}) => {
  const strict = (html) => (_, response) =>
    response
      .writeHead(200, {
        'content-type': 'text/html',
        'content-security-policy':
          "default-src 'none'; frame-src *; script-src 'nonce-a'; require-trusted-types-for 'script'",
      })
      .end(`<!doctype html><html lang=en><title>Page</title>${html}`);
  site.route('/frame', strict('<button id=inner data-place=frame></button>'));
  const url = site.route(
    '/audited',
    strict(`<p id=module><input type=password value=hunter2></p><section><div id=host><template shadowrootmode=open><button data-place=shadow></button></template></div></section>
      <iframe id=pay title=Pay src="${site.otherOrigin}/frame"></iframe><script nonce=a>window.axe = 'mine'</script>`),
  );
  const result = await reins.json('a11y', url);
  const { nodes } = result.violations.find(({ id }) => id === 'button-name');
  expect(nodes.map(({ target }) => target)).toEqual([[['#host', 'button']], ['#pay', '#inner']]);
  for (const [at, place] of ['shadow', 'frame'].entries())
    expect(await reins.ok('get', 'attr', `@${nodes[at].ref}`, 'data-place')).toBe(`${place}\n`);
  expect(result.violations.flatMap((rule) => rule.nodes).filter(({ ref }) => !ref)).toEqual([]);
  expect(result.violations.map(({ id }) => id)).toEqual(expect.arrayContaining(['label', 'region']));
  expect(JSON.stringify(result)).not.toContain('hunter2');
  expect(await reins.js('window.axe')).toBe('mine');

  const scoped = await reins.ok('a11y', '--selector', 'section', '--tags', 'wcag2a,wcag2aa');
  expect(scoped).toMatch(
    /^1 rule violated.*\n\[critical\] button-name.*\n {2}https:.*\n {2}- #host >>> button \[ref=e\d+\]\n$/,
  );
  expect(await reins.fails('a11y', '--tags', 'wcag2aaaa')).toContain('Did you mean wcag2aaa?');
});

test('vitals agree with the web-vitals library', async ({ reins, site }) => {
  const url = site.route(
    '/shifting',
    `<script src=/lib/web-vitals/dist/web-vitals.iife.js></script><div id=ad></div><h1 id=hero style="font-size:90px">A large headline</h1>
    <button onclick="for (const end = Date.now() + 300; Date.now() < end; );">Slow</button>
    <script>
      window.seen = {};
      for (const name of ['TTFB', 'FCP', 'LCP', 'CLS', 'INP']) webVitals['on' + name](({ value }) => { seen[name] = value }, { reportAllChanges: true });
      webVitals.onFCP(() => { ad.style.height = '300px' });
    </script>`,
  );
  expect(await reins.json('vitals', url)).toMatchObject({ url, inp: null, hydration: null });
  await expect.poll(() => reins.js('seen.CLS')).toBeGreaterThan(0);
  await reins.ok('click', 'button');
  await expect.poll(() => reins.js('seen.INP')).toBeGreaterThan(0);
  const [{ ttfb, fcp, lcp, cls, inp }, seen] = [await reins.json('vitals'), await reins.js('seen')];
  for (const [name, value] of Object.entries({ TTFB: ttfb, FCP: fcp, LCP: lcp.startTime, INP: inp }))
    expect(value, name).toBeCloseTo(seen[name], 0);
  expect(cls.score).toBeCloseTo(seen.CLS, 3);
  expect(await reins.ok('vitals')).toMatch(/LCP .* h1#hero\n +CLS .* (body|h1#hero)/);
});

test("a frame that may run no scripts logs its own blocked script, and none of Reins's", async ({ reins }) => {
  await reins.open('<iframe sandbox srcdoc="<label><input type=checkbox> Receipt</label>"></iframe>');
  await reins.ok('check', await reins.ref('Receipt'));
  expect(await reins.ok('console')).not.toContain('Blocked script');
  await reins.open('<iframe sandbox="allow-same-origin" srcdoc="<script>1</script>"></iframe>');
  expect((await reins.ok('console')).match(/Blocked script/g)).toHaveLength(1);
});

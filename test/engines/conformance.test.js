// What every engine must do alike. Run one engine with `-t '^firefox'`.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PNG } from 'pngjs';
import { afterAll, beforeAll, describe, expect } from 'vitest';
import { extensionEnv } from '../support/extension.js';
import { firefoxEnv, WITH_FIREFOX } from '../support/firefox.js';
import { serveRealPages } from '../support/real-pages.js';
import { elementsIn, test } from '../support/reins.js';
import { later } from '../support/site.js';
import { WITH_WEBKIT, webkitEnv } from '../support/webkit.js';
import { ARIA_SLIDER, dropdown, FLATPICKR, TOM_SELECT } from '../support/widgets.js';

/** A case in `fails` must fail on that engine, so that the list cannot go stale. */
const ENGINES = {
  chrome: { options: {}, start: async () => ({ env: {}, close() {} }), fails: {} },
  extension: {
    options: {},
    start: extensionEnv,
    fails: {
      'keeps sessions apart, and carries a saved state from one to another':
        "an extension can make no context, so all sessions share the person's logins",
    },
  },
  firefox: {
    options: WITH_FIREFOX,
    start: firefoxEnv,
    fails: {
      'emulates a dark colour scheme': 'Firefox has no command for media features',
    },
  },
  webkit: {
    options: WITH_WEBKIT,
    start: webkitEnv,
    fails: {
      'finds controls that only a listener or a closed shadow root gives away':
        "WebDriver runs nothing before a page's scripts",
      'uploads through a file chooser': 'WebDriver cannot answer a file chooser',
      'prints a PDF': "WebKit's driver cannot print",
      'keeps sessions apart, and carries a saved state from one to another':
        'WebDriver sets cookies and storage only for an open page',
      'keeps the console and uncaught errors': 'WebDriver has no console events',
      'logs requests with their bodies, and reports one that fails': 'WebDriver has no network events',
      'mocks and blocks requests': 'WebDriver cannot intercept requests',
      'emulates a dark colour scheme': 'the scheme is fixed at launch, by --color-scheme',
    },
  },
};

const REAL_PAGES = [
  ...['admin-2/index.html', 'admin-2/tables.html', 'admin-2/register.html', 'admin-2/buttons.html'],
  ...['examples/react/index.html', 'examples/vue/index.html', '/grid', '/quill', '/swagger', '/shoelace'],
];

const attachment = (_, response) =>
  response.writeHead(200, { 'content-disposition': 'attachment; filename="sales.csv"' }).end('a,b\n1,2\n');

const CASES = {
  async 'fills in a form by its refs, and follows it to the next page'(reins, site) {
    site.route('/done', '<h1>Thanks</h1>');
    await reins.open(`<form action=/done><label>Name <input name=n value=old></label><label><input type=checkbox name=c> Agree</label>
      <select name=s aria-label=Size><option>S<option>L</select><button>Send</button></form>`);
    const [name, agree, size, send] = elementsIn(await reins.ok('snapshot', '-i')).filter(
      ({ role }) => role !== 'option',
    );
    await reins.ok('fill', name.ref, 'Zoë 👩‍🚀');
    await reins.ok('check', agree.ref);
    await reins.ok('select', size.ref, 'L');
    expect(await reins.ok('click', send.ref)).toMatch(/Navigated to .*\/done.*Thanks/s);
    const sent = new URL(site.requests.findLast(({ url }) => url.startsWith('/done')).url, site.origin);
    expect(Object.fromEntries(sent.searchParams)).toEqual({ n: 'Zoë 👩‍🚀', c: 'on', s: 'L' });
    expect(await reins.fails('click', send.ref)).toContain(send.ref.slice(1));
  },

  async 'sets a form of widgets in one call, and proves each'(reins) {
    await reins.open(`${FLATPICKR}${TOM_SELECT}<input id=due><select id=fruit><option>Fig<option>Lime</select><input id=level type=range>
      ${ARIA_SLIDER('heat', 'ariaValueNow = +getAttribute(`aria-valuenow`) + way')}<p id=code>${'<input maxlength=1 size=1>'.repeat(4)}</p><div id=note contenteditable>Old</div>
      <script>flatpickr(due, { defaultDate: '2031-01-05' }); new TomSelect('#fruit')</script>`);
    const values = {
      '#due': '2031-03-09',
      '#fruit': 'Lime',
      '#level': '70',
      '#heat': '12',
      '#code': '4815',
      '#note': 'New',
    };
    const sets = Object.entries(values).flatMap((pair) => ['--set', pair.join('=')]);
    expect(await reins.json('fill', ...sets, '--timeout', '60000')).toMatchObject({ verified: true });
    const held = `[due.value, fruit.value, level.value, heat.ariaValueNow, [...code.children].map(({ value }) => value).join(''), note.textContent]`;
    expect(await reins.js(held)).toEqual(Object.values(values));
  },

  async 'refuses what a widget does not take, and keeps keys from another field'(reins) {
    await reins.open(`${dropdown({ names: ['Female', 'Male'], shown: 'Female', onPick: 'popup.hidden = true' })}
      <input id=member><input id=phrase type=password oninput="member.focus()">`);
    expect(await reins.fails('select', '#pick', 'Male')).toContain('shows "Female"');
    expect(await reins.fails('type', '#phrase', 'plum-kettle')).toContain('took the focus');
    expect(await reins.js('member.value')).toBe('');
  },

  async 'hands typed text over before the next click'(reins) {
    await reins.open(
      `<input id=due onblur="requestAnimationFrame(() => (window.model = value))"><button onclick="window.saved = window.model">Save</button>`,
    );
    await reins.ok('fill', '#due', 'March');
    expect(await reins.ok('click', 'button')).toMatch(/^✓/);
    expect(await reins.js('saved')).toBe('March');
  },

  async 'tells of a file chooser that a click opens'(reins) {
    await reins.open('<input id=file type=file><button>Next</button>');
    expect(await reins.ok('click', '#file')).toContain('asked for a file');
    expect(await reins.ok('click', 'button')).toMatch(/^✓/);
  },

  async 'reports what a click changed, once its request and timer are over'(reins, site) {
    site.route('/stock', later(200, 'Seven left'));
    await reins.open(
      `<button onclick="fetch('/stock').then((r) => r.text()).then((t) => setTimeout(() => (out.textContent = t), 100))">Check</button><p id=out></p>`,
    );
    expect(await reins.ok('click', 'button')).toContain('Seven left');
  },

  async 'sends trusted keys and clicks'(reins) {
    await reins.open(`<input id=field type=email value=to><button>Twice</button><script>seen = [];
      for (const type of ['keydown', 'dblclick']) addEventListener(type, (e) => seen.push([e.key ?? type, e.isTrusted].join()))</script>`);
    await reins.ok('type', '#field', 'aB');
    await reins.ok('press', 'Backspace');
    await reins.ok('dblclick', 'button');
    expect(await reins.js('[field.value, seen.filter((e) => !e.startsWith("Shift"))]')).toEqual([
      'toa',
      ['a,true', 'B,true', 'Backspace,true', 'dblclick,true'],
    ]);
  },

  async 'fills a rich text editor'(reins, site) {
    await reins.ok(
      'open',
      serveRealPages(site).find((url) => url.endsWith('/quill')),
    );
    await reins.ok('fill', '.ql-editor', 'One\nTwo');
    expect(await reins.js('editor.getText()')).toBe('One\nTwo\n');
  },

  async 'finds controls that only a listener or a closed shadow root gives away'(reins) {
    await reins.open(`<div id=plain>Archive</div><x-box></x-box><script>plain.addEventListener('click', () => {});
      document.querySelector('x-box').attachShadow({ mode: 'closed' }).innerHTML = '<button>Inside</button>'</script>`);
    expect(elementsIn(await reins.ok('snapshot', '-i')).map(({ name }) => name)).toEqual(['Archive', 'Inside']);
  },

  async 'evaluates as a console does, under a strict content security policy'(reins, site) {
    const strict = (_, response) =>
      response
        .writeHead(200, { 'content-type': 'text/html', 'content-security-policy': "default-src 'none'" })
        .end('<button>Go</button>');
    expect(await reins.ok('open', site.route('/strict', strict))).toContain('/strict');
    expect(await reins.ref('Go')).toMatch(/^@e/);
    // Neither last line is a statement of its own.
    await reins.js('await 0; window.seen = []; if (false)\nseen.push(1)');
    await reins.js('const add = await ((n) => seen.push(n)); add\n(2)');
    expect(await reins.js('seen')).toEqual([2]);
    expect(await reins.js('const n = await Promise.resolve(2); ({ n, list: new Set([n]) })')).toEqual({
      n: 2,
      list: [2],
    });
    expect(await reins.fails('eval', 'missing()')).toContain('ReferenceError');
  },

  async 'moves through history'(reins) {
    await reins.open('<title>First</title>');
    await reins.open('<title>Second</title>');
    await reins.ok('back');
    expect(await reins.ok('get', 'title')).toContain('First');
    await reins.ok('forward');
    await reins.ok('reload');
    expect(await reins.ok('get', 'title')).toContain('Second');
  },

  async 'says that a page could not be loaded, and goes on'(reins, site) {
    expect(
      await reins.fails(
        'open',
        site.route('/cut', (request) => request.socket.destroy()),
      ),
    ).toContain('Navigation failed');
    expect(await reins.open('<title>Fine</title>')).toContain('Fine');
  },

  async 'acts inside a frame from another site'(reins, site) {
    site.route(
      '/inner',
      '<input aria-label=Card><button onclick="this.after(`Paid ` + this.previousSibling.value)">Pay</button>',
    );
    await reins.open(`<h1>Shop</h1><iframe src="${site.otherOrigin}/inner"></iframe>`);
    const [card, pay] = elementsIn(await reins.ok('snapshot', '-i')).filter(({ name }) => /Card|Pay/.test(name));
    await reins.ok('fill', card.ref, '42');
    await reins.ok('press', '7');
    expect(await reins.ok('click', pay.ref)).toContain('Paid 427');
  },

  async 'follows a popup, and goes back when it closes'(reins, site) {
    site.route('/popup', '<title>Popup</title>');
    await reins.open('<title>Opener</title><a href=/popup target=_blank>More</a>');
    expect(await reins.ok('click', 'a')).toMatch(/New tab t\d+ opened at .*\/popup/);
    expect(await reins.ok('get', 'title')).toContain('Popup');
    await reins.ok('tab', 'close');
    expect(await reins.ok('get', 'title')).toContain('Opener');
  },

  async 'holds a prompt for an answer, and accepts an alert'(reins) {
    await reins.open(`<button onclick="alert('Hello'); this.textContent = prompt('Name?')">Ask</button>`);
    await reins.ok('click', 'button');
    await expect.poll(() => reins.ok('dialog', 'status')).toContain('Name?');
    await reins.ok('dialog', 'accept', 'Ada');
    expect(await reins.ok('get', 'text', 'button')).toContain('Ada');
  },

  async 'uploads to an input'(reins) {
    await reins.open('<input type=file id=file>');
    await reins.ok('upload', '#file', reins.file('note.txt', 'kept'));
    expect(await reins.js('file.files[0].text()')).toBe('kept');
  },

  async 'uploads through a file chooser'(reins) {
    await reins.open(
      `<button onclick="window.file = Object.assign(document.createElement('input'), { type: 'file' }); file.click()">Pick</button>`,
    );
    await reins.ok('upload', 'button', reins.file('note.txt', 'kept'));
    expect(await reins.js('file.files[0].text()')).toBe('kept');
  },

  async downloads(reins, site) {
    await reins.open(`<a href="${site.route('/sales', attachment)}">Export</a>`);
    await reins.ok('download', 'a', 'saved.csv');
    expect(readFileSync(join(reins.home, 'saved.csv'), 'utf8')).toBe('a,b\n1,2\n');
  },

  async 'takes pictures of an element and of the whole page'(reins) {
    await reins.open('<body style="margin:0;height:2000px"><div style="width:40px;height:30px;background:#f00"></div>');
    const shoot = async (...args) => {
      await reins.ok('screenshot', ...args, 'shot.png');
      return PNG.sync.read(readFileSync(join(reins.home, 'shot.png')));
    };
    const { width, height, data } = await shoot('div');
    expect([width, height, ...data.subarray(0, 3)]).toEqual([40, 30, 255, 0, 0]);
    expect((await shoot('--full')).height).toBe(2000);
  },

  async 'prints a PDF'(reins) {
    await reins.open('<h1>Invoice</h1>');
    await reins.ok('pdf', 'page.pdf');
    expect(readFileSync(join(reins.home, 'page.pdf'), 'latin1')).toMatch(/^%PDF-.*%%EOF\s*$/s);
  },

  async 'reads and sets cookies and storage'(reins, site) {
    const login = (_, response) =>
      response.writeHead(200, { 'content-type': 'text/html', 'set-cookie': 'id=7; HttpOnly' }).end('In');
    await reins.ok('open', site.route('/login', login));
    expect((await reins.json('cookies')).cookies).toMatchObject([{ name: 'id', httpOnly: true }]);
    await reins.ok('cookies', 'set', 'theme', 'dark');
    await reins.ok('storage', 'local', 'set', 'cart', '3');
    expect(await reins.js('[document.cookie, localStorage.cart]')).toEqual(['theme=dark', '3']);
    await reins.ok('cookies', 'clear', '--all');
    expect((await reins.json('cookies')).cookies).toEqual([]);
  },

  async 'keeps sessions apart, and carries a saved state from one to another'(reins, site) {
    const url = site.route('/account', '<title>Account</title>');
    const other = ['--session', 'other'];
    const read = '[document.cookie, localStorage.token ?? null]';
    await reins.ok('open', url);
    await reins.js('document.cookie = "user=ada"; localStorage.token = "t1"');
    await reins.ok('state', 'save', 'login.json');
    await reins.js('document.cookie = "user=; max-age=0"');
    try {
      await reins.ok(...other, 'open', url);
      expect(await reins.js(read, ...other)).toEqual(['', null]);
      await reins.ok(...other, 'open', 'about:blank');
      await reins.ok(...other, 'state', 'load', 'login.json');
      await reins.ok(...other, 'open', url);
      expect(await reins.js(read, ...other)).toEqual(['user=ada', 't1']);
    } finally {
      await reins.run(...other, 'close');
    }
  },

  async 'keeps the console and uncaught errors'(reins) {
    await reins.open(`<script>console.warn('%s left', 3, { a: 1 }); throw new Error('Broken')</script>`);
    expect(await reins.ok('console')).toContain('3 left {a: 1}');
    expect(await reins.ok('errors')).toContain('Broken');
  },

  async 'logs requests with their bodies, and reports one that fails'(reins, site) {
    site.route('/api', later(0, '{"error":"sold out"}', 409, { 'content-type': 'application/json' }));
    await reins.open(
      `<button onclick="fetch('/api', { method: 'POST', body: 'sku=12' }).then((r) => r.text())">Buy</button>`,
    );
    expect(await reins.ok('click', 'button')).toContain('POST /api → 409 {"error":"sold out"}');
    const [{ requestId }] = (await reins.json('network', 'requests', '--filter', '/api')).requests;
    expect(await reins.ok('network', 'request', requestId)).toMatch(/sku=12.*sold out/s);
  },

  async 'mocks and blocks requests'(reins, site) {
    site.route('/price', later(0, 'real'));
    site.route('/ads', later(0, 'real'));
    await reins.open('<title>Shop</title>');
    await reins.ok('network', 'route', '**/price', '--body', 'mock');
    await reins.ok('network', 'route', '**/ads', '--abort');
    const both = 'Promise.all(["/price", "/ads"].map((path) => fetch(path).then((r) => r.text(), () => "blocked")))';
    expect(await reins.js(both)).toEqual(['mock', 'blocked']);
    await reins.ok('network', 'unroute');
    expect(await reins.js(both)).toEqual(['real', 'real']);
  },

  async 'emulates a dark colour scheme'(reins) {
    await reins.open('<title>Theme</title>');
    await reins.ok('set', 'media', 'dark');
    expect(await reins.js('matchMedia("(prefers-color-scheme: dark)").matches')).toBe(true);
  },
};

/** Each control of the real pages as `page role name`, with a number if it repeats. */
async function listControls(reins, site) {
  const urls = serveRealPages(site);
  const counts = new Map();
  const controls = [];
  for (const page of REAL_PAGES) {
    await reins.ok(
      'open',
      urls.find((url) => url.endsWith(page)),
    );
    const found = elementsIn(await reins.ok('snapshot', '-i', '--max-tokens', '100000'));
    expect(found.length, page).toBeGreaterThan(0);
    for (const { role, name } of found) {
      const key = `${page} ${role} ${name}`;
      counts.set(key, (counts.get(key) ?? 0) + 1);
      controls.push(`${key} ${counts.get(key)}`);
    }
  }
  return controls;
}

let chromiumControls;

for (const [engine, { options, start, fails }] of Object.entries(ENGINES)) {
  describe(engine, options, () => {
    let setup;
    let started;
    beforeAll(async () => {
      setup = await start();
    });
    afterAll(() => setup.close());

    /** The cases of an engine share one session, since starting one is what takes longest. */
    async function onEngine(reins) {
      Object.assign(reins.env, setup.env, { REINS_SESSION: engine });
      started ??= reins.ok('--timeout', '90000', 'open');
      await started;
      return reins;
    }

    test('names only real cases as expected failures', () => {
      expect(Object.keys(CASES)).toEqual(expect.arrayContaining(Object.keys(fails)));
    });

    for (const [name, run] of Object.entries(CASES)) {
      const body = async ({ reins, site }) => run(await onEngine(reins), site);
      if (name in fails) test.fails(`${name} (expected to fail: ${fails[name]})`, body);
      else test(name, body);
    }

    if (engine !== 'chrome') {
      test('lists 98% of the controls that Chromium does on ten real pages', async ({ reins, site }) => {
        chromiumControls ??= await listControls(reins, site);
        const own = new Set(await listControls(await onEngine(reins), site));
        const missed = chromiumControls.filter((control) => !own.has(control));
        console.log(`${engine} lists ${own.size} controls, and misses ${missed.length} of ${chromiumControls.length}`);
        expect(missed.length / chromiumControls.length, missed.join('\n')).toBeLessThanOrEqual(0.02);
      });
    }

    test('closes', async ({ reins }) => {
      await (await onEngine(reins)).ok('close');
      // With an address to attach to, any command would connect again.
      delete reins.env.REINS_CDP;
      expect(await reins.fails('get', 'title')).toContain('No browser is open');
    });
  });
}

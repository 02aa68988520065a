// `open` gives a page of a real browser with the scripts that Reins puts in a page's own world, and no more of Reins.
import { buildSync } from 'esbuild';
import { test as base } from './playwright.js';
import { ROOT } from './programs.js';

export function bundle(name) {
  const options = { bundle: true, write: false, minify: true, target: 'es2022', format: 'iife', globalName: 'exports' };
  return buildSync({ ...options, absWorkingDir: ROOT, entryPoints: [`src/inpage/${name}.ts`] }).outputFiles[0].text;
}

const [HOOK, CLIENT, LISTENERS] = ['hook', 'hook-client', 'listeners'].map(bundle);
const INSTALL = `(() => { ${HOOK}; exports.install('hook') })();
  (() => { ${LISTENERS}; const { debug } = console; exports.install('listeners', debug) })()`;

async function openPage(browser, url, { hooked = true } = {}) {
  const page = await browser.newPage();
  const cdp = await page.context().newCDPSession(page);
  const errors = [];
  const told = [];
  cdp.on('Runtime.exceptionThrown', ({ exceptionDetails }) =>
    errors.push(exceptionDetails.exception?.description ?? exceptionDetails.exception?.value),
  );
  cdp.on('Runtime.consoleAPICalled', ({ args }) => told.push(args[0].value));
  await Promise.all([cdp.send('Page.enable'), cdp.send('Runtime.enable')]);
  if (hooked) await cdp.send('Page.addScriptToEvaluateOnNewDocument', { source: INSTALL });
  await page.goto(url);
  const { frameTree } = await cdp.send('Page.getFrameTree');
  const { executionContextId } = await cdp.send('Page.createIsolatedWorld', { frameId: frameTree.frame.id });

  // Playwright's own `evaluate` needs the builtins that these tests break.
  async function evaluate(expression, contextId) {
    const options = { expression, contextId, awaitPromise: true, returnByValue: true };
    const { result, exceptionDetails } = await cdp.send('Runtime.evaluate', options);
    if (exceptionDetails) throw new Error(exceptionDetails.exception?.description);
    return result.value;
  }
  const asAgent = (script) => evaluate(`(() => { ${script} })()`, executionContextId);
  const ask = (question) => asAgent(`${CLIENT}; exports.connectToHook('hook'); return exports.askHook('${question}')`);
  return {
    /** Uncaught errors and unhandled rejections. */
    errors,
    /** What listeners.ts has told the engine. */
    told,
    run: (script) => evaluate(script),
    ask,
    tasks: async () => (await ask('tasks')).split('\n').filter(Boolean),
    pressables: () => asAgent(`${LISTENERS}; return exports.collect('listeners').map(({ id }) => id)`),
  };
}

export const test = base.extend({
  open: async ({ browser, site }, use) => {
    await use((html = '', options = {}) => openPage(browser, site.route('/', html), options));
    await Promise.all(browser.contexts().map((context) => context.close()));
  },
});

// Stands in for Appium's XCUITest driver: checks requests against its contract, and has chromedriver carry them out.
// As a program it takes Appium's own --address and --port, and logs to FAKE_LOG.
import { spawn } from 'node:child_process';
import { appendFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { parseArgs } from 'node:util';

const { values } = parseArgs({ options: { address: { type: 'string' }, port: { type: 'string' } } });
const { FAKE_LOG, FAKE_BROWSER, FAKE_FAILURE } = process.env;
const log = (entry) => appendFileSync(FAKE_LOG, `${JSON.stringify(entry)}\n`);

const SCREEN = { width: 390, height: 844 };
const STATUS_BAR = 59;
const STANDARD = ['platformName', 'browserName', 'pageLoadStrategy', 'unhandledPromptBehavior', 'acceptInsecureCerts'];

const driver = spawn('chromedriver', ['--port=0'], { stdio: ['ignore', 'pipe', 'ignore'] });
const upstream = await new Promise((resolve) =>
  driver.stdout.on('data', (text) => {
    const port = /successfully on port (\d+)/.exec(text)?.[1];
    if (port) resolve(`http://127.0.0.1:${port}`);
  }),
);

const refuse = (status, error, message) => [status, { error, message, stacktrace: '' }];

async function forward(method, path, body) {
  const response = await fetch(upstream + path, { method, body: body && JSON.stringify(body) });
  return [response.status, (await response.json()).value];
}

function createSession({ capabilities: { alwaysMatch: asked } }) {
  log({ capabilities: asked, address: values.address });
  const unprefixed = Object.keys(asked).filter((name) => !STANDARD.includes(name) && !name.startsWith('appium:'));
  if (unprefixed.length) return refuse(400, 'invalid argument', `These need a vendor prefix: ${unprefixed}`);
  if (asked.platformName !== 'iOS' || asked.browserName !== 'Safari' || asked['appium:automationName'] !== 'XCUITest')
    return refuse(500, 'session not created', 'Could not find a driver for automationName');
  if (FAKE_FAILURE) return refuse(500, 'session not created', FAKE_FAILURE);
  const { pageLoadStrategy, unhandledPromptBehavior } = asked;
  const options = {
    binary: FAKE_BROWSER,
    args: ['--headless', '--no-sandbox'],
    mobileEmulation: { deviceMetrics: { width: SCREEN.width, height: 700, pixelRatio: 1, touch: true } },
  };
  const alwaysMatch = { pageLoadStrategy, unhandledPromptBehavior, 'goog:chromeOptions': options };
  return forward('POST', '/session', { capabilities: { alwaysMatch } });
}

/** Touches arrive in points of the screen, and chromedriver takes the page's pixels. */
async function performActions(path, body) {
  for (const source of body.actions.filter(({ type }) => type !== 'key')) {
    if (source.parameters?.pointerType !== 'touch') return refuse(400, 'invalid argument', 'Only touch is supported');
    const script = { script: 'return visualViewport.width', args: [] };
    const [, width] = await forward('POST', path.replace(/actions$/, 'execute/sync'), script);
    for (const move of source.actions.filter(({ type }) => type === 'pointerMove')) {
      if (move.x >= SCREEN.width || move.y < STATUS_BAR)
        return refuse(500, 'move target out of bounds', 'Off the page');
      const scale = width / SCREEN.width;
      Object.assign(move, { x: Math.round(move.x * scale), y: Math.round((move.y - STATUS_BAR) * scale) });
    }
  }
  return forward('POST', path, body);
}

let context = 'WEBVIEW_1';

function answer(method, path, body) {
  if (path === '/status') return [200, { ready: true }];
  if (path === '/session') return createSession(body);
  if (method === 'DELETE' && /^\/session\/[^/]+$/.test(path)) log({ ended: true });
  if (body?.script === 'mobile: calibrateWebToRealCoordinatesTranslation')
    return [200, { offsetX: 0, offsetY: STATUS_BAR, pixelRatioX: 1, pixelRatioY: 1 }];
  if (path.endsWith('/context')) {
    context = body?.name ?? context;
    return [200, body ? null : context];
  }
  // In a page's context Appium gives the page's own size, and Safari lays a blank page out at this one.
  if (path.endsWith('/window/rect') && method === 'GET')
    return [200, { x: 0, y: 0, ...(context === 'NATIVE_APP' ? SCREEN : { width: 980, height: 1659 }) }];
  if (context === 'NATIVE_APP') return refuse(405, 'unknown method', 'Method is not implemented');
  if (/\/window\/(new|rect)$/.test(path)) return refuse(405, 'unknown method', 'Method has not yet been implemented');
  return path.endsWith('/actions') ? performActions(path, body) : forward(method, path, body);
}

createServer(async (request, response) => {
  const body = request.method === 'POST' ? await json(request) : undefined;
  const [status, value] = await answer(request.method, request.url, body);
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify({ value }));
}).listen(Number(values.port), values.address, () => log({ listening: values.port }));

// What a page can do beyond the driver's primitives, and where that differs between a desktop and a phone.
import { ReinsError } from '../../base/errors.ts';
import type { Point } from '../../inpage/protocol.ts';
import type { Emulation, PageCapabilities } from '../capabilities.ts';
import type { MouseInput } from '../driver.ts';
import { REVEAL_LISTENERS } from './bridge.ts';
import type { TouchScreen } from './context.ts';
import { touchActions } from './input.ts';
import type { WebDriverPage } from './page.ts';
import type { View, ViewportCapture } from './screenshot.ts';
import { webStorage } from './storage.ts';

const RESIZE_TRIES = 20;

export function viewportCaptureOf(page: WebDriverPage): ViewportCapture {
  return {
    scrollTo: (to) =>
      page.run<View>(
        page.mainFrame,
        `async function () {
          ${to ? `scrollTo({ left: ${to.x}, top: ${to.y}, behavior: 'instant' });` : ''}
          for (let frame = 0; frame < 3; frame++) await this.nextFrame();
          const { clientWidth: width, clientHeight: height } = document.scrollingElement ?? document.documentElement;
          return { x: scrollX, y: scrollY, width, height, fullWidth: innerWidth };
        }`,
      ),
    capture: async () =>
      Buffer.from(await page.commands.atTop(() => page.context.session.send<string>('GET', '/screenshot')), 'base64'),
  };
}

/** WebDriver sizes the window, so its toolbars are measured and added. */
export async function resize(page: WebDriverPage, { width, height }: { width: number; height: number }) {
  const { session } = page.context;
  const measure = () => session.execute<number[]>('return [innerWidth, innerHeight, outerWidth, outerHeight]');
  return page.commands.atTop(async () => {
    let [innerWidth = 0, innerHeight = 0, outerWidth = 0, outerHeight = 0] = await measure();
    const fits = () => innerWidth === width && innerHeight === height;
    for (let tries = 0; !fits() && tries < RESIZE_TRIES; tries++) {
      const size = { width: width + outerWidth - innerWidth, height: height + outerHeight - innerHeight };
      await session.send('POST', '/window/rect', size);
      [innerWidth = 0, innerHeight = 0, outerWidth = 0, outerHeight = 0] = await measure();
    }
    return { fits: fits(), width: innerWidth, height: innerHeight };
  });
}

async function emulate(page: WebDriverPage, { viewport, ...rest }: Emulation): Promise<void> {
  if (!viewport || Object.keys(rest).length || viewport.mobile || viewport.deviceScaleFactor !== 1)
    throw new ReinsError('unsupported', "WebKit can change only the viewport's width and height. Nothing was done.");
  const { fits, width, height } = await resize(page, viewport);
  if (!fits)
    throw new ReinsError('unsupported', `The window cannot take that size. The viewport is ${width}x${height}.`);
  page.context.viewport = viewport;
}

/** A phone's driver takes points of the screen, where the page lies below the status bar and may be zoomed. */
function touchOf(page: WebDriverPage, { origin, width }: TouchScreen): PageCapabilities['touch'] {
  async function touch(...points: [Point, Point?]): Promise<void> {
    const view = await page.run<Point & { width: number }>(
      page.mainFrame,
      '() => ({ x: visualViewport.offsetLeft, y: visualViewport.offsetTop, width: visualViewport.width })',
    );
    const zoom = width / view.width;
    const onScreen = ({ x, y }: Point) => ({ x: origin.x + (x - view.x) * zoom, y: origin.y + (y - view.y) * zoom });
    const [from, to] = points;
    await page.input.add('finger', ...touchActions(onScreen(from), to && onScreen(to)));
  }
  return { tap: touch, swipe: touch };
}

/** A phone has no pointer, so there a click is a tap. */
export async function sendMouse(page: WebDriverPage, input: MouseInput): Promise<void> {
  const { touch } = page.capabilities;
  if (!touch) return page.input.mouse(input);
  if (input.type === 'wheel' || (input.button ?? 'left') !== 'left' || (input.type === 'move' && input.buttons.length))
    throw new ReinsError('unsupported', 'This device has no mouse.', { hint: 'Use `reins tap` or `reins swipe`.' });
  if (input.type === 'up') await touch.tap(input);
}

export function capabilitiesOfPage(page: WebDriverPage): Partial<PageCapabilities> {
  const { touchScreen } = page.context.platform;
  return {
    agentScript: (frame, body) => page.run(frame, `async function () { ${body}\n}`),
    discovery: {
      revealListeners: (frame) => page.run(frame, REVEAL_LISTENERS),
      // WebKit's driver opens no closed shadow root.
      revealClosedRoots: async () => false,
    },
    webStorage: webStorage(page),
    ...(touchScreen ? { touch: touchOf(page, touchScreen) } : { emulation: (change) => emulate(page, change) }),
  };
}

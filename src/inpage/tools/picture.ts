import { descendantsOf, styleOf } from '../dom.ts';
import type { Box, NodeAgent } from '../protocol.ts';
import type { Label, PictureTool } from './protocol.ts';

const COLOUR = '#d6002a';
const TAG_HEIGHT = 15;
/** The share of the viewport from which a pane is part of the page, and not a field or a menu. */
const LARGE_PANE = 0.1;
const LEAST_HIDDEN_PX = 20;
/** An off-screen frame is not drawn, and its observers never fire, so the wait has a limit. */
const OBSERVER_LIMIT_MS = 1000;

const overlap = (a: Box, b: Box) =>
  a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;

function drawLabels(context: CanvasRenderingContext2D, labels: Label[], scale: number): void {
  const { canvas } = context;
  const height = TAG_HEIGHT * scale;
  Object.assign(context, { strokeStyle: COLOUR, lineWidth: 2 * scale, textBaseline: 'middle', textAlign: 'center' });
  context.font = `bold ${12 * scale}px sans-serif`;
  for (const { box } of labels) context.strokeRect(box.x, box.y, box.width, box.height);
  const taken = labels.map(({ box }) => box);
  for (const { text, box } of labels) {
    const width = context.measureText(text).width + 6 * scale;
    // Above the control, beside it or below it, where that hides no other; or else in its corner.
    const free = [
      { x: box.x, y: box.y - height },
      { x: box.x - width, y: box.y },
      { x: box.x + box.width, y: box.y },
      { x: box.x, y: box.y + box.height },
    ].find(
      ({ x, y }) =>
        Math.min(x, y, canvas.width - x - width, canvas.height - y - height) >= 0 &&
        !taken.some((other) => overlap(other, { x: x + 1, y: y + 1, width: width - 2, height: height - 2 })),
    );
    const { x, y } = free ?? { x: Math.max(0, box.x), y: Math.max(0, box.y) };
    taken.push({ x, y, width, height });
    context.fillStyle = COLOUR;
    context.fillRect(x, y, width, height);
    context.fillStyle = 'white';
    context.fillText(text, x + width / 2, y + height / 2 + scale);
  }
}

export const create = (agent: NodeAgent<Node>): PictureTool => ({
  async scrolledAway(ids) {
    const idOf = new Map(ids.map((id) => [agent.node(id) as Element, id]));
    const entries = await new Promise<IntersectionObserverEntry[]>((resolve) => {
      // The huge margin makes the viewport irrelevant, so only clipping by ancestors counts.
      const observer = new IntersectionObserver(resolve, { root: document, rootMargin: '1000000px' });
      for (const element of idOf.keys()) observer.observe(element);
      setTimeout(() => {
        observer.disconnect();
        resolve([]);
      }, OBSERVER_LIMIT_MS);
    });
    return entries.flatMap(({ target, isIntersecting, boundingClientRect: { width } }) =>
      isIntersecting || !width ? [] : (idOf.get(target) ?? []),
    );
  },

  innerScroller() {
    const panes = descendantsOf(document).flatMap((element) => {
      const { clientHeight: shown, clientWidth } = element;
      if (element === document.scrollingElement || shown * clientWidth < LARGE_PANE * innerWidth * innerHeight)
        return [];
      const inner = element instanceof HTMLIFrameElement ? element.contentDocument?.scrollingElement : undefined;
      // The body's overflow is the page's own, unless the root has one too.
      const isPage = element === document.body && styleOf(document.documentElement).overflowY === 'visible';
      const scrolls = inner || (!isPage && /auto|scroll/.test(styleOf(element).overflowY));
      const whole = (inner ?? element).scrollHeight;
      return scrolls && whole > shown + LEAST_HIDDEN_PX ? [{ element, shown, whole }] : [];
    });
    const [most] = panes.sort((a, b) => b.whole - b.shown - (a.whole - a.shown));
    return most ? { pane: agent.identify(most.element), shown: most.shown, whole: most.whole } : null;
  },

  visibleArea() {
    const { pageLeft = scrollX, pageTop = scrollY, scale: zoom = 1 } = visualViewport ?? {};
    // The visual viewport's size leaves out the scrollbars, which a picture holds.
    const size = visualViewport && (zoom !== 1 || innerWidth - visualViewport.width > 30) ? visualViewport : undefined;
    return { x: pageLeft, y: pageTop, width: size?.width ?? innerWidth, height: size?.height ?? innerHeight, zoom };
  },

  async redraw(image, labels, scale, format, quality) {
    const text = atob(image);
    const bytes = new Uint8Array(text.length);
    for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
    const bitmap = await createImageBitmap(new Blob([bytes]));
    const canvas = document.createElementNS('http://www.w3.org/1999/xhtml', 'canvas') as HTMLCanvasElement;
    Object.assign(canvas, { width: bitmap.width, height: bitmap.height });
    const context = canvas.getContext('2d') as CanvasRenderingContext2D;
    context.drawImage(bitmap, 0, 0);
    bitmap.close();
    drawLabels(context, labels, scale);
    return canvas.toDataURL(`image/${format}`, quality / 100).replace(/^.*?,/, '');
  },
});

import { descendantsOf, nextFrame, rectOf } from './dom.ts';
import type { ElementId } from './protocol.ts';
import { elementOf } from './registry.ts';

const SAMPLE_SIZE = 64;
const HIGHLIGHT_MS = 2000;

/** A small copy of a canvas, or nothing if it holds another origin's pixels. */
function sample(canvas: HTMLCanvasElement): string {
  const context = new OffscreenCanvas(SAMPLE_SIZE, SAMPLE_SIZE).getContext('2d');
  try {
    context?.drawImage(canvas, 0, 0, SAMPLE_SIZE, SAMPLE_SIZE);
    return context?.getImageData(0, 0, SAMPLE_SIZE, SAMPLE_SIZE).data.join() ?? '';
  } catch {
    return '';
  }
}

export async function painted(limitMs: number): Promise<boolean> {
  const area = (element: Element) => rectOf(element).width * rectOf(element).height;
  const [canvas] = descendantsOf(document)
    .filter((element) => element instanceof HTMLCanvasElement)
    .sort((a, b) => area(b) - area(a));
  if (!canvas) {
    await nextFrame();
    await nextFrame();
    return true;
  }
  const before = sample(canvas);
  for (const end = performance.now() + limitMs; performance.now() < end; ) {
    await nextFrame();
    if (sample(canvas) !== before) return true;
  }
  return false;
}

/** An animation leaves the page's DOM and styles as they were. */
export function highlight(id: ElementId): void {
  const element = elementOf(id);
  const look = { outline: '3px solid #ff2d55', outlineOffset: '2px' };
  element.scrollIntoView({ block: 'nearest', behavior: 'instant' });
  element.animate([look, look], HIGHLIGHT_MS);
}

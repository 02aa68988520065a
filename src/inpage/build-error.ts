// The overlays with which dev servers say that the code does not build. Each names its own element.
import { squash } from './dom.ts';

const LONGEST_MESSAGE = 2000;
/** An overlay is added at the end of the body. */
const LAST_CHILDREN = 10;

const textIn = (root: ParentNode | null, selector: string) => root?.querySelector(selector)?.textContent?.trim() ?? '';

function messageOfVite({ shadowRoot }: Element): string {
  const [message, file] = [textIn(shadowRoot, '.message-body'), textIn(shadowRoot, '.file')];
  // Some compilers give the line only above their excerpt of the code.
  const line = /:\d+/.test(file) ? '' : (/╭─\[.*?(:\d+:\d+) ?\]/.exec(message)?.[1] ?? '');
  return file ? `${message}\n(${file}${line})` : message;
}

function messageOfNext({ shadowRoot }: Element): string {
  if (textIn(shadowRoot, '#nextjs__container_errors_label') !== 'Build Error') return '';
  const message = textIn(shadowRoot, '#nextjs__container_errors_desc');
  // The excerpt begins with the file's name, and then repeats the message.
  const excerpt = textIn(shadowRoot, '[data-nextjs-codeframe]');
  const head = excerpt.slice(0, Math.max(0, excerpt.indexOf(message)));
  const file = head.replace(/Error:\s*$/, '').replace(/ \((\d+:\d+)\)$/, ':$1');
  return file ? `${message} (${file})` : message;
}

/** Gives nothing where the overlay shows something else, such as a warning or an error at run time. */
function messageOf(overlay: Element): string {
  if (overlay.localName === 'vite-error-overlay') return messageOfVite(overlay);
  const portal = overlay.localName === 'script' ? overlay.firstElementChild : overlay;
  if (portal?.localName === 'nextjs-portal') return messageOfNext(portal);
  if (overlay.id !== 'webpack-dev-server-client-overlay') return '';
  const text = (overlay as HTMLIFrameElement).contentDocument?.body?.innerText ?? '';
  return /^Compiled with problems.*?^ERROR\s+(?:in )?(.*)/ms.exec(text)?.[1] ?? '';
}

/** The message and its place, without the excerpt of code and the compiler's own stack. */
export function buildError(): string | undefined {
  let overlay = document.body?.lastElementChild;
  for (let left = LAST_CHILDREN; overlay && left--; overlay = overlay.previousElementSibling) {
    const message = messageOf(overlay).slice(0, LONGEST_MESSAGE);
    if (message) return squash(message.replace(/^[ >\d]*[|│╭╰─].*|^ +at .*/gm, ''));
  }
  return undefined;
}

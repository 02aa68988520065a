import { readFile, stat } from 'node:fs/promises';
import { basename } from 'node:path';
import { ReinsError } from '../../base/errors.ts';
import type { PageCapabilities } from '../capabilities.ts';
import { frameAt } from './input-frames.ts';
import type { PageParts } from './page.ts';
import { callInSandbox, text } from './sandbox.ts';

const LARGEST_DROP_MB = 20;

/** The protocol has no drag from outside the browser, so these events are a script's. */
const DROP = `(given) => {
  const { x: clientX, y: clientY, files } = JSON.parse(given);
  let zone = document.elementFromPoint(clientX, clientY);
  for (let inner; (inner = zone.shadowRoot?.elementFromPoint(clientX, clientY)) && inner !== zone; ) zone = inner;
  const dataTransfer = new DataTransfer();
  for (const [name, data] of files)
    dataTransfer.items.add(new File([Uint8Array.from(atob(data), (byte) => byte.charCodeAt(0))], name));
  for (const type of ['dragenter', 'dragover', 'drop'])
    zone.dispatchEvent(new DragEvent(type, { dataTransfer, clientX, clientY, bubbles: true, cancelable: true, composed: true }));
}`;

export function fileChooser(parts: PageParts): PageCapabilities['fileChooser'] {
  const { send, incoming } = parts;
  return {
    intercept: async (onOpen) =>
      incoming.on('input.fileDialogOpened', ({ context, element, multiple: isMultiple }) => {
        if (element) onOpen({ isMultiple, choose: (files) => send('input.setFiles', { context, element, files }) });
      }),
    async drop(point, paths) {
      const sizes = await Promise.all(paths.map(async (path) => (await stat(path)).size));
      if (sizes.reduce((sum, size) => sum + size, 0) > LARGEST_DROP_MB * 1e6) {
        const hint = 'Name the file input behind it, or use a session with --engine chrome.';
        throw new ReinsError(
          'limit_reached',
          `Firefox takes a drop of at most ${LARGEST_DROP_MB} MB. Nothing was uploaded.`,
          { hint },
        );
      }
      const files = await Promise.all(paths.map(async (path) => [basename(path), await readFile(path, 'base64')]));
      const { frameId, convert } = await frameAt(parts, point);
      await callInSandbox(send, frameId, DROP, [text(JSON.stringify({ ...convert(point), files }))]);
    },
  };
}

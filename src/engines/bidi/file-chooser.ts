import { ignore, ReinsError } from '../../base/errors.ts';
import type { PageCapabilities } from '../capabilities.ts';
import type { PageParts } from './page.ts';

export function fileChooser({ send, incoming }: PageParts): PageCapabilities['fileChooser'] {
  return {
    async intercept(files) {
      let subscription: Disposable;
      const chosen = new Promise<true>((resolve) => {
        subscription = incoming.on('input.fileDialogOpened', ({ context, element }) => {
          if (element) resolve(send('input.setFiles', { context, element, files }).then(() => true));
        });
      });
      chosen.catch(ignore);
      return { chosen, [Symbol.asyncDispose]: async () => subscription[Symbol.dispose]() };
    },
    drop() {
      const hint = 'Name the file input behind it, or use a session with --engine chrome.';
      throw new ReinsError('unsupported', 'Firefox cannot drop files on a page. Nothing was uploaded.', { hint });
    },
  };
}

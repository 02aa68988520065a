import { disposable } from '../../base/emitter.ts';
import type { PageCapabilities } from '../capabilities.ts';
import { type CdpSession, logUnlessGone } from './connection.ts';
import type { PageTargets } from './targets.ts';

const COPY = 1;

export function fileChooser(targets: PageTargets): PageCapabilities['fileChooser'] {
  return {
    async intercept(onOpen) {
      const listening = new Map<CdpSession, Disposable>();
      const setup = await targets.setUpEach((session, kind) => {
        if (kind === 'worker') return undefined;
        listening.set(
          session,
          session.on('Page.fileChooserOpened', ({ backendNodeId, mode }) =>
            onOpen({
              isMultiple: mode === 'selectMultiple',
              choose: (files) => session.send('DOM.setFileInputFiles', { files, backendNodeId }),
            }),
          ),
        );
        return session.send('Page.setInterceptFileChooserDialog', { enabled: true });
      });
      return disposable(() => {
        setup[Symbol.dispose]();
        for (const [session, subscription] of listening) {
          subscription[Symbol.dispose]();
          session
            .send('Page.setInterceptFileChooserDialog', { enabled: false })
            .catch(logUnlessGone('restoring the file chooser'));
        }
      });
    },

    async drop({ x, y }, files) {
      const data = { items: [], files, dragOperationsMask: COPY };
      for (const type of ['dragEnter', 'dragOver', 'drop'] as const)
        await targets.main.send('Input.dispatchDragEvent', { type, x, y, data });
    },
  };
}

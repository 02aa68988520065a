import { disposable } from '../../../base/emitter.ts';
import { ignore } from '../../../base/errors.ts';
import type { PageCapabilities, ScreencastFrame } from '../../capabilities.ts';
import type { CdpSession } from '../connection.ts';

const QUALITY = 80;

/** A target has one screencast. It runs while anyone watches. */
export function sharedScreencast(session: CdpSession): PageCapabilities['screencast'] {
  const watchers = new Set<{ onFrame(frame: ScreencastFrame): void }>();
  let started: Promise<void> | undefined;
  let latest: ScreencastFrame | undefined;

  session.on('Page.screencastFrame', ({ data, metadata, sessionId }) => {
    session.send('Page.screencastFrameAck', { sessionId }).catch(ignore);
    if (!watchers.size) return;
    const timestamp = metadata.timestamp ? Math.round(metadata.timestamp * 1000) : Date.now();
    latest = { ...metadata, timestamp, jpeg: Buffer.from(data, 'base64') };
    for (const { onFrame } of [...watchers]) onFrame(latest);
  });

  return async (onFrame, options) => {
    const watcher = { onFrame };
    const leave = () => {
      if (!watchers.delete(watcher) || watchers.size) return;
      started = latest = undefined;
      session.send('Page.stopScreencast').catch(ignore);
    };
    watchers.add(watcher);
    // A still page sends no frame, so a watcher that joins late is given the last one.
    if (latest) onFrame(latest);
    started ??= session.send('Page.startScreencast', { format: 'jpeg', quality: QUALITY, ...options });
    try {
      await started;
    } catch (error) {
      leave();
      throw error;
    }
    return disposable(leave);
  };
}

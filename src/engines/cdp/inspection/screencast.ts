import { disposable } from '../../../base/emitter.ts';
import { ignore } from '../../../base/errors.ts';
import type { PageCapabilities, ScreencastFrame, ScreencastOptions } from '../../capabilities.ts';
import type { CdpSession } from '../connection.ts';

const QUALITY = 80;
const AFTER_RESIZE_MS = 100;
/**
 * A tab in the background gets one animation frame a second, unless something takes what it draws. This screencast
 * does, and sends next to nothing.
 */
const UNWATCHED = { maxWidth: 16, maxHeight: 16, everyNthFrame: 2 ** 30 };

/** A target has one screencast. It runs while anyone watches, and with `mayBeHidden` at all times. */
export function sharedScreencast(session: CdpSession, mayBeHidden: boolean): PageCapabilities['screencast'] {
  const watchers = new Set<{ onFrame(frame: ScreencastFrame): void }>();
  let started: Promise<void> | undefined;
  /** While it is false, a frame is one of the unwatched screencast. */
  let isWatched = false;
  let latest: ScreencastFrame | undefined;
  let options: ScreencastOptions | undefined;
  let restart: NodeJS.Timeout | undefined;

  // The browser drops the first frame of a new size, and a still page draws no second one.
  session.on('Page.frameResized', () => {
    clearTimeout(restart);
    restart = setTimeout(() => {
      if (watchers.size) start(true).catch(ignore);
    }, AFTER_RESIZE_MS).unref();
  });

  const keepDrawing = () => mayBeHidden && session.send('Page.startScreencast', UNWATCHED).catch(ignore);
  void keepDrawing();

  async function start(isRunning: boolean): Promise<void> {
    if (isRunning) await session.send('Page.stopScreencast').catch(ignore);
    // The last watcher may have left meanwhile.
    if (!watchers.size) return;
    isWatched = true;
    await session.send('Page.startScreencast', { format: 'jpeg', quality: QUALITY, ...options });
  }

  session.on('Page.screencastFrame', ({ data, metadata, sessionId }) => {
    session.send('Page.screencastFrameAck', { sessionId }).catch(ignore);
    if (!isWatched) return;
    const timestamp = metadata.timestamp ? Math.round(metadata.timestamp * 1000) : Date.now();
    latest = { ...metadata, timestamp, jpeg: Buffer.from(data, 'base64') };
    for (const { onFrame } of [...watchers]) onFrame(latest);
  });

  return async (onFrame, asked) => {
    const watcher = { onFrame };
    const leave = () => {
      if (!watchers.delete(watcher) || watchers.size) return;
      started = latest = undefined;
      isWatched = false;
      session.send('Page.stopScreencast').catch(ignore);
      void keepDrawing();
    };
    watchers.add(watcher);
    // A still page sends no frame, so a watcher that joins late is given the last one.
    if (latest) onFrame(latest);
    if (!started) options = asked;
    started ??= start(mayBeHidden);
    try {
      await started;
    } catch (error) {
      leave();
      throw error;
    }
    return disposable(leave);
  };
}

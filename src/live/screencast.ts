// A page's frames, from its screencast or, on an engine without one, from screenshots.
import { setTimeout as sleep } from 'node:timers/promises';
import { disposable } from '../base/emitter.ts';
import { ignore } from '../base/errors.ts';
import { logFailure } from '../base/log.ts';
import type { ScreencastFrame } from '../engines/capabilities.ts';
import type { Page } from '../page/page.ts';
import type { Settings } from '../settings/table.ts';

const SCREENSHOT_PAUSE_MS = 300;
const MEASURE = '[innerWidth, innerHeight, scrollX, scrollY]';

async function screenshotFrame({ driver }: Page, quality: number): Promise<ScreencastFrame> {
  const { value } = await driver.evaluate(driver.mainFrame, MEASURE);
  const [deviceWidth = 0, deviceHeight = 0, scrollOffsetX = 0, scrollOffsetY = 0] = (value as unknown[]).map(Number);
  const jpeg = await driver.screenshot({ format: 'jpeg', quality });
  const place = { deviceWidth, deviceHeight, scrollOffsetX, scrollOffsetY, pageScaleFactor: 1, offsetTop: 0 };
  return { jpeg, timestamp: Date.now(), ...place };
}

export async function watchFrames(
  page: Page,
  { streamQuality: quality, streamMaxWidth: maxWidth, streamMaxHeight: maxHeight }: Settings,
  onFrame: (frame: ScreencastFrame) => void,
): Promise<Disposable> {
  const { screencast } = page.driver.capabilities;
  if (screencast) return screencast(onFrame, { quality, maxWidth, maxHeight });
  const stop = new AbortController();
  const run = async () => {
    for (let last: Buffer | undefined; !page.ended; await sleep(SCREENSHOT_PAUSE_MS, 0, { signal: stop.signal })) {
      const frame = page.dialog ? undefined : await screenshotFrame(page, quality).catch(ignore);
      if (!frame || last?.equals(frame.jpeg) || stop.signal.aborted) continue;
      last = frame.jpeg;
      onFrame(frame);
    }
  };
  run().catch((error: unknown) => stop.signal.aborted || logFailure('streaming screenshots')(error));
  return disposable(() => stop.abort());
}

import { except } from '../../base/errors.ts';
import type { PageCall } from '../../page/targets.ts';

const FRAME_LIMIT_MS = 500;

/** Whether the chosen frame shows the text, or without one the page or any frame in it. */
export async function showsText({ op, page }: PageCall, text: string): Promise<boolean> {
  const { scope } = page;
  const frames = scope.host ? [] : page.driver.frames().filter(({ parentId }) => parentId);
  const inFrames = frames.map((frame) =>
    op.within(FRAME_LIMIT_MS, page.call(op, { frame }, 'showsText', text).catch(except('document_gone'))),
  );
  return (await Promise.all([page.call(op, scope, 'showsText', text), ...inFrames])).includes(true);
}

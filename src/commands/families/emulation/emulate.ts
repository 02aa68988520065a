import type { Emulation } from '../../../engines/capabilities.ts';
import { ACTS_ON_TAB, type TabContext } from '../../../pipeline/command.ts';
import { changeSetup } from '../../../pipeline/page-setup.ts';

export const EMULATES = { ...ACTS_ON_TAB, starts: true, needs: ['emulation' as const] };

/** The page reacts as to an action, so the reply says what changed. */
export function emulate(context: TabContext, change: (current: Emulation) => Emulation): Promise<void> {
  const { op, page } = context;
  return context.act(async () => {
    await changeSetup(context, ({ emulation }) => ({ emulation: { ...emulation, ...change(emulation) } }));
    // Resize and media events come with the next frame.
    await page.call(op, page.top, 'nextFrame');
  });
}

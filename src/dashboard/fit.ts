// Gives a tab the size of a phone's screen for as long as it is handed over.
import type { Viewport } from '../engines/capabilities.ts';
import type { Handoff } from '../pipeline/runtime.ts';
import { startingViewport } from '../session/network/page-setup.ts';
import type { Tab } from '../session/tab.ts';

export async function fitTab(handoff: Handoff, { page, setup }: Tab, size: Omit<Viewport, 'mobile'>): Promise<void> {
  const { emulation } = page.driver.capabilities;
  // An answer to "which one?" must be about the layout that the agent has.
  if (!emulation || handoff.mark) return;
  const before = setup.current.emulation.viewport ?? startingViewport(handoff.session);
  handoff.cleanUps.set(page, () => emulation({ viewport: before }));
  await emulation({ viewport: { ...size, mobile: before?.mobile ?? false } });
}

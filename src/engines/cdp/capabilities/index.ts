import type { Emitter } from '../../../base/emitter.ts';
import type { PageEvents } from '../../driver.ts';
import type { CdpSession } from '../connection.ts';
import type { PageTargets } from '../targets.ts';
import type { Worlds } from '../worlds.ts';
import { inspectionOfPage } from './inspection.ts';
import { networkOfContext, networkOfPage } from './network.ts';
import { storageOfContext, storageOfPage } from './storage.ts';
import { touchOfPage } from './touch.ts';

/** What a page's capabilities are built from. They are built before the page is set up or running. */
export interface PageParts {
  targetId: string;
  session: CdpSession;
  targets: PageTargets;
  worlds: Worlds;
  events: Emitter<PageEvents>;
}

export interface ContextParts {
  root: CdpSession;
  /** Undefined for the browser's default context. */
  browserContextId: string | undefined;
}

export const capabilitiesOfPage = (parts: PageParts) => ({
  ...storageOfPage(parts),
  ...networkOfPage(parts),
  ...inspectionOfPage(parts),
  ...touchOfPage(parts),
});

export const capabilitiesOfContext = (parts: ContextParts) => ({
  ...storageOfContext(parts),
  ...networkOfContext(parts),
});

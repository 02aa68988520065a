// What only some engines can do. A command lists those that it needs, and is refused before it starts without them.

import { ReinsError } from '../base/errors.ts';
import type { Point } from '../inpage/protocol.ts';
import type { HostContextCapabilities } from './capabilities/host.ts';
import type { InspectionContextCapabilities, InspectionPageCapabilities } from './capabilities/inspection.ts';
import type { NetworkContextCapabilities, NetworkPageCapabilities } from './capabilities/network.ts';
import type { StorageContextCapabilities, StoragePageCapabilities } from './capabilities/storage.ts';
import type { TouchPageCapabilities } from './capabilities/touch.ts';
import type { FrameInfo } from './driver.ts';

export interface PageCapabilities
  extends StoragePageCapabilities,
    TouchPageCapabilities,
    NetworkPageCapabilities,
    InspectionPageCapabilities {
  /** Shows the agent what scripts cannot see. */
  discovery: {
    revealListeners(frame: FrameInfo): Promise<void>;
    /** Looks into the agent's suspects. True if any had a closed shadow root. */
    revealClosedRoots(frame: FrameInfo): Promise<boolean>;
  };
  fileChooser: {
    /** Answers the next file chooser with `paths`. `chosen` resolves once it has. */
    intercept(paths: string[]): Promise<AsyncDisposable & { chosen: Promise<true> }>;
    /** Drops files on a point, as from a file manager. */
    drop(point: Point, paths: string[]): Promise<void>;
  };
  /** Ends the script that is blocking the page. */
  interrupt: () => Promise<void>;
}

export interface ContextCapabilities
  extends StorageContextCapabilities,
    NetworkContextCapabilities,
    InspectionContextCapabilities,
    HostContextCapabilities {
  /** Lets the agent use the clipboard, until disposed of. */
  clipboard: (origin: string) => Promise<AsyncDisposable>;
}

export type Capability = keyof PageCapabilities | keyof ContextCapabilities;

export function need<All, Name extends keyof All & Capability>(
  holder: { capabilities: Partial<All> },
  name: Name,
): NonNullable<Partial<All>[Name]> {
  const capability = holder.capabilities[name];
  if (!capability) throw new ReinsError('unsupported', `This browser lacks the "${name}" capability.`);
  return capability;
}

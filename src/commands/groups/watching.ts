import { dashboard } from '../families/dashboard.ts';
import { handoff } from '../families/handoff.ts';
import { stream, streamOnFixedPorts } from '../families/stream/index.ts';
import type { Runtime } from '../runtime.ts';
import { followTyping } from '../typed-secrets.ts';

export const WATCHING = { ...dashboard, handoff, ...stream };

/** For a daemon to call before its first command. */
export function prepareForOnlookers(runtime: Runtime): void {
  followTyping(runtime);
  streamOnFixedPorts(runtime);
}

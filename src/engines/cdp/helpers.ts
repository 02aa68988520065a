// Chromium keeps cookies in one helper process and web storage in another. It restarts one that has crashed without a
// word, and empty, so the only sign of the loss is another process id.
import { isRunning } from '../../base/processes.ts';
import type { HelperCrashes, Helpers } from '../driver.ts';
import { type CdpSession, ProtocolError } from './connection.ts';

const SERVICES = [
  ['cookies', 'network.mojom.NetworkService'],
  ['storage', 'storage.mojom.StorageService'],
] as const;

/** `isLocal` says that the browser's process ids are this machine's. */
export function followHelpers(root: CdpSession, isLocal: boolean): Helpers {
  const pids = new Map<string, number>();
  let crashes: HelperCrashes = { cookies: 0, storage: 0 };
  let isTold = true;

  async function count(): Promise<HelperCrashes> {
    if (!isTold) return crashes;
    try {
      const { processInfo } = await root.send('SystemInfo.getProcessInfo');
      for (const [kind, service] of SERVICES) {
        const before = pids.get(service);
        const running = processInfo.flatMap(({ type, id }) => (type === service ? id : []));
        const now = running.find((id) => id !== before) ?? running[0];
        if (before && now !== before) crashes = { ...crashes, [kind]: crashes[kind] + 1 };
        if (now) pids.set(service, now);
        else pids.delete(service);
      }
    } catch (error) {
      if (!(error instanceof ProtocolError)) throw error;
      isTold = false;
    }
    return crashes;
  }

  return {
    count,
    peek: () => (isLocal && ![...pids.values()].every(isRunning) ? undefined : crashes),
  };
}

import { DaemonClient } from './client/daemon-client.ts';
import { FAMILIES } from './commands/registry.ts';
import type { Browser, BrowserOptions } from './library/api.ts';
import { createBrowser } from './library/browser.ts';
import { execute } from './pipeline/execute.ts';
import { answerOf } from './pipeline/reply.ts';
import { Runtime } from './pipeline/runtime.ts';

export { type ErrorCode, ReinsError } from './base/errors.ts';
export type { Browser, BrowserOptions, CallOptions, Result } from './library/api.ts';
export type { Commands, Notice, Report, Settings } from './library/shapes.ts';

/** Starts a browser that belongs to this process, with no daemon. Dispose of it to close it. */
export async function launch(options: BrowserOptions = {}): Promise<Browser> {
  const runtime = new Runtime(FAMILIES);
  const browser = await createBrowser(
    {
      send: async (call, caller) => answerOf(await execute(runtime, call, caller)),
      close: () => runtime.sessions.closeAll(),
    },
    options,
  );
  try {
    await browser.open();
    return browser;
  } catch (error) {
    await browser.dispose();
    throw error;
  }
}

/** Works in a session of the daemon, which the `reins` command and MCP share. The first `open` starts the daemon. */
export async function connect(options: BrowserOptions = {}): Promise<Browser> {
  return createBrowser(new DaemonClient(), options);
}

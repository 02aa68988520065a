// Assembles what a CDP page and context can do beyond the driver's primitives.

import { ignore } from '../../base/errors.ts';
import type { ContextCapabilities, PageCapabilities, PermissionSetting } from '../capabilities.ts';
import { openAuthenticator } from './authenticator.ts';
import { type CdpSession, logUnlessGone } from './connection.ts';
import type { CdpContext } from './context.ts';
import { discovery } from './discovery.ts';
import { emulation } from './emulation.ts';
import { fileChooser } from './file-chooser.ts';
import { followConsole } from './inspection/console.ts';
import { sharedScreencast } from './inspection/screencast.ts';
import { sources } from './inspection/sources.ts';
import { printToPdf, startTrace } from './inspection/streams.ts';
import { webTools } from './inspection/web-tools.ts';
import { interception } from './interception.ts';
import { openPages } from './open-pages.ts';
import { pdfDownloads } from './pdf-downloads.ts';
import { rawProtocol } from './raw-protocol.ts';
import { cookies, openScratchPage, webStorage } from './storage.ts';
import type { PageTargets } from './targets.ts';
import { touch } from './touch.ts';
import type { Worlds } from './worlds.ts';

async function addInitScript(targets: PageTargets, source: string): Promise<AsyncDisposable> {
  const added = new Map<CdpSession, string>();
  const following = await targets.setUpEach(async (session, kind) => {
    if (kind === 'worker') return;
    added.set(session, (await session.send('Page.addScriptToEvaluateOnNewDocument', { source })).identifier);
    session.on('ended', () => added.delete(session));
  });
  return {
    async [Symbol.asyncDispose]() {
      following[Symbol.dispose]();
      await Promise.all(
        [...added].map(([session, identifier]) =>
          session
            .send('Page.removeScriptToEvaluateOnNewDocument', { identifier })
            .catch(logUnlessGone('removing an init script')),
        ),
      );
    },
  };
}

/** Called before the page is set up or running, so that each capability sees all of its events. */
export function capabilitiesOfPage(
  targets: PageTargets,
  worlds: Worlds,
  isEvaluating: () => boolean,
  mayBeHidden: boolean,
): PageCapabilities {
  const session = targets.main;
  return {
    webStorage: webStorage(targets),
    emulation: emulation(targets),
    pdfDownloads: pdfDownloads(session),
    interception: interception(targets),
    initScripts: (source) => addInitScript(targets, source),
    async agentScript(frame, body) {
      const functionDeclaration = `async function () { return JSON.stringify([await (async () => { ${body}\n})()]) }`;
      const { value } = await worlds.run(frame, { functionDeclaration, awaitPromise: true });
      return (JSON.parse(value as string) as unknown[])[0];
    },
    console: followConsole(targets),
    sources: sources(targets),
    styleRules: async (frame, element) =>
      (await import('./inspection/style-rules.ts')).styleRulesOf(worlds, frame, element),
    authenticator: () => openAuthenticator(session),
    touchInput: (input) => session.send('Input.dispatchTouchEvent', input),
    screencast: sharedScreencast(session, mayBeHidden),
    pdf: (options) => printToPdf(session, options),
    tracing: (kind, categories) => startTrace(session, kind, categories),
    webTools: webTools(targets),
    touch: touch(session),
    discovery: discovery(worlds),
    fileChooser: fileChooser(targets),
    interrupt: { stopScript: () => session.send('Runtime.terminateExecution'), isEvaluating },
  };
}

async function grantClipboard(
  { browser: { root }, id, isShared }: CdpContext,
  origin: string,
  putBack: () => Promise<unknown>,
): Promise<AsyncDisposable> {
  const set = (setting: 'granted' | 'prompt') =>
    Promise.all(
      ['clipboard-read', 'clipboard-write'].map((name) =>
        root.send('Browser.setPermission', { permission: { name }, setting, origin, browserContextId: id }),
      ),
    );
  await set('granted');
  // Resetting drops only what was set through the protocol, so the person's own choices count again.
  const undo = () => (isShared ? root.send('Browser.resetPermissions', {}) : set('prompt').then(putBack));
  return { [Symbol.asyncDispose]: () => undo().then(ignore, logUnlessGone('revoking clipboard access')) };
}

export function capabilitiesOfContext(context: CdpContext): Partial<ContextCapabilities> {
  const { root } = context.browser;
  const browserContextId = context.id;
  const ofClipboard: PermissionSetting[] = [];
  const setPermission = ({ name, state, origin }: PermissionSetting) =>
    root.send('Browser.setPermission', { permission: { name }, setting: state, origin, browserContextId });
  return {
    cookies: cookies(root, browserContextId),
    scratchPage: () => openScratchPage(root, browserContextId),
    geolocation: () =>
      root.send('Browser.setPermission', { permission: { name: 'geolocation' }, setting: 'granted', browserContextId }),
    ...(context.isShared && { openPages: openPages(context) }),
    rawProtocol: rawProtocol(context),
    permissions(setting) {
      if (setting.name.startsWith('clipboard')) ofClipboard.push(setting);
      return setPermission(setting);
    },
    clipboard: (origin) =>
      grantClipboard(context, origin, () =>
        Promise.all(
          ofClipboard
            .filter((each) => (each.origin ?? origin) === origin)
            .map((each) => setPermission({ ...each, origin })),
        ),
      ),
  };
}

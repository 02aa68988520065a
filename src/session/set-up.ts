// What is set up in each browser that a session gets, once it has a context and before it has a tab.

import { resolvePath } from '../base/home.ts';
import type { Operation } from '../base/operation.ts';
import { need } from '../engines/capabilities.ts';
import { isProfileFolder } from '../hosts/chromium/profiles.ts';
import type { LaunchRequest } from '../hosts/host.ts';
import type { Page } from '../page/page.ts';
import { reactHookScript } from '../page/react.ts';
import { followOrigins } from './logins/apply.ts';
import { captureState } from './logins/capture.ts';
import { restoreNameOf } from './logins/logins.ts';
import type { Session } from './session.ts';

async function setUpNetwork(op: Operation, session: Session): Promise<void> {
  const log = session.requests;
  session.onClose(() => log.events.emit('closed', undefined));
  // A browser that replaces a dead one has granted nothing yet.
  if (session.pageSetup.emulatesPosition && !session.isShared) await op.race(need(session.context, 'geolocation')());
  await op.race(session.pageSetup.restorePermissions());
  await session.setUpEachTab((tab) => {
    const { lineage } = tab;
    const { events } = tab.page.driver;
    for (const name of ['request', 'backgroundRequest'] as const) {
      events.on(name, (request) => log.begin(request, lineage));
      events.on(`${name}Ended`, (request) => log.end(request));
    }
    events.on('streamMessage', ({ request, message }) => log.addMessage(request, message));
    const { sendGate } = session;
    return Promise.all([
      session.pageSetup.adopt(tab),
      sendGate.rule && !tab.belongsToPerson && tab.setup.guard(sendGate),
    ]);
  });
}

/** Says once for each document that it has tools. Their names are the page's text, and wait to be asked for. */
function announceWebTools(page: Page): Promise<void> | undefined {
  const { webTools } = page.driver.capabilities;
  let announcedFor: string | undefined;
  webTools?.events.on('changed', () => {
    const { documentId } = page.driver.mainFrame;
    if (announcedFor === documentId || !webTools.list().length) return;
    announcedFor = documentId;
    page.notify({ type: 'webToolsOffered' });
  });
  return webTools?.enable();
}

async function setUpInspection(session: Session): Promise<void> {
  const { enable, webmcp } = session.settings;
  const reactHook = enable?.includes('react-devtools') ? await reactHookScript() : undefined;
  await session.setUpEachTab(({ page }) => {
    return Promise.all([webmcp && announceWebTools(page), reactHook && need(page.driver, 'initScripts')(reactHook)]);
  });
}

async function loadFile(op: Operation, session: Session, path: string): Promise<void> {
  const { readStateFile } = await import('../store/state-file.ts');
  const { loadState } = await import('./logins/load.ts');
  const file = await readStateFile(path, session.settings.encryptionKey);
  await loadState(op, session, file, (message) => session.notify({ type: 'warning', message }));
}

async function setUpLogins(op: Operation, session: Session, { settings, cwd, env }: LaunchRequest): Promise<void> {
  const { logins } = session;
  await followOrigins(session);
  await session.setUpEachTab((tab) => logins.passkeys?.adopt(tab));
  logins.helperCrashes = await op.race(Promise.resolve(session.browser.helpers?.count()));
  const { profile } = settings;
  if (profile && isProfileFolder(profile) && session.host.kind === 'launched') {
    const { keepSessionCookies } = await import('./logins/profile-cookies.ts');
    await keepSessionCookies(op, session, resolvePath(profile, cwd, env));
  }
  const name = restoreNameOf(settings);
  // After a crash the checkpoint is newer than any file.
  if (!session.recoveries && (name || settings.state)) {
    if (name) logins.restorer = new (await import('./logins/restore.ts')).Restorer(session, name, env);
    await logins.restorer?.load(op);
    // Second, so that a file which was asked for by name wins.
    if (settings.state) await loadFile(op, session, settings.state);
    await captureState(op, session);
  }
  logins.restorer?.watch();
}

/** A failure fails the session's start, or its recovery. */
export async function setUpSession(op: Operation, session: Session, request: LaunchRequest): Promise<void> {
  await setUpNetwork(op, session);
  await setUpInspection(session);
  await setUpLogins(op, session, request);
}

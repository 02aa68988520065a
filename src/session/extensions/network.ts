import { need } from '../../engines/capabilities.ts';
import { requestLogOf } from '../network/log.ts';
import { pageSetupOf } from '../network/page-setup.ts';
import { lineageOf } from '../network/scope.ts';
import type { SessionExtension } from './index.ts';

export const network: SessionExtension = async (op, session) => {
  const log = requestLogOf(session);
  session.onClose(() => log.events.emit('closed', undefined));
  // A browser that replaces a dead one has granted nothing yet.
  if (pageSetupOf(session).emulatesPosition && !session.isShared) await op.race(need(session.context, 'geolocation')());
  await session.setUpEachTab((tab) => {
    const lineage = lineageOf(tab);
    const { events } = tab.page.driver;
    for (const name of ['request', 'backgroundRequest'] as const) {
      events.on(name, (request) => log.begin(request, lineage));
      events.on(`${name}Ended`, (request) => log.end(request));
    }
    return pageSetupOf(session).adopt(tab);
  });
};

import { requestLogOf } from '../network/log.ts';
import { pageSetupOf } from '../network/page-setup.ts';
import { lineageOf } from '../network/scope.ts';
import type { SessionExtension } from './index.ts';

export const network: SessionExtension = async (_, session) => {
  const log = requestLogOf(session);
  session.onClose(() => log.events.emit('closed', undefined));
  await session.setUpEachTab((tab) => {
    const lineage = lineageOf(tab);
    const { events } = tab.page.driver;
    events.on('request', (request) => log.begin(request, lineage));
    events.on('requestEnded', (request) => log.end(request));
    return pageSetupOf(session).adopt(tab);
  });
};

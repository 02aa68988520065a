import { expect, test } from 'vitest';
import { Connection } from '../../src/engines/cdp/connection.ts';

test('a session tells of its end, and then lets go of its listeners', () => {
  const connection = new Connection({ listen() {}, send() {}, close() {} });
  const session = connection.adopt('tab', connection.root);
  const heard = [];
  for (const name of ['Page.loadEventFired', 'ended']) session.on(name, () => heard.push(name));
  session.receive({ method: 'Page.loadEventFired' });
  connection.close();
  session.receive({ method: 'Page.loadEventFired' });
  expect(heard).toEqual(['Page.loadEventFired', 'ended']);
});

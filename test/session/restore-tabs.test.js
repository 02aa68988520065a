import { expect, test } from 'vitest';
import { Operation } from '../../src/base/operation.ts';
import { sessionStorageOf } from '../../src/session/logins/tab-storage.ts';
import { restoreTabs } from '../../src/session/recovery/restore-tabs.ts';

test('a browser that dies as a tab is being restored costs it neither its address nor its storage', async () => {
  const tabAt = (url) => ({ id: 't1', recovery: {}, page: { url, driver: {} } });
  const dead = tabAt('https://shop.test/cart');
  const storage = [['https://shop.test', [{ name: 'draft', value: '1' }]]];
  sessionStorageOf(dead).set(...storage[0]);
  const session = {
    settings: {},
    context: { capabilities: {} },
    tabs: new Map([['t1', dead]]),
    async openTab() {
      session.tabs.set('t1', tabAt('about:blank'));
      throw new Error('died again');
    },
  };
  const op = new Operation(60_000);
  for (let tries = 0; tries < 2; tries++) await expect(restoreTabs(op, session)).rejects.toThrow('died again');
  op[Symbol.dispose]();
  const last = session.tabs.get('t1');
  expect([last.destination, [...sessionStorageOf(last)]]).toEqual(['https://shop.test/cart', storage]);
});

import { expect, test } from 'vitest';
import { siteOf } from '../../src/session/logins/tab-storage.ts';

test.for([
  ['https://www.shop.example.com:8443', 'example.com'],
  ['https://id.shop.co.uk', 'shop.co.uk'],
  ['https://ada.github.io', 'ada.github.io'],
  ['http://app.shop.test', 'shop.test'],
  ['http://localhost:3000', 'localhost'],
  ['http://10.0.0.1', '10.0.0.1'],
  ['http://[::1]:3000', '[::1]'],
  ['no address', undefined],
])('the site of %s is %s', ([origin, site]) => {
  expect(siteOf(origin)).toBe(site);
});

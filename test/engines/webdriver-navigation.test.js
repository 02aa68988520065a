import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Navigation } from '../../src/engines/webdriver/navigation.ts';

test('never leaves a navigation pending once the address bar has long agreed with the document', () => {
  const url = fc.constantFrom('http://a.test/', 'http://a.test/#x', 'http://b.test/');
  const step = fc.record({ url, address: url, documentId: fc.constantFrom('1', '2'), asks: fc.option(url) });
  const status = { readyState: 'complete', blankText: '', moves: 0 };
  fc.assert(
    fc.property(fc.boolean(), fc.array(step, { minLength: 1 }), (showsPendingUrl, steps) => {
      const navigation = new Navigation(showsPendingUrl);
      for (const { address, asks, ...document } of steps) {
        navigation.update({ ...status, ...document }, address, 0);
        if (document.url[7] !== address[7]) expect(navigation.pendingUrl).toBe(address);
        if (asks) navigation.expect(asks, 0);
      }
      const last = steps.at(-1);
      navigation.update({ ...status, ...last }, last.url, 60_000);
      expect(navigation).toMatchObject({ pendingUrl: undefined, url: last.url });
    }),
  );
});

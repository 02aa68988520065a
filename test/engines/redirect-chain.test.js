import fc from 'fast-check';
import { expect, test } from 'vitest';
import { RedirectChain } from '../../src/engines/cdp/redirect-chain.ts';

test('each hop gets its own headers from the wire, however the events interleave', () => {
  const hopsFromNetwork = fc.array(fc.boolean(), { minLength: 1, maxLength: 5 });
  fc.assert(
    fc.property(hopsFromNetwork, fc.infiniteStream(fc.nat()), (reached, choices) => {
      const chain = new RedirectChain();
      const onWire = [...reached.keys()].filter((index) => reached[index]);
      const hop = (reachedNetwork) => ({
        sent: { From: 'page' },
        received: { status: 302, headers: {} },
        reachedNetwork,
      });
      let streams = [
        reached.map((flag) => () => chain.hops.push(hop(flag))),
        onWire.map((index) => () => chain.sentOnWire.push({ From: `${index}` })),
        onWire.map((index) => () => chain.receivedOnWire.push({ status: 302, headers: { To: `${index}` } })),
      ];
      for (const choice of choices) {
        streams = streams.filter((events) => events.length);
        if (!streams.length) break;
        streams[choice % streams.length].shift()();
        for (const known of chain.hops) chain.sentBy(known);
      }
      expect(chain.hops.map((each) => [chain.sentBy(each).from, chain.receivedBy(each).to])).toEqual(
        reached.map((flag, index) => (flag ? [`${index}`, `${index}`] : ['page', undefined])),
      );
    }),
  );
});

import fc from 'fast-check';
import { expect, test } from 'vitest';
import { RequestLog } from '../../src/session/network/log.ts';

test('the log holds the newest requests that fit its limits, under ids that only rise', () => {
  fc.assert(
    fc.property(fc.array(fc.option(fc.nat(120)), { maxLength: 40 }), (steps) => {
      const log = new RequestLog({ entries: 5, bytes: 100 });
      let model = [];
      let id = 0;
      for (const heldBytes of steps) {
        if (heldBytes === null) log.clear(() => true);
        else log.begin({ url: '', headers: {}, heldBytes }, ['t1']);
        model = heldBytes === null ? [] : [...model, { id: ++id, heldBytes }];
        while (model.length > 5 || model.reduce((sum, entry) => sum + entry.heldBytes, 0) > 100) model.shift();
        expect(log.entries.map((entry) => entry.id)).toEqual(model.map((entry) => entry.id));
      }
    }),
  );
});

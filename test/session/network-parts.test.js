import fc from 'fast-check';
import { expect, test } from 'vitest';
import { filterSections, outlineOf, sectionsOf } from '../../src/commands/families/read/sections.ts';
import { Exchange } from '../../src/engines/cdp/redirect-chain.ts';
import { trafficView } from '../../src/guard/traffic-shapes.ts';
import { RequestLog } from '../../src/session/network/log.ts';

test('each hop gets its own headers from the wire, however the events interleave', () => {
  const hopsFromNetwork = fc.array(fc.boolean(), { minLength: 1, maxLength: 5 });
  fc.assert(
    fc.property(hopsFromNetwork, fc.infiniteStream(fc.nat()), (reached, choices) => {
      const exchange = new Exchange();
      const onWire = [...reached.keys()].filter((index) => reached[index]);
      const hop = (reachedNetwork) => ({
        sent: { From: 'page' },
        received: { status: 302, headers: {} },
        reachedNetwork,
      });
      let streams = [
        reached.map((flag) => () => exchange.hops.push(hop(flag))),
        onWire.map((index) => () => exchange.sentOnWire.push({ From: `${index}` })),
        onWire.map((index) => () => exchange.receivedOnWire.push({ status: 302, headers: { To: `${index}` } })),
      ];
      for (const choice of choices) {
        streams = streams.filter((events) => events.length);
        if (!streams.length) break;
        streams[choice % streams.length].shift()();
        for (const known of exchange.hops) exchange.sentBy(known);
      }
      expect(exchange.hops.map((each) => [exchange.sentBy(each).from, exchange.receivedBy(each).to])).toEqual(
        reached.map((flag, index) => (flag ? [`${index}`, `${index}`] : ['page', undefined])),
      );
    }),
  );
});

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

test('a field with the name of a secret is shaped in every kind of body, and its neighbours are not', () => {
  const { body, url } = trafficView(false);
  const names = fc.constantFrom('password', 'user[password]', 'newPassword', 'access_token', 'client_secret', 'apiKey');
  fc.assert(
    fc.property(names, fc.string(), fc.string(), (name, tail, note) => {
      const fields = { note: `"${note}\\`, [name]: `${tail}hush${tail}`, pageToken: 'p2' };
      const form = String(new URLSearchParams(fields));
      const shaped = JSON.parse(body(JSON.stringify({ inner: [fields] }, null, 1), 'text/plain')).inner[0];
      expect(shaped).toEqual({ ...fields, [name]: expect.stringMatching(/<\d+ chars>$/) });
      for (const text of [body(form, 'application/x-www-form-urlencoded'), url(`https://a:hush@site.test/?${form}`)])
        expect([text.includes('hush'), text.endsWith('&pageToken=p2')]).toEqual([false, true]);
      const part = `--b\r\nContent-Disposition: form-data; name="${name}"\r\n\r\n${fields[name]}\r\n--b--`;
      expect(body(part, 'multipart/form-data; boundary=b')).not.toContain('hush');
    }),
  );
});

test('sections lose no line of any Markdown', () => {
  const line = fc.constantFrom('# A', '### B', 'text', '', '```', '~~~~', '---', '===', '- item', '    # code');
  fc.assert(
    fc.property(fc.array(line, { minLength: 1, maxLength: 30 }), (lines) => {
      expect(sectionsOf(lines.join('\n')).flatMap((section) => section.lines)).toEqual(lines);
    }),
  );
});

test('headings are found outside code and front matter, in both styles', () => {
  const page = '---\ntitle: T\n---\nTop\n===\n````sh\n```\n# no\n````\n## [Use](/u) ##\na\\_b\n### Deep\nx\n## Last';
  expect(outlineOf(page)).toBe('# Top\n## Use\n### Deep\n## Last');
  expect(filterSections(page, 'a_b')).toBe('## [Use](/u) ##\na\\_b');
});

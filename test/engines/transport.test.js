import { PassThrough } from 'node:stream';
import { expect, test } from 'vitest';
import { Connection } from '../../src/engines/cdp/connection.ts';
import { pipeTransport } from '../../src/engines/transport.ts';

test('an oversized answer fails its own command, and no other', async () => {
  const fromBrowser = new PassThrough();
  const connection = new Connection(pipeTransport(new PassThrough(), fromBrowser));
  const [mine, other] = ['a', 'b'].map((id) => connection.adopt(id, connection.root).send('Runtime.evaluate', {}));
  const failure = mine.catch(({ code }) => code);
  const megabyte = Buffer.alloc(2 ** 20, 'x');
  for (const piece of ['{"i', 'd":1,"result":"', ...Array(129).fill(megabyte)]) fromBrowser.write(piece);
  fromBrowser.write('","sessionId":"a"}\0{"id":2,"result":"fine","sessionId":"b"}\0');
  expect([await failure, await other]).toEqual(['limit_reached', 'fine']);
});

import type { Operation } from '../../../base/operation.ts';
import { trafficView } from '../../../security/traffic-shapes.ts';
import { inWorker } from '../../../worker/run.ts';

/** Looking through more than this for secrets would hold up other sessions. */
const MOST_BYTES_HERE = 2 ** 20;

/** A body as text. Unless it is wanted `raw`, its secret fields are shapes. */
export async function bodyTextOf(op: Operation, body: Buffer, contentType: string, raw: boolean): Promise<string> {
  if (raw || body.length <= MOST_BYTES_HERE) return trafficView(raw).body(body.toString(), contentType);
  return (await inWorker(op, 'shapeBody', body, contentType)).toString();
}

import { trafficView } from '../security/traffic-shapes.ts';

export const shapeBody = (body: Buffer, contentType: string): Buffer =>
  Buffer.from(trafficView(false).body(body.toString(), contentType));

import { arg, COMMAS } from '../../base/argument.ts';
import { harmless, setting } from '../setting.ts';

const port = (help: string) => arg.integer(help, { min: 0, max: 65_535 }).optional().named('PORT');
const pixels = (help: string) => arg.integer(help, { min: 1, max: 16_384 }).optional();

export const WATCHING = {
  streamPort: setting(port('Stream a new session on this port, where clients need no token')),
  streamQuality: setting(
    arg.integer("The JPEG quality of a session's stream", { min: 0, max: 100 }).default(80),
    harmless,
  ),
  streamMaxWidth: setting(pixels("The greatest width of a stream's frames, in pixels"), harmless),
  streamMaxHeight: setting(pixels("The greatest height of a stream's frames, in pixels"), harmless),
  streamAllowedOrigins: setting(
    arg.text('Web origins whose pages may connect to the stream').many(COMMAS).optional().named('LIST'),
  ),
  dashboardPort: setting(port("The dashboard's port, in place of 4848; 0 takes a free one")),
  dashboardUrl: setting(arg.text('The address at which a reverse proxy serves the dashboard').optional().named('URL')),
};

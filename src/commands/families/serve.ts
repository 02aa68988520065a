import { arg } from '../../base/argument.ts';
import { ReinsError } from '../../base/errors.ts';
import { command } from '../../pipeline/command.ts';
import { waysIn } from '../ways-in.ts';

const serve = command({
  words: 'serve',
  summary: "Let other machines drive this one's browser with --remote",
  details: 'It needs a token in REINS_REMOTE_TOKEN. The settings that it starts with hold for every caller.',
  examples: ['serve', 'serve --host 0.0.0.0 --tls-cert cert.pem --tls-key key.pem'],
  flags: {
    host: arg.text('The address to listen on').default('127.0.0.1'),
    port: arg.integer('The port; 0 takes a free one', { min: 0, max: 65_535 }).default(4849),
    tlsCert: arg.path('A certificate chain in PEM, for HTTPS').optional(),
    tlsKey: arg.path('Its private key').optional(),
  },
  scope: 'local',
  reach: 'machine',
  output: 'own',
  effect: 'write',
  policy: [],
  duringDialog: 'run',
  profiles: [],
  role: 'terminal',
  onSight: 'keepCode',
  deadlineMs: () => Number.POSITIVE_INFINITY,
  async run(options, context) {
    if (!waysIn.serve) throw new ReinsError('unsupported', 'Only the `reins` command starts a server.');
    await waysIn.serve(options, context);
    return { stopped: true };
  },
  render: () => '✓ Stopped serving',
});

export const serving = { serve };

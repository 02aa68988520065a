import { arg } from '../../base/argument.ts';
import { command } from '../../pipeline/command.ts';
import { loadDashboard } from '../dashboard-port.ts';

const OF_DAEMON = {
  scope: 'daemon',
  reach: 'daemon',
  output: 'own',
  effect: 'write',
  duringDialog: 'run',
  exemptFrom: ['capacity'] as const,
} as const;

const dashboardStart = command({
  words: 'dashboard start',
  aliases: ['dashboard'],
  summary: 'Serve the dashboard, and print its link',
  details: 'It runs until `dashboard stop`, with or without sessions. The link holds a token: treat it as a password.',
  examples: ['dashboard start', 'dashboard start --port 0'],
  flags: { port: arg.integer('The port, in place of 4848; 0 takes a free one', { min: 0, max: 65_535 }).optional() },
  ...OF_DAEMON,
  starts: true,
  // Its link can approve what a policy holds back, so it is not for a model to ask for.
  role: 'terminal',
  policy: ['navigate', 'snapshot', 'interact', 'click', 'fill', 'scroll', 'network'],
  profiles: [],
  run: async ({ port }, context) => (await loadDashboard()).start(port, context),
  render: ({ url, already, hasNewModel }) =>
    `✓ The dashboard is ${already ? 'already ' : ''}running at ${url}${hasNewModel ? "\nIts chat now has this command's model settings." : ''}`,
});

const dashboardStop = command({
  words: 'dashboard stop',
  summary: 'Stop the dashboard',
  examples: ['dashboard stop'],
  ...OF_DAEMON,
  role: 'terminal',
  policy: [],
  profiles: [],
  run: async (_, context) => ({
    stopped: context.runtime.daemon !== undefined && (await (await loadDashboard()).stop(context)),
  }),
  render: ({ stopped }) => (stopped ? '✓ Stopped the dashboard' : 'The dashboard is not running.'),
});

export const dashboard = { dashboardStart, dashboardStop };

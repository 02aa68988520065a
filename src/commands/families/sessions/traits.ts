/** Runs against the daemon's list of sessions, whatever their pages are doing. */
export const OF_DAEMON = {
  scope: 'daemon',
  reach: 'daemon',
  output: 'own',
  duringDialog: 'run',
  exemptFrom: ['capacity'] as const,
} as const;

export const READS_HERE = {
  scope: 'local',
  reach: 'machine',
  output: 'own',
  effect: 'read',
  duringDialog: 'run',
} as const;

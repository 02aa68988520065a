/** Runs against the daemon's list of sessions, whatever their pages are doing. */
export const OF_DAEMON = { scope: 'daemon', duringDialog: 'run', alwaysAnswers: true } as const;

export const READS_HERE = { scope: 'local', effect: 'read', duringDialog: 'run' } as const;

// The safety fields that most commands share, to spread into a declaration.

/** Reads a tab and changes nothing. */
export const READS_TAB = { scope: 'tab', reach: 'session', effect: 'read', duringDialog: 'refuse' } as const;

export const ACTS_ON_TAB = { scope: 'tab', reach: 'session', effect: 'write', duringDialog: 'refuse' } as const;

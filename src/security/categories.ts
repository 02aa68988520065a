/** The powers that a command can have. Each command declares all of its own. */
export const POLICY_CATEGORIES = [
  'navigate',
  'click',
  'fill',
  'eval',
  'download',
  'upload',
  'snapshot',
  'scroll',
  'wait',
  'read',
  'get',
  'interact',
  'network',
  'state',
] as const;

export type PolicyCategory = (typeof POLICY_CATEGORIES)[number];

/** A category of requests rather than of commands. It holds only where `deny` or `confirm` names it. */
export const SEND = 'send';

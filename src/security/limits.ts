import type { Settings } from '../settings/table.ts';

export interface Limits {
  /** A host must be on every one. */
  allowlists: string[][];
  policyFiles: string[];
  confirmActions: string[];
  confirmInteractive: boolean;
  contentBoundaries: boolean;
  /** Infinite for none. */
  maxOutput: number;
}

export function limitsIn(settings: Settings): Limits {
  const { allowedDomains, actionPolicy, confirmActions = [], confirmInteractive, contentBoundaries } = settings;
  return {
    allowlists: allowedDomains ? [allowedDomains] : [],
    policyFiles: actionPolicy ? [actionPolicy] : [],
    maxOutput: settings.maxOutput ?? Number.POSITIVE_INFINITY,
    confirmActions,
    confirmInteractive,
    contentBoundaries,
  };
}

export function combine(outer: Limits | undefined, inner: Limits): Limits {
  if (!outer) return inner;
  return {
    allowlists: [...new Map([...outer.allowlists, ...inner.allowlists].map((list) => [String(list), list])).values()],
    policyFiles: [...new Set([...outer.policyFiles, ...inner.policyFiles])],
    confirmActions: [...new Set([...outer.confirmActions, ...inner.confirmActions])],
    confirmInteractive: outer.confirmInteractive || inner.confirmInteractive,
    contentBoundaries: outer.contentBoundaries || inner.contentBoundaries,
    maxOutput: Math.min(outer.maxOutput, inner.maxOutput),
  };
}

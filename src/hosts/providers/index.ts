import type { ProviderFactory } from './provider.ts';

/** By the value of `--provider`. Any other name is a plugin's. */
export const BUILT_IN_PROVIDERS = new Map<string, () => Promise<ProviderFactory>>([
  ['agentcore', async () => (await import('./agentcore.ts')).agentCore],
  ['browserbase', async () => (await import('./browserbase.ts')).browserbase],
  ['browserless', async () => (await import('./browserless.ts')).browserless],
  ['browseruse', async () => (await import('./browser-use.ts')).browserUse],
  ['browser-use', async () => (await import('./browser-use.ts')).browserUse],
  ['grid', async () => (await import('./grid.ts')).grid],
  ['kernel', async () => (await import('./kernel.ts')).kernel],
]);

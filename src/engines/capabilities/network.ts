export type NetworkPageCapabilities = Record<never, never>;

export type NetworkContextCapabilities = Record<never, never>;
